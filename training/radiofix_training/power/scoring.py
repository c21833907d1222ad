"""How closely a net follows water-filling on fresh channels, in the setting of Li et al."""

from functools import partial
from typing import NamedTuple

import numpy as np

from radiofix.power.allocation import allocate_power
from radiofix.power.neural import PowerNet
from radiofix.power.uncertainty import Uncertainty
from radiofix_training.power.examples import rayleigh_gains
from radiofix_training.power.recipe import PAPER_BUDGET_W

AMPLITUDE_STD = 0.15
SAMPLES = 50_000
CHANNEL_SETS = 100
_ALLOCATIONS = 20_000
_SEED = 2**32  # Above every training seed, so these channels are new to any net.


class Scores(NamedTuple):
    median_kl: float
    """On the perturbed channel, in nats."""
    mean_rate_loss: float
    """Of `neural`, as a share of the optimum."""
    fallback_share: float
    """Of `auto`."""


def first_channel_error(channels: int) -> list[float]:
    return [AMPLITUDE_STD] + [0.0] * (channels - 1)


def score(net: PowerNet, channels: int, channel_sets: int = CHANNEL_SETS) -> Scores:
    """Every net meets the same Rayleigh channels, with 1 W of noise and a budget of 40 W."""
    gains = rayleigh_gains(_ALLOCATIONS, channels, np.random.default_rng(_SEED))
    allocate = partial(allocate_power, noise_w=1.0, budget_w=PAPER_BUDGET_W, net=net)
    divergences = []
    for seed, row in enumerate(gains[:channel_sets]):
        uncertainty = Uncertainty(first_channel_error(channels), SAMPLES, seed)
        (allocation,) = allocate(power_gains=row, uncertainty=uncertainty).to_dicts()
        divergences.append(allocation["uncertainty"]["kl_divergence"][0])
    neural, auto = allocate(power_gains=gains, method="neural"), allocate(power_gains=gains)
    return Scores(
        median_kl=float(np.median(divergences)),
        mean_rate_loss=float(np.mean(neural.rate_loss_bit_per_s_hz / auto.rate_bit_per_s_hz)),
        fallback_share=auto.method.count("water_filling") / len(gains),
    )
