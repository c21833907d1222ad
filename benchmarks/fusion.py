"""Fused fixes against each station's own, and what a blocked station costs.

python -m benchmarks.fusion simulated WORK
python -m benchmarks.fusion antenna-groups WORK TRAIN.npz TEST.npz

Surveys and bundles are kept in WORK and reused: empty it to train again.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from radiofix import Localiser
from radiofix.arrays import Csi, Floats
from radiofix.files.survey import Survey, read_survey, write_survey
from radiofix.localisation.fusion import fuse
from radiofix_training.channel.impairments import add_noise
from radiofix_training.evaluation.metrics import Scores, score
from radiofix_training.sources.simulation.scenes import OUTDOOR
from radiofix_training.sources.simulation.sites import Block, Site, Station

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def simulated(
    work: Path, seed: int = 2, snr_db: float = 20, members: int = 2, epochs: int | None = None
) -> None:
    """The three stations of the outdoor scene: a 0.6 m grid, tested at 2,000 random places."""
    rng = np.random.default_rng(seed)
    true_m = rng.uniform(*np.transpose([OUTDOOR.x_m, OUTDOOR.y_m]), (2000, 2))
    localisers, heard, screened = [], [], []
    for number, station in enumerate(OUTDOOR.stations, 1):
        grid = work / f"station{number}.npz"
        traced(grid, replace(OUTDOOR, spacing_m=0.6), station)
        localisers.append(trained(grid, members, epochs))
        behind_screen = replace(OUTDOOR, scene=(*OUTDOOR.scene, screen_before(station)))
        for name, site, csi in [("open", OUTDOOR, heard), ("screened", behind_screen, screened)]:
            test = traced(work / f"test{seed}-{number}-{name}.npz", site, station, true_m)
            csi.append(add_noise(test.csi, snr_db, rng))
    compare(localisers, heard, true_m, {"behind a metal screen": screened})


@app.command()
def antenna_groups(
    work: Path,
    train: Path,
    test: Path,
    groups: int = 3,
    members: int = 2,
    epochs: int | None = None,
) -> None:
    """A distributed array, cut into groups of consecutive antennas that each act as a station."""
    training, testing = read_survey(train), read_survey(test)
    localisers = []
    for number, csi in enumerate(np.array_split(training.csi, groups, axis=1), 1):
        write_survey([replace(training, csi=csi)], work / f"group{number}of{groups}.npz")
        localisers.append(trained(work / f"group{number}of{groups}.npz", members, epochs))
    compare(localisers, np.array_split(testing.csi, groups, axis=1), testing.positions_m, {})


def screen_before(station: Station) -> Block:
    """4 m square and 1.5 m ahead, along the nearest axis. It cuts half the direct paths or more."""
    facing = np.pi / 2 * round(station.facing_deg / 90)
    ahead = np.rint([np.sin(facing), np.cos(facing), 0])
    centre_m, half_m = station.position_m + 1.5 * ahead, 2 * (ahead == 0)
    return Block("metal", *zip(centre_m - half_m, centre_m + half_m, strict=True))


def traced(path: Path, site: Site, station: Station, at_m: Floats | None = None) -> Survey:
    if not path.exists():
        from radiofix_training.sources.simulation.tracing import simulate

        write_survey(simulate(site, at_m, station), path)
    return read_survey(path)


def trained(survey: Path, members: int, epochs: int | None) -> Localiser:
    bundle = survey.with_suffix("")
    if not bundle.exists():
        from radiofix_training.localiser.options import Options
        from radiofix_training.localiser.train import train

        train(survey, bundle, Options("robust", members, epochs))
    return Localiser.load(bundle)


def compare(
    localisers: list[Localiser], heard: list[Csi], true_m: Floats, faults: Mapping[str, list[Csi]]
) -> None:
    own = [localiser.locate(csi) for localiser, csi in zip(localisers, heard, strict=True)]
    alone = [score(fixes, true_m) for fixes in own]
    fused = score(fuse(own).fixes, true_m)
    print("| Fixes | RMSE m | Median m | Coverage | Ok | Silent | Median area m² |")
    print("|---" * 7 + "|")
    for number, scores in enumerate(alone, 1):
        print_row(f"Station {number}", scores)
    print_row("Fused", fused)
    gain = 1 - fused.rmse_m / min(scores.rmse_m for scores in alone)
    print(f"\nFused RMSE is {gain:.0%} below the best station's.\n")

    rng = np.random.default_rng(0)
    faults = {
        "silent": [0 * csi for csi in heard],
        "buried in noise, -10 dB": [add_noise(csi, -10, rng) for csi in heard],
        **faults,
        "hearing another transmitter": [rng.permutation(csi) for csi in heard],
    }
    print("| One station is | RMSE against leaving it out, for each | Lowest coverage |")
    print("|---" * 3 + "|")
    for fault, impaired in faults.items():
        costs, coverages = [], []
        for index, (localiser, csi) in enumerate(zip(localisers, impaired, strict=True)):
            others = own[:index] + own[index + 1 :]
            blocked = score(fuse([*others, localiser.locate(csi)]).fixes, true_m)
            costs.append(f"{blocked.rmse_m / score(fuse(others).fixes, true_m).rmse_m - 1:+.0%}")
            coverages.append(blocked.coverage)
        print(f"| {fault} | {', '.join(costs)} | {min(coverages):.1%} |")


def print_row(name: str, scores: Scores) -> None:
    shares = (scores.coverage, scores.ok_share, scores.silent_share)
    print(
        f"| {name} | {scores.rmse_m:.3f} | {scores.median_m:.3f} |",
        *(f"{share:.1%} |" for share in shares),
        f"{scores.median_area_m2:.3g} |",
    )


if __name__ == "__main__":
    app()
