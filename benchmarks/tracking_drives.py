"""Ray-trace walks and train runs through the `outdoor` scene, for benchmarks/tracking.py.

python -m benchmarks.tracking_drives drives.npz --seed 1
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import typer

from radiofix.arrays import Floats
from radiofix.files.survey import Survey, write_survey
from radiofix_training.sources.simulation.scenes import OUTDOOR

RATES_HZ = {"walk": 10, "train": 100}
LOW_M, HIGH_M = np.transpose([OUTDOOR.x_m, OUTDOOR.y_m])


def walk_m(rng: np.random.Generator) -> Floats:
    """30 s at about 1.4 m/s, from one random point to the next, pausing at some of them."""
    step_s, inset_m = 1 / RATES_HZ["walk"], (LOW_M + 2, HIGH_M - 2)
    position_m = goal_m = rng.uniform(*inset_m)
    velocity, pause_s, path_m = np.zeros(2), 0.0, []
    for _ in range(300):
        while np.linalg.norm(goal_m - position_m) < 1:
            goal_m = np.clip(position_m + rng.normal(0, 10, 2), *inset_m)
            pause_s = rng.choice([0, 0, 2])
        heading = (goal_m - position_m) / np.linalg.norm(goal_m - position_m)
        wanted = (1.4 * heading + rng.normal(0, 0.2, 2)) * (pause_s <= 0)
        velocity = velocity + (wanted - velocity) * step_s / 0.7  # A turn takes about 0.7 s.
        position_m, pause_s = position_m + velocity * step_s, pause_s - step_s
        path_m.append(position_m)
    return np.array(path_m)


def train_m(rng: np.random.Generator) -> Floats:
    """The length of the street at 20 to 40 m/s, with up to 1 m/s² along and across the track."""
    start_m = np.array([rng.uniform(6, 30), 0.0])
    velocity = np.array([rng.uniform(-1, 1), rng.uniform(20, 40)])
    time_s = np.arange(0, 5, 1 / RATES_HZ["train"])[:, None]
    path_m = start_m + velocity * time_s + rng.uniform(-1, 1, 2) * time_s**2 / 2
    path_m = path_m[((path_m >= LOW_M) & (path_m <= HIGH_M)).all(axis=1)]
    return HIGH_M - path_m if rng.random() < 0.5 else path_m


def main(out: Path, seed: int = 1, drives: int = 10) -> None:
    from radiofix_training.sources.simulation.tracing import simulate

    rng, pieces = np.random.default_rng(seed), []
    for number in range(drives):
        for kind, path_m in {"walk": walk_m(rng), "train": train_m(rng)}.items():
            survey = Survey.join(list(simulate(OUTDOOR, path_m)))
            pieces.append(replace(survey, run=np.full(len(survey), f"{kind} {number}")))
    print(f"Wrote {write_survey(pieces, out):,} samples to {out}")


if __name__ == "__main__":
    typer.run(main)
