"""`radiofix reproduce`: the two papers' experiments."""

from pathlib import Path
from typing import Annotated

import typer

from radiofix_training.cli import power
from radiofix_training.cli.extras import needs_extra
from radiofix_training.cli.simulate import simulate

app = typer.Typer(help="Run a paper's experiments and draw its figures.", no_args_is_help=True)
app.add_typer(power.experiments)

GivenSurvey = Annotated[
    Path | None,
    typer.Option(metavar="SURVEY", help="Take this survey, with `los`, instead of simulating."),
]


@app.command()
def localisation(
    out: Annotated[
        Path, typer.Option(help="The folder to write into.", metavar="DIR", file_okay=False)
    ],
    outdoor: GivenSurvey = None,
    indoor: GivenSurvey = None,
    users: Annotated[
        tuple[int, int] | None,
        typer.Option(min=100, metavar="OUTDOOR INDOOR", help="Train on only this many users."),
    ] = None,
    members: Annotated[int, typer.Option(min=2, max=32, help="The largest S.")] = 32,
    epochs: Annotated[int | None, typer.Option(min=1, help="Default: each recipe's own.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the split and the training.")] = 0,
    robust: Annotated[bool, typer.Option(help="Show the default recipe too.")] = True,
) -> None:
    """Reproduce Salihu et al.

    Writes Figs. 2 to 4, and whether each claim holds. A rerun reuses what is done.
    """
    with needs_extra("train"):
        from radiofix_training.localiser.options import Options
        from radiofix_training.papers.salihu.reproduce import reproduce
        from radiofix_training.papers.salihu.scene import Scene

    out.mkdir(parents=True, exist_ok=True)
    outdoor_users, indoor_users = users or (None, None)
    scenes = [
        Scene.read("outdoor", outdoor or _simulated("outdoor", out), outdoor_users, seed),
        Scene.read("indoor", indoor or _simulated("indoor", out), indoor_users, seed),
    ]
    trainings = [
        Options("paper", members, epochs, seed),
        Options("paper-dropout", members, epochs, seed),
    ]
    if robust:
        trainings.append(Options("robust", None, epochs, seed))
    typer.echo(reproduce(out, scenes, trainings))


def _simulated(scene: str, out: Path) -> Path:
    survey = out / f"{scene}.npz"
    if not survey.exists():
        simulate(scene, survey)
    return survey
