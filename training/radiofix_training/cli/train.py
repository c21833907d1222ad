"""`radiofix train`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from radiofix_training.cli.extras import needs_extra

app = typer.Typer()


class RecipeName(StrEnum):
    ROBUST = "robust"
    PAPER = "paper"
    PAPER_DROPOUT = "paper-dropout"


@app.command()
def train(
    survey: Annotated[Path, typer.Argument(help="An .npz with csi and positions.")],
    out: Annotated[Path, typer.Option(help="The bundle folder; its name is the model's name.")],
    recipe: RecipeName = RecipeName.PAPER,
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

    localiser = training.train(survey, out, Options(recipe.value, members, epochs, seed, scheduler))
    typer.echo(f"Wrote {out}, version {localiser.version}")
