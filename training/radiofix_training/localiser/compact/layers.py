"""A ReLU net's layers in 8 bits.

CSI spans 60 dB over a site and 8 bits span 48, so each sample is first multiplied by a whole
number, its gain. A ReLU net commutes with that if its biases are multiplied too. So the gain goes
through the net as a few more units, whose weights are the biases, and is divided out at the end.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from radiofix.arrays import Floats
from radiofix_training.localiser.compact.rounding import LARGEST_WEIGHT, round_kernel
from radiofix_training.localiser.workers import Weights

LARGEST_INPUT = 127  # The largest gain too
LARGEST_ACTIVATION = 255
GAIN_UNITS = 12  # A bias is many times a weight. Shared among these, it fits the same range.
LOWEST_KNEE = 0.05  # Leaves 16 dB of room above the survey's strongest sample
QUIET_SHARE = 0.9  # Of a layer's units: the rest are split.


class IntegerLayer(NamedTuple):
    """Its sums are `inputs @ kernel`. Both sides end with the gain's units."""

    kernel: Floats  # (inputs, units), whole numbers
    step: Floats  # (units,): the worth of 1 in a sum, times the gain
    multiplier: Floats  # (units,): brings the sums within 0 to 255 for the next layer


def knee_of(features: Floats) -> float:
    """The peak at which a sample fills 8 bits at full gain.

    A lower one would serve weak samples better, and the deep layers of strong samples worse.
    """
    return max(LOWEST_KNEE, float(np.median(np.abs(features).max(axis=1))) / 5)


def balanced(weights: Weights, features: Floats, knee: float) -> Weights:
    """The same net, less the units that no sample turns on, and with its loudest units split.

    One loud unit would otherwise coarsen the steps of every weight in the next layer.
    """
    net, gain = list(weights), _gain(features, knee)
    for at in range(0, len(net) - 2, 2):
        kernel, bias, following = net[at : at + 3]
        features = np.maximum(features @ kernel + bias, 0)
        loudness = (features * gain).max(axis=0) * np.linalg.norm(following, axis=1)
        copies = np.ceil(loudness / np.quantile(loudness[loudness > 0], QUIET_SHARE))
        units = np.repeat(np.arange(len(bias)), copies.astype(int))
        net[at : at + 3] = kernel[:, units], bias[units], following[units] / copies[units, None]
        features = features[:, units]
    return net


def integer_layers(weights: Weights, features: Floats, knee: float) -> Iterator[IntegerLayer]:
    """The hidden layers, each unit's range being the most that these samples draw from it.

    `values` are the whole numbers that enter a layer, and `worth` what 1 in each stands for.
    """
    gain = _gain(features, knee)
    scaled = np.clip(np.rint(features * gain / knee), -LARGEST_INPUT, LARGEST_INPUT)
    values = np.hstack([scaled, gain.repeat(GAIN_UNITS, axis=1)])
    worth = np.r_[np.full(features.shape[1], knee), np.ones(GAIN_UNITS)].astype(np.float32)
    for kernel, bias in zip(weights[:-2:2], weights[1:-2:2], strict=True):
        whole, step = round_kernel(worth[:, None] * _carrying_gain(kernel, bias), values)
        sums = np.maximum(values @ whole, 0)
        multiplier = LARGEST_ACTIVATION / np.maximum(sums.max(axis=0), 1)
        multiplier[-GAIN_UNITS:] = 1 / LARGEST_WEIGHT  # The gain comes out as it went in.
        values, worth = np.rint(sums * multiplier), step / multiplier
        yield IntegerLayer(whole, step, multiplier)


def _gain(features: Floats, knee: float) -> Floats:
    """(samples, 1), as `graph.py` has the file work it out."""
    peak = np.maximum(np.abs(features).max(axis=1, keepdims=True), knee)
    gain: Floats = np.maximum(np.floor(LARGEST_INPUT * (knee / peak)), 1)
    return gain


def _carrying_gain(kernel: Floats, bias: Floats) -> Floats:
    """One matrix that takes [gain x, gain...] to [gain (x @ kernel + bias), gain...]."""
    joined: Floats = block_diag(kernel, np.eye(GAIN_UNITS, dtype=np.float32))
    joined[-GAIN_UNITS:, :-GAIN_UNITS] = bias / GAIN_UNITS
    return joined
