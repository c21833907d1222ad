"""The report's pictures. Groups are told apart by colour; their names stay in the page."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from radiofix.arrays import Bools, Floats
from radiofix_training.evaluation.evaluate import Evaluation
from radiofix_training.evaluation.sweeps import SWEEPS

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a", "#333333")
_MAP_POINTS = 20_000
_SMALLEST_M = 1e-4  # An exact hit has no place on a logarithmic axis.
_PLAIN = FuncFormatter(lambda value, _: f"{value:g}")

Drawn = Mapping[str, Bools]
"""Each group's colour, and its rows."""


def curves_figure(evaluation: Evaluation, groups: Drawn) -> Figure:
    figure = Figure((11, 3.3), layout="constrained")
    errors, ranking, coverage = figure.subplots(1, 3)
    for colour, rows in groups.items():
        heard = rows & evaluation.outcomes.heard
        _draw_cdf(errors, evaluation.outcomes.error_m[heard], colour, "-", "model")
        if evaluation.baseline:
            _draw_cdf(errors, evaluation.baseline.error_m[heard], colour, ":", "nearest neighbour")
        removed, confidence_m, oracle_m = evaluation.outcomes[heard].curves()
        ranking.plot(removed, confidence_m, color=colour, label="by variance (confidence)")
        ranking.plot(removed, oracle_m, "--", color=colour, label="by true error (oracle)")
        real = [covered[heard].mean() for covered in evaluation.covered_at.values()]
        coverage.plot(list(evaluation.covered_at), real, ".-", color=colour, label="measured")
    coverage.plot([0, 1], [0, 1], "--", color="grey", linewidth=1, label="as stated")
    errors.set(title="Error CDF", xlabel="Error (m)", ylabel="Share of fixes", xscale="log")
    ranking.set(title="Removing the worst fixes", xlabel="Share removed", ylabel="RMSE left (m)")
    ranking.set_ylim(bottom=0)
    coverage.set(title="Coverage", xlabel="Stated confidence", ylabel="Real coverage")
    errors.xaxis.set_major_formatter(_PLAIN)
    errors.xaxis.set_minor_formatter(NullFormatter())
    for axis in (errors.yaxis, ranking.xaxis, coverage.xaxis, coverage.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    for axes in (errors, ranking, coverage):
        styles = {str(line.get_label()): line.get_linestyle() for line in axes.lines}
        keys = [Line2D([], [], color="grey", linestyle=style) for style in styles.values()]
        axes.legend(keys, styles, fontsize=8)
        axes.grid(alpha=0.25)
    return figure


def sweeps_figure(evaluation: Evaluation, groups: Drawn) -> Figure:
    titles = {
        "rmse_m": "RMSE (m)",
        "median_area_m2": "Median region (m²)",
        "ok_share": "Status ok",
        "silent_share": "Silent: ok, yet outside",
    }
    figure = Figure((11, 4.8), layout="constrained")
    for sweep, panels in zip(SWEEPS, figure.subplots(len(SWEEPS), len(titles)), strict=True):
        for colour, rows in groups.items():
            steps = evaluation.sweeps[sweep.name].items()
            parts = {amount: step[rows[evaluation.subset_rows]] for amount, step in steps}
            scores = {amount: part.scores() for amount, part in parts.items() if part.heard.any()}
            for name, axes in zip(titles, panels, strict=True):
                values = [getattr(step, name) for step in scores.values()]
                axes.plot(list(scores), values, "o-", color=colour, markersize=3)
        for (name, title), axes in zip(titles.items(), panels, strict=True):
            axes.set(title=title, xlabel=sweep.label)
            axes.xaxis.set_inverted(sweep.amounts[0] > sweep.amounts[-1])
            axes.grid(alpha=0.25)
            if name.endswith("share"):
                axes.set_ylim(-0.03, 1.03)
                axes.yaxis.set_major_formatter(PercentFormatter(1))
            else:
                axes.set_yscale("log")
                axes.yaxis.set_major_formatter(_PLAIN)
                axes.yaxis.set_minor_formatter(NullFormatter())
                low, high = axes.get_ylim()
                axes.set_ylim(10 ** np.floor(np.log10(low)), 10 ** np.ceil(np.log10(high)))
    return figure


def maps_figure(evaluation: Evaluation, rows: Bools) -> Figure:
    """Each sample at its true position. Every group's maps share the survey's frame and scale."""
    fixes, heard = evaluation.fixes, evaluation.outcomes.heard
    layers_m = {
        "Error": evaluation.outcomes.error_m,
        "Data uncertainty (standard deviation)": np.sqrt(fixes.data_variance_m2.sum(axis=1)),
        "Model uncertainty (standard deviation)": np.sqrt(fixes.model_variance_m2.sum(axis=1)),
    }
    everywhere_m = np.concatenate([layer_m[heard] for layer_m in layers_m.values()])
    low_m, high_m = np.maximum(np.percentile(everywhere_m, [5, 99.5]), _SMALLEST_M)
    scale = LogNorm(low_m, max(high_m, 10 * low_m), clip=True)
    shown = np.random.default_rng(0).permutation(np.flatnonzero(rows & heard))[:_MAP_POINTS]
    true_m = evaluation.survey.positions_m
    size = np.clip(20_000 / min(heard.sum(), _MAP_POINTS), 2, 30)
    figure = Figure((11, 3.3), layout="constrained")
    panels = figure.subplots(1, len(layers_m))
    for (title, layer_m), axes in zip(layers_m.items(), panels, strict=True):
        order = shown[np.argsort(layer_m[shown])]  # The worst on top
        values_m = np.maximum(layer_m[order], _SMALLEST_M)
        dots = axes.scatter(*true_m[order].T, s=size, c=values_m, norm=scale, linewidths=0)
        axes.update_datalim([true_m.min(axis=0), true_m.max(axis=0)])
        axes.set_aspect("equal", "datalim")
        axes.set(title=title, xlabel="x (m)")
    panels[0].set_ylabel("y (m)")
    bar = figure.colorbar(dots, label="m", ticks=LogLocator(subs=(1, 3)), format=_PLAIN)
    bar.minorticks_off()
    return figure


def _draw_cdf(axes: Axes, error_m: Floats, colour: str, style: str, label: str) -> None:
    if (known_m := error_m[np.isfinite(error_m)]).size:
        shares = np.linspace(0.005, 1, 200)
        quantiles_m = np.maximum(np.quantile(known_m, shares), _SMALLEST_M)
        axes.plot(quantiles_m, shares, style, color=colour, label=label)
