"""The mixture-density networks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from radiofix.arrays import Floats
from radiofix_training.localiser.frame import Frame
from radiofix_training.tensorflow_setup import keras, tf

COMPONENTS = 3
ROBUST_OUTPUTS = 6 * COMPONENTS + 1
PAPER_WIDTH, PAPER_DEPTH = 256, 4
VARIANCE_FLOOR = 1e-10  # Softplus reaches exactly 0, and duplicate rows drive it there.


class Head(NamedTuple):
    """A net's mixture in the unit frame, as tensors."""

    log_weight: Any  # (batch, components)
    mean: Any  # (batch, components, 2)
    deviation: Any  # (batch, components, 2)
    correlation: Any  # (batch, components)

    def in_metres(self, frame: Frame) -> Any:
        """(batch, components, 6), laid out as `radiofix.localisation.mixture` reads it."""
        extent_m = frame.extent_m.astype(np.float32)
        deviation_m = self.deviation * extent_m
        cross_m2 = self.correlation[..., None] * deviation_m[..., :1] * deviation_m[..., 1:]
        weight = tf.exp(self.log_weight)[..., None]
        return tf.concat([weight, self.mean * extent_m, deviation_m * deviation_m, cross_m2], 2)


def paper_network(features: int, dropout: float, rng: np.random.Generator) -> Any:
    """Salihu et al., section IV-B. They give no widths; N(0, 10⁻²) is read as variance 0.01."""

    def dense(units: int, activation: str | None) -> Any:
        start = keras.initializers.RandomNormal(stddev=0.1, seed=_seed(rng))
        return keras.layers.Dense(units, activation, kernel_initializer=start)

    layers = [keras.Input((features,))]
    for depth in range(1, PAPER_DEPTH + 1):
        layers.append(dense(PAPER_WIDTH, "relu"))
        if dropout and depth < PAPER_DEPTH:
            layers.append(keras.layers.Dropout(dropout, seed=_seed(rng)))
    return keras.Sequential([*layers, dense(5 * COMPONENTS, None)])


def paper_head(outputs: Any) -> Head:
    """Salihu et al., eqs. (8) and (9)."""
    values = tf.reshape(outputs, (-1, COMPONENTS, 5))
    variance = tf.nn.softplus(values[..., 3:]) + VARIANCE_FLOOR
    log_weight = tf.nn.log_softmax(values[..., 0])
    return Head(log_weight, values[..., 1:3], tf.sqrt(variance), tf.zeros_like(log_weight))


def robust_network(features: int, width: int, blocks: int, rng: np.random.Generator) -> Any:
    """Residual SiLU blocks, on features that have been centred."""

    def dense(units: int, scale: float = 1.0, activation: str | None = None) -> Any:
        start = keras.initializers.VarianceScaling(scale, "fan_avg", seed=_seed(rng))
        return keras.layers.Dense(units, activation, kernel_initializer=start)

    inputs = keras.Input((features,))
    state = dense(width)(inputs)
    for _ in range(blocks):
        normalised = keras.layers.LayerNormalization(center=False, scale=False)(state)
        state = state + dense(width, 0.2)(dense(width, activation="silu")(normalised))
    return keras.Model(inputs, dense(ROBUST_OUTPUTS, 0.01)(keras.activations.silu(state)))


def robust_head(outputs: Any) -> tuple[Head, Any]:
    """Tilted components, and (batch, 1) the log odds that the sample is genuine.

    A component's spread is learnt in logs: it spans four decades on one site.
    """
    values = tf.reshape(outputs[:, :-1], (-1, COMPONENTS, 6))
    deviation = tf.exp(tf.minimum(values[..., 3:5] - 1, 2.0)) + 1e-4
    log_weight = tf.nn.log_softmax(values[..., 0])
    head = Head(log_weight, values[..., 1:3], deviation, 0.98 * tf.tanh(values[..., 5]))
    return head, outputs[:, -1:]


def robust_mixture(outputs: Any, frame: Frame) -> Any:
    """The mixture as it is served: its weights sum to the chance that the sample is genuine."""
    head, log_odds = robust_head(outputs)
    log_genuine = -tf.nn.softplus(tf.minimum(-log_odds, 30.0))  # Never 0 in float32
    return head._replace(log_weight=head.log_weight + log_genuine).in_metres(frame)


def bake_dropout(
    weights: Sequence[Floats], dropout: float, rng: np.random.Generator
) -> list[Floats]:
    """One draw of the dropout masks, folded into the kernel of the layer after each.

    onnxruntime's optimiser removes Dropout nodes, which would leave no model variance.
    """
    baked = list(weights)
    for kernel in range(2, 2 * PAPER_DEPTH, 2):
        kept = rng.random((PAPER_WIDTH, 1)) >= dropout
        baked[kernel] = (weights[kernel] * kept / (1 - dropout)).astype(np.float32)
    return baked


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))
