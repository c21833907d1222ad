"""The acceptance report: one HTML page that needs no other file."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure
from rich.progress import Progress

from radiofix.files.atomic import whole_file
from radiofix_training.evaluation import figures, tables
from radiofix_training.evaluation.evaluate import Evaluation
from radiofix_training.evaluation.groups import Group
from radiofix_training.evaluation.requirements import Requirement


def write_report(
    evaluation: Evaluation, requirements: Sequence[Requirement], path: Path, bars: Progress
) -> None:
    splits = {"The whole survey": [evaluation.everything]}
    for name, groups in evaluation.splits.items():
        splits[tables.SPLIT_TITLES[name]] = groups
    sections = {
        title: _section(evaluation, groups)
        for title, groups in bars.track(splits.items(), description="Drawing")
    }
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("report.html").render(
        summary=evaluation.summary(requirements),
        card=evaluation.localiser.card,
        survey=evaluation.survey.path.name,
        subset=len(evaluation.subset_rows),
        sections=sections,
        tables=tables,
    )
    with whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _section(evaluation: Evaluation, groups: Sequence[Group]) -> dict[str, Any]:
    """Every group gets a row. Where colours run out, those with the highest RMSE are drawn."""
    scores = [evaluation.outcomes[group.rows].scores() for group in groups]
    worst_first = sorted(range(len(groups)), key=lambda index: -scores[index].rmse_m)
    colours = dict(zip(sorted(worst_first[: len(figures.COLOURS)]), figures.COLOURS, strict=False))
    drawn = {colour: groups[index].rows for index, colour in colours.items()}
    return {
        "groups": [
            {
                "label": group.label,
                "scores": scores[index].as_dict(),
                "baseline": evaluation.baseline_scores(group.rows),
                "colour": colours.get(index),
                "maps": index in colours and _png(figures.maps_figure(evaluation, group.rows)),
            }
            for index, group in enumerate(groups)
        ],
        "curves": _png(figures.curves_figure(evaluation, drawn)),
        "sweeps": _png(figures.sweeps_figure(evaluation, drawn)),
    }


def _png(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110, metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()
