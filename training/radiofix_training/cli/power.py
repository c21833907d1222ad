"""`radiofix train-power` and `radiofix reproduce power`."""

from pathlib import Path
from typing import Annotated

import typer

from radiofix_training.cli.extras import needs_extra

app = typer.Typer()
experiments = typer.Typer()


@app.command("train-power")
def train_power(
    out: Annotated[Path, typer.Option(help="The bundle to write.", metavar="BUNDLE")],
    architecture: Annotated[
        str,
        typer.Option(
            help="unrolled, or one of Li et al.'s Table II: "
            "10s-10s, 10p-10s, 5p-5s, 5s-5s, 15s, 15p, 10s, 10p."
        ),
    ] = "unrolled",
    channels: Annotated[
        int | None,
        typer.Option(
            help="The most that an unrolled net serves (default 256), "
            "or the number that a Table II net takes (default 5)."
        ),
    ] = None,
    budget_w: Annotated[
        float | None,
        typer.Option(help="The budget a Table II net learns at, with 1 W of noise (default 40)."),
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(help="Default: 100 for unrolled, 1,000 for Table II.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Of the examples and the first weights.")] = 0,
) -> None:
    """Train a net that predicts the water level.

    It learns from exact solutions for Rayleigh channels.
    """
    from radiofix.files.bundle import check_destination, write_bundle
    from radiofix.progress import progress_bars
    from radiofix_training.power.recipe import plan

    card = plan(architecture, channels, budget_w, epochs, seed)
    check_destination(out)
    with needs_extra("train"):
        from radiofix_training.power.fit import train

    with progress_bars() as bars:
        task = bars.add_task(f"Training {architecture}", total=card.epochs)
        bundle = train(card, out.name, lambda: bars.advance(task)).bundle
    write_bundle(bundle, out)
    scores = bundle.card["scores"]
    typer.echo(
        f"Wrote {out}, version {bundle.version}. Relative error on unseen channels: "
        f"median {scores['median_relative_error']:.1e}, "
        f"99th percentile {scores['p99_relative_error']:.1e}."
    )


@experiments.command("power")
def reproduce_power(
    out: Annotated[
        Path, typer.Option(help="The folder to write into.", metavar="DIR", file_okay=False)
    ],
    seeds: Annotated[int, typer.Option(min=1, help="Trainings of each architecture.")] = 5,
    epochs: Annotated[int, typer.Option(min=1, help="Of each training.")] = 1000,
    channel_sets: Annotated[
        int, typer.Option(min=1, max=20_000, help="Sets of channels that KL is the median over.")
    ] = 100,
) -> None:
    """Reproduce Li et al.

    Writes Figs. 1c, 1d and 2, and Table II beside the published values.
    """
    with needs_extra("train"):
        from radiofix_training.papers.li.reproduce import reproduce

    out.mkdir(parents=True, exist_ok=True)
    typer.echo(reproduce(out, seeds, epochs, channel_sets))
