"""The caller's numbers, checked once and put into the form that the maths works on."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from radiofix.arrays import Floats
from radiofix.errors import InputError

MAX_CHANNELS = 8192
MAX_BATCH = 100_000
MAX_GAINS = 4_194_304

# Far beyond any radio, and narrow enough that budget × gain / noise always fits a float.
SMALLEST, LARGEST = 1e-100, 1e100


@dataclass(frozen=True)
class Problem:
    """A batch of allocations to make. Every array is (batch, channels)."""

    power_gains: Floats
    noise_w: Floats
    floors_w: Floats
    dead_rows: list[int]
    """Those whose gains are all zero."""
    budget_w: float
    max_power_w: Floats | None

    def row(self, index: int) -> "Problem":
        """One row, as a batch of one."""
        row = slice(index, index + 1)
        caps_w = None if self.max_power_w is None else self.max_power_w[row]
        arrays = self.power_gains[row], self.noise_w[row], self.floors_w[row]
        return Problem(*arrays, [0] if index in self.dead_rows else [], self.budget_w, caps_w)


def floors(power_gains: Floats, noise_w: Floats) -> Floats:
    """N0 / |h|² of Li et al., eq. (1): the level at which a channel turns on. Infinite if dead."""
    with np.errstate(divide="ignore", over="ignore"):
        return noise_w / power_gains


def check_problem(
    gains_by_field: dict[str, ArrayLike | None],
    noise_w: ArrayLike,
    budget_w: float,
    max_power_w: ArrayLike | None,
) -> Problem:
    given = [(field, values) for field, values in gains_by_field.items() if values is not None]
    if len(given) != 1:
        raise InputError(
            f"give exactly one of amplitudes, power_gains and gains_db, not {len(given)}"
        )
    field, values = given[0]
    gains = _rows(field, values)
    power_gains = _to_power_gains(field, gains)
    noise = per_channel("noise_w", noise_w, gains.shape)
    floors_w = floors(power_gains, noise)
    dead_rows = []
    if floors_w.max() == np.inf:
        dead_rows = np.flatnonzero(np.isinf(floors_w).all(axis=1)).tolist()
    if dead_rows and (field == "gains_db" or gains[dead_rows].any()):
        raise InputError(f"{field} is too weak beside noise_w: the water level would pass 1e308 W")
    budget = _numbers("budget_w", budget_w)
    if budget.ndim:
        raise InputError("budget_w must be one number")
    _check_range("budget_w", budget, zero_allowed=False)
    caps_w = None
    if max_power_w is not None:
        caps_w = per_channel("max_power_w", max_power_w, gains.shape, zero_allowed=True)
    return Problem(power_gains, noise, floors_w, dead_rows, float(budget), caps_w)


def per_channel(
    field: str,
    values: ArrayLike,
    shape: tuple[int, ...],
    *,
    zero_allowed: bool = False,
    largest: float = LARGEST,
) -> Floats:
    """One number, one per channel or one per gain, spread to (batch, channels)."""
    numbers = _numbers(field, values)
    if numbers.shape not in ((), shape[1:], shape):
        raise InputError(
            f"{field} has shape {numbers.shape}; send one number, one for each of the "
            f"{shape[1]} channels, or shape {shape}"
        )
    _check_range(field, numbers, zero_allowed, largest)
    return np.full(shape, numbers)


def _numbers(field: str, values: ArrayLike) -> Floats:
    try:
        numbers = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{field} has rows of different lengths") from error
    if numbers.dtype.kind not in "fiu":
        hint = "; send the magnitudes of complex gains" if numbers.dtype.kind == "c" else ""
        raise InputError(f"{field} must hold only real numbers{hint}")
    return numbers.astype(np.float64, copy=False)


def _check_range(field: str, numbers: Floats, zero_allowed: bool, largest: float = LARGEST) -> None:
    checked = np.where(numbers == 0, SMALLEST, numbers) if zero_allowed else numbers
    lowest, highest = (checked.min(), checked.max()) if checked.ndim else (float(checked),) * 2
    if not SMALLEST <= lowest <= highest <= largest:
        allowed = "zero or positive" if zero_allowed else "positive"
        raise InputError(
            f"{field} must be {allowed}, from {SMALLEST:g} to {largest:g}, in linear units, not dB"
        )


def _rows(field: str, values: ArrayLike) -> Floats:
    gains = _numbers(field, values)
    if gains.ndim not in (1, 2) or not gains.size:
        raise InputError(f"{field} must list at least one channel, or be a batch of such lists")
    gains = gains.reshape(-1, gains.shape[-1])
    for count, limit, things in (
        (gains.shape[1], MAX_CHANNELS, "channels"),
        (len(gains), MAX_BATCH, "rows"),
        (gains.size, MAX_GAINS, "values"),
    ):
        if count > limit:
            raise InputError(f"{field} has {count:,} {things}; the limit is {limit:,}")
    return gains


def _to_power_gains(field: str, gains: Floats) -> Floats:
    lowest, highest = gains.min(), gains.max()
    largest = {"amplitudes": LARGEST**0.5, "power_gains": LARGEST, "gains_db": 1000}[field]
    if not -np.inf < lowest <= highest <= largest:
        raise InputError(f"{field} must be finite and at most {largest:g}")
    if field == "gains_db":
        power_gains: Floats = np.exp(gains * (math.log(10) / 10))
        return power_gains
    if lowest < 0:
        raise InputError(f"{field} has a negative value; if these are decibels, send gains_db")
    if field == "amplitudes":
        return np.square(gains)
    return gains if lowest else np.abs(gains)  # -0.0 would make a floor of minus infinity.
