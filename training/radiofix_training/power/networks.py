"""The water-level nets: the paper's eight, and the unrolled net that radiofix ships."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from radiofix.arrays import Floats
from radiofix_training.power.examples import Examples
from radiofix_training.tensorflow_setup import keras, tf

_ACTIVATIONS = {"s": "sigmoid", "p": "relu"}
_STAGES, _HIDDEN = 3, 8


class Network(NamedTuple):
    predict: Callable[[Any], Any]
    """(batch, channels) to (batch, 1)."""
    loss: Callable[[Any, Any], Any]
    """Of predictions and targets."""
    weights: list[Any]


def table_ii_network(name: str, training: Examples, rng: np.random.Generator) -> Network:
    """A perceptron from amplitudes to λ. Both are standardised inside it, to help it learn."""
    hidden = [(int(layer[:-1]), _ACTIVATIONS[layer[-1]]) for layer in name.split("-")]
    model = keras.Sequential([keras.Input(training.inputs.shape[1:])])
    for width, activation in [*hidden, (1, "linear")]:
        initialiser = keras.initializers.GlorotUniform(int(rng.integers(2**31)))
        model.add(keras.layers.Dense(width, activation, kernel_initializer=initialiser))
    (input_mean, input_std), (target_mean, target_std) = (
        (float(array.mean()), float(array.std(dtype=np.float64))) for array in training
    )

    def predict(amplitudes: Any) -> Any:
        return model((amplitudes - input_mean) / input_std) * target_std + target_mean

    def loss(predicted: Any, targets: Any) -> Any:
        return tf.reduce_mean(tf.square((predicted - targets) / target_std))

    return Network(predict, loss, model.trainable_weights)


def unrolled_network(rng: np.random.Generator) -> Network:
    """From floor heights to the water's depth, both over the budget, in three learned corrections.

    It starts with the whole budget on the best channel. Each stage sums over the channels, so
    neither their order nor their number is built into the weights.
    """
    stages = [_Stage(rng) for _ in range(_STAGES)]

    def predict(heights: Any) -> Any:
        heights = tf.transpose(heights)  # onnxruntime is quickest along the last axis: the batch.
        log_depth = 0 * heights[:1]
        for stage in stages:
            log_depth = stage(heights, log_depth)
        return tf.reshape(tf.exp(log_depth), (-1, 1))

    def loss(predicted: Any, targets: Any) -> Any:
        """Absolute, not squared: small errors also pick the wrong channels, so must still count."""
        return tf.reduce_mean(tf.abs(tf.math.log(predicted / targets)))

    return Network(predict, loss, [weight for stage in stages for weight in vars(stage).values()])


class _Stage:
    """Sees how far a depth overspends, and learns what share of that to take off the depth."""

    def __init__(self, rng: np.random.Generator) -> None:
        def weight(values: Floats) -> Any:
            return keras.Variable(values.astype(np.float32))

        self.log_sharpness = weight(np.full((1, 1), 1.5))
        self.hidden_kernel = weight(rng.normal(0, 0.5, (_HIDDEN, 3)))
        self.hidden_bias = weight(rng.normal(0, 0.5, (_HIDDEN, 1)))
        self.step_kernel = weight(rng.normal(0, 0.05, (1, _HIDDEN)))
        self.step_bias = weight(np.zeros((1, 1)))

    def __call__(self, heights: Any, log_depth: Any) -> Any:
        """heights: (channels, batch). log_depth: (1, batch)."""
        wet = tf.nn.relu(1 - heights * tf.exp(-log_depth))
        volume = tf.reduce_sum(wet, axis=0, keepdims=True)  # At least 1, from the lowest floor.
        count = tf.reduce_sum(tf.tanh(tf.exp(self.log_sharpness) * wet), axis=0, keepdims=True)
        overspend = log_depth + tf.math.log(volume)
        fullness = volume / count
        summary = tf.concat([overspend, fullness, 1 / volume], axis=0)
        hidden = tf.tanh(tf.matmul(self.hidden_kernel, summary) + self.hidden_bias)
        step = fullness * (1 + tf.tanh(tf.matmul(self.step_kernel, hidden) + self.step_bias))
        return -tf.nn.relu(step * overspend - log_depth)  # No depth exceeds the budget.
