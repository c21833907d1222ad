"""`radiofix evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from radiofix_training.cli.extras import needs_extra

app = typer.Typer()


@app.command()
def evaluate(
    bundle: Annotated[Path, typer.Argument(help="A localiser's bundle folder.")],
    survey: Annotated[Path, typer.Argument(help="A survey that it was not trained on.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write an acceptance report.")
    ] = None,
    require: Annotated[
        list[str] | None,
        typer.Option(metavar="EXPR", help="Exit with 1 unless, say, 'p90_m<0.5'. Repeatable."),
    ] = None,
    train: Annotated[
        Path | None,
        typer.Option(metavar="SURVEY", help="Compare with the nearest neighbour in this survey."),
    ] = None,
    confidence: Annotated[float, typer.Option(help="Of the regions that are scored.")] = 0.95,
) -> None:
    """Score a localiser's errors and regions on a survey."""
    from radiofix import Localiser
    from radiofix.files.outputs import check_output
    from radiofix.files.survey import SurveyFile
    from radiofix.progress import progress_bars
    from radiofix_training.evaluation.evaluate import Evaluation
    from radiofix_training.evaluation.requirements import Requirement
    from radiofix_training.evaluation.terminal import summary_lines

    requirements = [Requirement.parse(text) for text in require or ()]
    if report:
        check_output(report, ".html", ".htm", inputs=filter(None, [survey, train]))
        with needs_extra("train"):
            from radiofix_training.evaluation.report import write_report
    localiser, test_file = Localiser.load(bundle), SurveyFile(survey)
    train_file = SurveyFile(train) if train else None
    localiser.check_options(confidence)
    if train_file:
        train_file.check_shape(localiser.card.csi_shape, localiser.name)

    with progress_bars() as bars:
        evaluation = Evaluation(localiser, test_file, confidence, bars)
        if report or train:
            evaluation.compare_with_nearest_neighbour(train_file)
        if report:
            write_report(evaluation, requirements, report, bars)

    summary = evaluation.summary(requirements)
    typer.echo(json.dumps(summary, indent=2) if as_json else "\n".join(summary_lines(summary)))
    for warning in evaluation.warnings:
        typer.echo(f"Warning: {warning}.", err=True)
    if report:
        typer.echo(f"Wrote {report}", err=True)
    if not all(check["met"] for check in summary["requirements"]):
        raise typer.Exit(1)
