"""The surveyed area, as the cells of a square grid."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from radiofix.arrays import Bools, Floats, Ints

_ROW = 1 << 31  # A cell's key is column * _ROW + row, so that a long thin site stays small.
_REACH = 1 << 29  # Cells either side of the origin


@dataclass(frozen=True)
class SurveyedArea:
    """The cells that hold a surveyed position or touch one that does."""

    origin_m: Floats  # (2,)
    cell_m: float
    keys: Ints  # (cells,), sorted

    @classmethod
    def around(cls, positions_m: Floats, origin_m: Floats, cell_m: float) -> Self:
        occupied = np.unique(_keys((positions_m - origin_m) / cell_m))
        neighbours = (np.arange(-1, 2)[:, None] * _ROW + np.arange(-1, 2)).ravel()
        return cls(origin_m, cell_m, np.unique(occupied[:, None] + neighbours))

    def holds(self, position_m: Floats) -> Bools:
        keys = _keys((position_m - self.origin_m) / self.cell_m)
        inside: Bools = self.keys.take(self.keys.searchsorted(keys), mode="clip") == keys
        return inside

    @property
    def centres_m(self) -> Floats:
        """(cells, 2)"""
        cells = np.stack(np.divmod(self.keys, _ROW), axis=1) - _REACH
        centres_m: Floats = self.origin_m + cells * self.cell_m
        return centres_m


def position_hashes(positions_m: Floats) -> Ints:
    """(samples,): 32 bits that tell whether a position, to 0.1 mm, has been seen before."""
    x, y = np.rint(positions_m * 1e4).astype(np.int64).view(np.uint64).T
    mixed = x * np.uint64(0x9E3779B97F4A7C15)
    mixed = ((mixed ^ (mixed >> np.uint64(29))) + y) * np.uint64(0xBF58476D1CE4E5B9)
    hashes: Ints = (mixed >> np.uint64(32)).astype(np.uint32)
    return hashes


def _keys(cells: Floats) -> Ints:
    whole = np.rint(np.minimum(np.maximum(cells, -_REACH), _REACH)).astype(np.int64) + _REACH
    keys: Ints = whole[:, 0] * _ROW + whole[:, 1]
    return keys
