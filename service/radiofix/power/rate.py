"""Shannon's sum rate."""

import math

import numpy as np

from radiofix.arrays import Floats

_TERMS_PER_LOGARITHM = 24  # Their product fits a float up to an SNR of 128 dB.
_LEAST_ACCURATE_NATS = 0.01  # Below this, 1 + SNR has rounded away digits that matter.


def rate(power_w: Floats, floors_w: Floats) -> Floats:
    """The sum of log2(1 + power / floor) along each row, in bit/s/Hz.

    A logarithm costs more than water-filling does, so one is taken of the product of many terms.
    """
    factors = power_w / floors_w
    factors += 1
    starts = np.arange(0, factors.shape[1], _TERMS_PER_LOGARITHM)
    with np.errstate(over="ignore"):
        nats: Floats = np.log(np.multiply.reduceat(factors, starts, axis=1)).sum(axis=1)
    extreme = (nats < _LEAST_ACCURATE_NATS) | (nats == np.inf)
    if np.count_nonzero(extreme):
        nats[extreme] = np.log1p(power_w[extreme] / floors_w[extreme]).sum(axis=1)
    return nats / math.log(2)
