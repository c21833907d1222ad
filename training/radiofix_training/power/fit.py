"""Train a water-level net on exact solutions, and make it a bundle."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from radiofix.arrays import Floats
from radiofix.files.bundle import Bundle, pack_arrays
from radiofix.power.neural import NET_FILE, PROBES_FILE, PowerCard
from radiofix_training.export import export_onnx
from radiofix_training.power.examples import Split, draw_examples
from radiofix_training.power.networks import Network, table_ii_network, unrolled_network
from radiofix_training.power.recipe import UNROLLED
from radiofix_training.tensorflow_setup import keras, tf

_BATCH = 500
_LEARNING_RATE = 0.02
_PROBES = 8


class Trained(NamedTuple):
    bundle: Bundle
    losses: Floats
    """(epochs, 3): on the training, validation and test examples."""


def train(card: PowerCard, name: str, on_epoch: Callable[[], object] = lambda: None) -> Trained:
    rng = np.random.default_rng(card.seed)
    split = draw_examples(card, rng)
    if card.architecture == UNROLLED:
        network, channels, names = unrolled_network(rng), None, ("heights", "depth")
    else:
        network = table_ii_network(card.architecture, split.training, rng)
        channels, names = card.max_channels, ("amplitudes", "lambda")
    losses = _fit(network, split, card.epochs, rng, on_epoch)

    inputs, targets = split.test
    predicted = np.asarray(network.predict(tf.constant(inputs)))
    errors = np.abs(predicted / targets - 1)
    scores = {
        "median_relative_error": float(np.median(errors)),
        "p99_relative_error": float(np.quantile(errors, 0.99)),
    }
    files = {
        NET_FILE: export_onnx(network.predict, inputs[:_BATCH], names, (None, channels)),
        PROBES_FILE: pack_arrays(inputs=inputs[:_PROBES], outputs=predicted[:_PROBES]),
    }
    return Trained(Bundle(name, "power", card.model_dump() | {"scores": scores}, files), losses)


def _fit(
    network: Network,
    split: Split,
    epochs: int,
    rng: np.random.Generator,
    on_epoch: Callable[[], object],
) -> Floats:
    """Adam with cosine decay. Leaves the weights of the epoch with the least validation loss."""
    steps = len(split.training.inputs) // _BATCH
    schedule = keras.optimizers.schedules.CosineDecay(_LEARNING_RATE, epochs * steps)
    optimiser = keras.optimizers.Adam(schedule, beta_2=0.99)
    optimiser.build(network.weights)

    def run_epoch(split: Split, batches: Any) -> Any:
        def step(index: Any, total: Any) -> Any:
            inputs, targets = (tf.gather(array, batches[index]) for array in split.training)
            with tf.GradientTape() as tape:
                loss = network.loss(network.predict(inputs), targets)
            optimiser.apply(tape.gradient(loss, network.weights), network.weights)
            return index + 1, total + loss

        _, total = tf.while_loop(lambda index, _: index < steps, step, (0, 0.0))
        held_out = [network.loss(network.predict(part.inputs), part.targets) for part in split[1:]]
        return tf.stack([total / steps, *held_out])

    # A step takes microseconds, so a whole epoch is compiled as one call.
    compiled = tf.function(run_epoch, jit_compile=True, autograph=False)
    tensors = tf.nest.map_structure(tf.constant, split)
    losses = np.empty((epochs, 3))
    least, best = np.inf, [weight.numpy() for weight in network.weights]
    for epoch in range(epochs):
        order = rng.permutation(len(split.training.inputs))[: steps * _BATCH]
        losses[epoch] = compiled(tensors, order.reshape(steps, _BATCH))
        if losses[epoch, 1] < least:
            least, best = losses[epoch, 1], [weight.numpy() for weight in network.weights]
        on_epoch()
    for weight, value in zip(network.weights, best, strict=True):
        weight.assign(value)
    return losses
