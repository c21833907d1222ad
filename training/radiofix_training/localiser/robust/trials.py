"""Trying nets and memory on samples that neither has seen."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from radiofix.arrays import Bools, Floats, Ints
from radiofix.localisation.localiser import BLOCK
from radiofix.localisation.robust import Evidence, Experts
from radiofix_training.evaluation.metrics import errors_m
from radiofix_training.localiser.robust.observations import Observations
from radiofix_training.localiser.robust.receivers import FAILING, ORDINARY


class Condition(IntEnum):
    AS_SURVEYED = 0
    OTHER_RUN = 1  # Nothing from the sample's own run was trained on or remembered.
    ORDINARY_RECEIVER = 2
    FAILING_RECEIVER = 3
    NOISE = 4  # No transmitter at all


class Trials(NamedTuple):
    evidence: Evidence
    true_m: Floats  # (trials, 2), from the origin
    run: Ints
    condition: Ints

    def take(self, rows: Bools | Ints) -> "Trials":
        return Trials(*_map_arrays(lambda array: array[rows], self))

    def nets_error_m(self) -> float:
        """The mean error of the nets alone, on the samples as they were surveyed."""
        error_m = errors_m(self.evidence.nets.mean_m, self.true_m)
        return float(error_m[self.condition == Condition.AS_SURVEYED].mean())

    def as_other_run(self) -> "Trials":
        """The unimpaired trials, as a group of their own for calibration."""
        plain = self.take(self.condition == Condition.AS_SURVEYED)
        return plain._replace(condition=np.full(len(plain.true_m), Condition.OTHER_RUN))

    @staticmethod
    def join(parts: Sequence["Trials"]) -> "Trials":
        return Trials(*_map_arrays(lambda *arrays: np.concatenate(arrays), *parts))


def try_as_is(experts: Experts, unseen: Observations, condition: Condition) -> Trials:
    blocks = (unseen.take(slice(i, i + BLOCK)) for i in range(0, unseen.samples, BLOCK))
    return Trials.join(
        [
            Trials(
                experts.consult(snapshots, search=True), true_m, run, np.full(len(run), condition)
            )
            for snapshots, true_m, run in blocks
        ]
    )


def try_every_receiver(
    experts: Experts, unseen: Observations, subcarriers: int, rng: np.random.Generator
) -> Trials:
    nothing = ORDINARY._replace(snr_db=(-60, -60))
    noise = nothing.hear(unseen.snapshots, subcarriers, rng)
    heard = {
        Condition.AS_SURVEYED: unseen.snapshots,
        Condition.ORDINARY_RECEIVER: ORDINARY.hear(unseen.snapshots, subcarriers, rng),
        Condition.FAILING_RECEIVER: FAILING.hear(unseen.snapshots, subcarriers, rng),
        Condition.NOISE: noise._replace(level_db=unseen.snapshots.level_db),
    }
    return Trials.join(
        [
            try_as_is(experts, unseen._replace(snapshots=snapshots), condition)
            for condition, snapshots in heard.items()
        ]
    )


def _map_arrays(function: Callable[..., Any], *trees: Any) -> Any:
    """Apply a function to the matching arrays of nested named tuples."""
    first = trees[0]
    if isinstance(first, tuple):
        fields = (_map_arrays(function, *group) for group in zip(*trees, strict=True))
        return type(first)(*fields)
    return function(*trees)
