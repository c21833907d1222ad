"""Training and exporting one robust net."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from radiofix.arrays import Floats, Ints
from radiofix.localisation.ensemble import INPUT, OUTPUT
from radiofix.localisation.features import FeatureLayout
from radiofix.localisation.snapshots import Snapshots
from radiofix_training.export import export_onnx
from radiofix_training.localiser.frame import Frame
from radiofix_training.localiser.loss import (
    distance_loss,
    forgery_loss,
    negative_log_likelihood,
    summary_loss,
)
from radiofix_training.localiser.network import Head, robust_head, robust_mixture, robust_network
from radiofix_training.localiser.robust.forgeries import FORGED_SHARE, forge
from radiofix_training.localiser.robust.observations import Observations
from radiofix_training.localiser.robust.receivers import FAILING, FAILING_SHARE, IN_TRAINING
from radiofix_training.localiser.robust.soap import Soap
from radiofix_training.localiser.splits import count_places
from radiofix_training.localiser.workers import Weights
from radiofix_training.tensorflow_setup import tf

DISTANCE_WEIGHT, FORGERY_WEIGHT, FORGED_POSITION_WEIGHT = 4.0, 2.0, 0.05  # Of the terms of `_loss`
WEIGHT_DECAY = 0.01


class Plan(NamedTuple):
    """A net's size and schedule."""

    width: int
    blocks: int
    batch: int
    epochs: int
    rate: float

    @classmethod
    def for_survey(cls, seen: Observations) -> Self:
        """More places support a larger net. No survey takes much longer than 60,000 samples do."""
        places = count_places(seen.position_m)
        shown = min(150 * places, 22_000 * math.sqrt(places), 5_400_000)
        epochs = max(2, round(shown / seen.samples))
        if places < 6_000:
            return cls(width=96, blocks=2, batch=128, epochs=epochs, rate=3e-3)
        batch = 256 if places < 30_000 else 512
        # As accurate as a width of 192 in the same training time, and half the work to serve.
        return cls(width=128, blocks=3, batch=batch, epochs=epochs, rate=8e-3)


@dataclass(frozen=True)
class RobustJob:
    seen: Observations
    rows: Ints  # Those of `seen` to train on
    layout: FeatureLayout
    subcarriers: int
    scale_m: float
    plan: Plan
    seed: tuple[int, int]
    start: Weights | None = None  # To fine-tune from

    @property
    def epochs(self) -> int:
        return self.plan.epochs

    def __call__(self, epoch_done: Callable[[], None]) -> Weights:
        rng = np.random.default_rng(self.seed)
        sample = self._features(rng.choice(self.rows, 2048), rng)
        centre = sample.mean(axis=0)
        network = robust_network(len(centre), self.plan.width, self.plan.blocks, rng)
        if self.start:
            network.set_weights(_shifted(self.start, centre))
        variables = [variable.value for variable in network.trainable_variables]
        optimiser = Soap(variables, WEIGHT_DECAY)

        def step(features: Any, positions: Any, rate: Any) -> Any:
            with tf.GradientTape() as tape:
                loss = _loss(network(features - centre), positions)
            gradients, _ = tf.clip_by_global_norm(tape.gradient(loss, variables), 1.0)
            optimiser.apply(gradients, rate)
            return gradients

        compiled_step = tf.function(step, jit_compile=True, autograph=False)
        positions = (self.seen.position_m / self.scale_m).astype(np.float32)
        batches = math.ceil(len(self.rows) / self.plan.batch)
        steps = batches * self.epochs
        for epoch in range(self.epochs):
            order = np.resize(rng.permutation(self.rows), (batches, self.plan.batch))
            for done, rows in enumerate(order, epoch * batches):
                # Up over the first twentieth of the steps, and down to 0 from a fifth of the way.
                rate = self.plan.rate * min(20 * (done + 1) / steps, 1, 1.25 * (1 - done / steps))
                batch = self._features(rows, rng), positions[rows]
                optimiser.observe(compiled_step(*batch, tf.constant(rate)), done + 1)
            epoch_done()
        return _shifted(network.get_weights(), -centre)

    def _features(self, rows: Ints, rng: np.random.Generator) -> Floats:
        """Each sample through a receiver that it has never been through before."""
        failing, sound, forged = (
            self.seen.snapshots.take(rows[part]) for part in _parts(len(rows))
        )
        heard = [
            FAILING.hear(failing, self.subcarriers, rng),
            IN_TRAINING.hear(Snapshots.join([sound, forge(forged, rng)]), self.subcarriers, rng),
        ]
        return self.layout.features(Snapshots.join(heard))


def _parts(batch: int) -> tuple[slice, slice, slice]:
    """The rows of a batch that a failing receiver hears, the sound ones, and the forged ones."""
    failing, forged = int(FAILING_SHARE * batch), int(FORGED_SHARE * batch)
    return slice(failing), slice(failing, -forged), slice(-forged, None)


def _loss(outputs: Any, positions: Any) -> Any:
    head, log_odds = robust_head(outputs)
    _, sound, forged = _parts(positions.shape[0])
    genuine = slice(forged.start)

    def of(rows: slice) -> tuple[Head, Any]:
        return Head(*(part[rows] for part in head)), positions[rows]

    return (
        (negative_log_likelihood(*of(genuine)) + summary_loss(*of(genuine))) / 2
        + DISTANCE_WEIGHT * distance_loss(*of(sound))
        + FORGED_POSITION_WEIGHT * negative_log_likelihood(*of(forged))
        + FORGERY_WEIGHT * forgery_loss(log_odds[genuine], log_odds[forged])
    )


def export_member(weights: Weights, frame: Frame, examples: Floats) -> bytes:
    network = robust_network(len(weights[0]), *shape_of(weights), np.random.default_rng(0))
    network.set_weights(weights)
    return export_onnx(
        lambda inputs: robust_mixture(network(inputs), frame), examples, (INPUT, OUTPUT)
    )


def shape_of(weights: Weights) -> tuple[int, int]:
    """A net's width, and how many blocks it has."""
    return weights[0].shape[1], len(weights) // 4 - 1


def _shifted(weights: Weights, by: Floats) -> Weights:
    """The same net, for features from which `by` has been subtracted."""
    kernel, bias, *rest = weights
    return [kernel, bias + by @ kernel, *rest]
