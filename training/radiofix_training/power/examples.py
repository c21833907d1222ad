"""Rayleigh channels with their exact water levels, for a net to learn from."""

from typing import NamedTuple

import numpy as np

from radiofix.arrays import Floats
from radiofix.power.neural import PowerCard
from radiofix.power.water_filling import Basin
from radiofix_training.power.recipe import UNROLLED

_COUNT = 50_000  # Li et al., Table I.
_MOST_GAINS = 2**24  # Holds memory down when there are many channels.
_SNR_PER_CHANNEL_DB = -25.0, 30.0
_SHADOWING_DB = 0.0, 0.0, 4.0, 10.0


class Examples(NamedTuple):
    inputs: Floats
    """(examples, channels)"""
    targets: Floats
    """(examples, 1)"""


class Split(NamedTuple):
    """The paper's "random division", at 70%, 15% and 15%."""

    training: Examples
    validation: Examples
    test: Examples


def rayleigh_gains(count: int, channels: int, rng: np.random.Generator) -> Floats:
    """Power gains |h|² with a mean of 1, (count, channels)."""
    return rng.standard_exponential((count, channels))


def draw_examples(card: PowerCard, rng: np.random.Generator) -> Split:
    gains = rayleigh_gains(min(_COUNT, _MOST_GAINS // card.max_channels), card.max_channels, rng)
    if card.architecture == UNROLLED:
        basin = Basin.of(_varied_floors(gains, rng), card.budget_w)
        targets = basin.exact_depth_w() / card.budget_w
    else:
        basin = Basin.of(1 / gains, card.budget_w)
        targets = 1 / (basin.lowest_w + basin.exact_depth_w())
    cuts = [round(0.7 * len(gains)), round(0.85 * len(gains))]
    parts = (np.split(array.astype(np.float32), cuts) for array in (card.features(basin), targets))
    return Split(*map(Examples, *parts))


def _varied_floors(gains: Floats, rng: np.random.Generator) -> Floats:
    """Give each row its own channel count, SNR and shadowing, for a budget of 1 W.

    Channels past the count are dead, which to the unrolled net is the same as absent.
    """
    count, most = gains.shape
    channels = np.floor(np.exp(rng.uniform(0, np.log(most + 1), (count, 1))))
    snr_db = rng.uniform(*_SNR_PER_CHANNEL_DB, (count, 1))
    snr_db = snr_db + rng.choice(_SHADOWING_DB, (count, 1)) * rng.standard_normal(gains.shape)
    return np.where(
        np.arange(most) < channels, 1 / (gains * channels * 10 ** (snr_db / 10)), np.inf
    )
