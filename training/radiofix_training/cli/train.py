"""`radiofix train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from radiofix.errors import BundleError
from radiofix_training.cli.extras import needs_extra

app = typer.Typer()


@app.command()
def train(
    survey: Annotated[Path, typer.Argument(help="An .npz with csi and positions.")],
    out: Annotated[Path, typer.Option(help="The bundle folder; its name is the model's name.")],
    recipe: Annotated[
        Literal["robust", "paper", "paper-dropout"],
        typer.Option(help="radiofix's own method, or one of Salihu et al.'s."),
    ] = "robust",
    members: Annotated[int | None, typer.Option(min=1, max=32, help="Ensemble size.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the survey.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same bundle.")] = 0,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Train the members on this Dask cluster.")
    ] = None,
    compact: Annotated[
        bool, typer.Option(help="Export the paper's nets in 8 bits, if that changes no score.")
    ] = True,
) -> None:
    """Train a localiser on a survey.

    Run it again after an interruption and it resumes.
    """
    _check_survey(survey)
    with needs_extra("train"):
        from radiofix_training.localiser import train as training
        from radiofix_training.localiser.options import Options

    had_anchor = _has_anchor(out)
    options = Options(recipe, members, epochs, seed, scheduler, compact)
    localiser = training.train(survey, out, options)
    _echo_scores({"held out": localiser.card.scores})
    if layers := localiser.card.scores.get("int8_layers"):
        typer.echo(f"The first {layers:.0f} layers of each net are in 8 bits.")
    elif compact and recipe != "robust":
        typer.echo("The nets are as trained: in 8 bits they were not shown to score the same.")
    if had_anchor:
        typer.echo("The bundle that this replaced had an anchor; run `radiofix anchor` again.")
    typer.echo(f"Wrote {out}, version {localiser.version}")


@app.command()
def adapt(
    bundle: Annotated[Path, typer.Argument(help="A bundle of the robust recipe.")],
    survey: Annotated[Path, typer.Argument(help="A small new survey of the same site.")],
    out: Annotated[Path, typer.Option(help="The new bundle's folder.")],
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same bundle.")] = 0,
) -> None:
    """Update a localiser from a small new survey."""
    _check_survey(survey)
    with needs_extra("train"):
        from radiofix_training.localiser.adapt import adapt as adapting

    adapted = adapting.adapt(bundle, survey, out, seed)
    _echo_scores({"before": adapted.before, "after": adapted.after})
    typer.echo(f"Antenna phases corrected: {'yes' if adapted.corrected_phases else 'no need'}")
    typer.echo(f"Nets fine-tuned: {'yes' if adapted.tuned_nets else 'no, it did not help'}")
    typer.echo(f"Wrote {out}")


def _check_survey(path: Path) -> None:
    """Refuse a wrong file at once: TensorFlow takes seconds to import."""
    from radiofix.files.survey import SurveyFile

    SurveyFile(path)


def _has_anchor(bundle: Path) -> bool:
    from radiofix.files.bundle import read_bundle

    try:
        return bool(read_bundle(bundle).card.get("anchor"))
    except BundleError:
        return False


def _echo_scores(columns: dict[str, dict[str, float]]) -> None:
    typer.echo(f"{'':16}" + "".join(f"{heading:>10}" for heading in columns))
    for name in ("rmse_m", "median_m", "coverage", "ok_share", "silent_share", "median_area_m2"):
        typer.echo(f"{name:16}" + "".join(f"{scores[name]:10.3f}" for scores in columns.values()))
