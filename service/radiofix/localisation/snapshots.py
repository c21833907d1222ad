"""CSI taken apart into what the place decides and what the receiver also has a hand in."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from radiofix.arrays import Bools, Csi, Floats, Ints

_TINY = np.float32(1e-37)
_CACHED_VALUES = 1 << 17  # So many stay in the cache from one pass over them to the next.


class Snapshots(NamedTuple):
    """A batch in compact form. Gain moves only `level_db`, and timing offset only `delay_rad`."""

    taps: Csi  # (batch, rows, columns, taps): delay taps about the mean delay, of mean power 1
    level_db: Floats  # (batch,)
    delay_rad: Floats  # (batch,): the mean phase step from one subcarrier to the next

    @classmethod
    def of(cls, csi: Csi, taps: tuple[int, ...]) -> Self:
        """A line or a scatter of antennas counts as one row."""
        batch, columns, subcarriers = len(csi), *csi.shape[-2:]
        if batch > 1 and csi.size > _CACHED_VALUES:
            return cls.join([cls.of(half, taps) for half in np.array_split(csi, 2)])
        unit, level_db = normalise(csi.reshape(batch, -1, columns, subcarriers))
        if subcarriers == 1:
            return cls(unit, level_db, np.zeros(batch, np.float32))
        bands = unit.reshape(batch, -1, subcarriers)
        delay_rad = np.angle(np.vecdot(bands[..., :-1], bands[..., 1:]).sum(axis=1))
        index = np.arange(subcarriers, dtype=np.float32)
        # In place: `unit` is our own copy, and wideband samples are large.
        bands *= np.exp(-1j * delay_rad[:, None, None] * index)
        delayed = bands.reshape(-1, subcarriers) @ fourier(subcarriers, subcarriers, taps).conj()
        return cls(normalise(delayed.reshape(*unit.shape[:3], -1))[0], level_db, delay_rad)

    @classmethod
    def join(cls, parts: Sequence["Snapshots"]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: slice | Ints | Bools) -> "Snapshots":
        return Snapshots(self.taps[rows], self.level_db[rows], self.delay_rad[rows])


def normalise(csi: Csi) -> tuple[Csi, Floats]:
    """Each sample at a mean power of 1, and the power that it had in dB. Zeros stay zeros."""
    parts = np.ascontiguousarray(csi).view(np.float32).reshape(len(csi), -1)
    peak = np.abs(parts).max(axis=1, keepdims=True) + _TINY  # Squares alone could underflow.
    unit = parts / peak
    rms = np.sqrt(np.vecdot(unit, unit) * (2 / parts.shape[1]) + _TINY)
    unit /= rms[:, None]
    level_db = 20 * (np.log10(peak[:, 0]) + np.log10(rms))
    return unit.view(np.complex64).reshape(csi.shape), level_db


@lru_cache(maxsize=64)
def fourier(length: int, period: int, bins: tuple[int, ...] | None = None) -> Csi:
    """(length, bins): a power-preserving DFT. At these sizes a product beats an FFT."""
    cycles = np.outer(np.arange(length), bins or np.arange(period)) / period
    matrix: Csi = (np.exp(-2j * np.pi * cycles) / np.sqrt(length)).astype(np.complex64)
    return matrix
