"""The paper's claims, each put to a test whose result is a row of a Markdown table."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from scipy.stats import mannwhitneyu

from radiofix.arrays import Floats
from radiofix_training.papers.salihu.runs import LABELS, Run, Runs

REMOVED_PERCENT, CLAIMED_CUT = 20, 0.8
FINDS_AUROC = 0.8
"""The paper judges Fig. 4 by eye. Here a variance finds a group if it ranks it this well."""


class Finding(NamedTuple):
    held: bool
    measured: str

    def __str__(self) -> str:
        return f"{'**held**' if self.held else 'did not hold'}: {self.measured}"


def auroc(group: Floats, others: Floats) -> float:
    """The chance that a value of `group` is above one of `others`: 0.5 is a guess."""
    return float(mannwhitneyu(group, others).statistic) / (len(group) * len(others))


def beats(run: Run, rival: Run, score: str) -> Finding:
    ours_m, theirs_m = (getattr(each.in_set().scores(), score) for each in (run, rival))
    return Finding(ours_m < theirs_m, f"{ours_m:.2f} m against {theirs_m:.2f} m")


def error_falls(run: Run) -> Finding | None:
    if len(run.by_members) == 1:
        return None
    one_m, all_m = run.in_set(1).scores().rmse_m, run.in_set().scores().rmse_m
    return Finding(all_m < one_m, f"{one_m:.2f} m to {all_m:.2f} m")


def removal_cuts_error(run: Run) -> Finding:
    _, *curves_m = run.in_set().curves()
    by_variance, by_error = (1 - rmse_m[REMOVED_PERCENT] / rmse_m[0] for rmse_m in curves_m)
    return Finding(by_variance >= CLAIMED_CUT, f"{by_variance:.0%} (oracle {by_error:.0%})")


def data_variance_finds_nlos(run: Run) -> Finding:
    area = _against_los(run, run.fixes.data_variance_m2, "NLOS")
    return Finding(area >= FINDS_AUROC, f"AUROC {area:.2f}")


def model_variance_finds_out_of_set(run: Run) -> Finding:
    variances_m2 = run.fixes.model_variance_m2, run.fixes.data_variance_m2
    model, data = (_against_los(run, variance_m2, "out-of-set") for variance_m2 in variances_m2)
    return Finding(model >= FINDS_AUROC, f"AUROC {model:.2f} (data {data:.2f})")


def claims_table(runs: Runs) -> str:
    """For one scene: a row for each claim and a column for each recipe."""
    dropout = runs["paper-dropout"]

    def beats_dropout(score: str) -> Callable[[Run], Finding | None]:
        return lambda run: None if run is dropout else beats(run, dropout, score)

    claims: Mapping[str, Callable[[Run], Finding | None]] = {
        "Beats dropout in RMSE": beats_dropout("rmse_m"),
        "Beats dropout in AUCO": beats_dropout("auco_m"),
        "RMSE falls with S": error_falls,
        "Dropping the worst 20% cuts RMSE by 80%": removal_cuts_error,
        "Data variance finds NLOS": data_variance_finds_nlos,
        "Model variance finds the unsurveyed square": model_variance_finds_out_of_set,
    }
    rows = ([claim, *(test(run) or "" for run in runs.values())] for claim, test in claims.items())
    return _markdown(["Claim", *(LABELS[recipe] for recipe in runs)], rows)


def scores_table(runs: Runs) -> str:
    """For one scene: each recipe with all its members, on each group of users."""
    rows = []
    for recipe, run in runs.items():
        for group, users in run.scene.groups.items():
            scores = run.outcomes()[users].scores()
            lengths = (f"{length_m:.2f}" for length_m in (scores.rmse_m, scores.median_m))
            shares = (scores.coverage, scores.ok_share, scores.silent_share)
            rows.append([LABELS[recipe], group, *lengths, *(f"{share:.1%}" for share in shares)])
    header = ["Recipe", "Users", "RMSE (m)", "Median (m)", "In the 95% region", "`ok`"]
    return _markdown([*header, "`ok`, yet outside"], rows)


def _against_los(run: Run, variance_m2: Floats, group: str) -> float:
    groups, both_axes_m2 = run.scene.groups, variance_m2.sum(axis=1)
    return auroc(both_axes_m2[groups[group]], both_axes_m2[groups["LOS"]])


def _markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, cells))} |\n" for cells in lines)
