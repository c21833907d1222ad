"""An evaluation's summary, laid out for a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from radiofix_training.evaluation.tables import ERROR_HEADINGS, HEADINGS, SPLIT_TITLES, cell

_BRIEF = ("samples", "rmse_m", "p50_m", "p90_m", "coverage", "ok_share", "silent_share")


def summary_lines(summary: Mapping[str, Any]) -> Iterator[str]:
    yield (
        f"{summary['model']}, version {summary['version']}, "
        f"with regions at {100 * summary['confidence']:g}%"
    )
    yield from (f"  {name:<15}{cell(summary, name):>10}" for name in HEADINGS)
    for name, groups in summary["by"].items():
        yield from _table(SPLIT_TITLES[name], groups, _BRIEF)
    if baseline := summary["baseline"]:
        rows = {"this model": baseline["model"], "nearest neighbour": baseline["nearest_neighbour"]}
        yield from _table(f"On {baseline['samples']:,} samples", rows, list(ERROR_HEADINGS))
        yield f"  The neighbours are from {baseline['reference']}."
    if summary["requirements"]:
        yield ""
    for check in summary["requirements"]:
        value = "undefined" if check["value"] is None else f"{check['value']:g}"
        yield f"{'Met' if check['met'] else 'NOT MET'}: {check['requirement']} (it is {value})"


def _table(
    title: str, rows: Mapping[str, Mapping[str, float]], names: Sequence[str]
) -> Iterator[str]:
    labels = [label if label.isprintable() else repr(label) for label in rows]
    width = max(len(title), *(len(label) + 2 for label in labels))
    yield ""
    yield title.ljust(width) + "".join(f"{HEADINGS[name]:>9}" for name in names)
    for label, scores in zip(labels, rows.values(), strict=True):
        yield f"  {label}".ljust(width) + "".join(f"{cell(scores, name):>9}" for name in names)
