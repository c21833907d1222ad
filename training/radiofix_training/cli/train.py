"""`radiofix train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from radiofix_training.cli.extras import needs_extra

app = typer.Typer()


@app.command()
def train(
    survey: Annotated[Path, typer.Argument(help="An .npz with csi and positions.")],
    out: Annotated[Path, typer.Option(help="The bundle folder; its name is the model's name.")],
    recipe: Literal["robust", "paper", "paper-dropout"] = "robust",
    members: Annotated[int | None, typer.Option(min=1, max=32, help="Ensemble size.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the survey.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same bundle.")] = 0,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Train the members on this Dask cluster.")
    ] = None,
) -> None:
    """Train a localiser on a survey. Run it again after an interruption and it resumes."""
    with needs_extra("train"):
        from radiofix_training.localiser import train as training
        from radiofix_training.localiser.options import Options

    localiser = training.train(survey, out, Options(recipe, members, epochs, seed, scheduler))
    _echo_scores({"held out": localiser.card.scores})
    typer.echo(f"Wrote {out}, version {localiser.version}")


@app.command()
def adapt(
    bundle: Annotated[Path, typer.Argument(help="A bundle of the robust recipe.")],
    survey: Annotated[Path, typer.Argument(help="A small new survey of the same site.")],
    out: Annotated[Path, typer.Option(help="The new bundle's folder.")],
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Fine-tune and recalibrate a localiser from a small new survey."""
    with needs_extra("train"):
        from radiofix_training.localiser.adapt import adapt as adapting

    adapted = adapting.adapt(bundle, survey, out, seed)
    _echo_scores({"before": adapted.before, "after": adapted.after})
    typer.echo(f"Antenna phases corrected: {'yes' if adapted.corrected_phases else 'no need'}")
    typer.echo(f"Nets fine-tuned: {'yes' if adapted.tuned_nets else 'no, it did not help'}")
    typer.echo(f"Wrote {out}")


def _echo_scores(columns: dict[str, dict[str, float]]) -> None:
    typer.echo(f"{'':16}" + "".join(f"{heading:>10}" for heading in columns))
    for name in ("rmse_m", "median_m", "coverage", "ok_share", "silent_share", "median_area_m2"):
        typer.echo(f"{name:16}" + "".join(f"{scores[name]:10.3f}" for scores in columns.values()))
