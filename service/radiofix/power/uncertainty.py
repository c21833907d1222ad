"""What a caller asks of the diagnostics, and the limits on it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from radiofix.errors import InputError
from radiofix.power.problem import LARGEST, per_channel

MAX_DRAWN_GAINS = 10_000_000
MAX_BATCH = 256
MAX_BINS = 1000
MAX_BINS_IN_ALL = 100_000
_LEAST_CHARGED_SAMPLES = 1000  # The statistics of a channel cost about as much as this many draws.


@dataclass(frozen=True)
class Uncertainty:
    """Independent Gaussian error on the amplitudes |h|, whichever way the gains were given."""

    amplitude_std: ArrayLike
    """One number, one per channel or one per gain."""
    samples: int = 10_000
    seed: int = 0
    histogram_bins: int | None = None


def drawn_gains(gains: int, samples: int) -> int:
    """Channels × batch × samples, as the limit counts it."""
    return gains * max(samples, _LEAST_CHARGED_SAMPLES)


def check_uncertainty(
    asked: Uncertainty | Mapping[str, Any], shape: tuple[int, ...]
) -> Uncertainty:
    """The same request, with `amplitude_std` spread to the gains' shape, (batch, channels)."""
    if not isinstance(asked, Uncertainty):
        try:
            asked = Uncertainty(**asked)
        except TypeError:
            names = ", ".join(field.name for field in fields(Uncertainty))
            raise InputError(f"uncertainty needs amplitude_std and takes only {names}") from None
    batch, channels = shape
    _check_whole("samples", asked.samples, 1, MAX_DRAWN_GAINS)
    _check_whole("seed", asked.seed, 0, 2**64 - 1)
    if batch > MAX_BATCH:
        raise InputError(f"uncertainty takes a batch of at most {MAX_BATCH}, not {batch:,}")
    if (drawn := drawn_gains(batch * channels, int(asked.samples))) > MAX_DRAWN_GAINS:
        raise InputError(
            f"channels x batch x uncertainty.samples (counted as at least "
            f"{_LEAST_CHARGED_SAMPLES:,}) is {drawn:,}; the limit is {MAX_DRAWN_GAINS:,}"
        )
    if asked.histogram_bins is not None:
        most = min(MAX_BINS, MAX_BINS_IN_ALL // (batch * channels))
        _check_whole("histogram_bins", asked.histogram_bins, 1, most)
    field = "uncertainty.amplitude_std"
    std = per_channel(field, asked.amplitude_std, shape, zero_allowed=True, largest=LARGEST**0.5)
    return replace(asked, amplitude_std=std)


def _check_whole(field: str, value: object, least: int, most: int) -> None:
    if isinstance(value, bool) or not (
        isinstance(value, int | np.integer) and least <= int(value) <= most
    ):
        raise InputError(f"uncertainty.{field} must be a whole number from {least} to {most:,}")
