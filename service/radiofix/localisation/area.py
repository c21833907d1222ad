"""The surveyed area, as the cells of a square grid."""

from dataclasses import dataclass

import numpy as np

from radiofix.arrays import Bools, Floats, Ints

_ROW = 1 << 31  # A cell's key is column * _ROW + row, so that a long thin site stays small.
_REACH = 1 << 29


@dataclass(frozen=True)
class SurveyedArea:
    """The cells that hold a surveyed position or touch one that does."""

    origin_m: Floats  # (2,)
    cell_m: float
    keys: Ints  # (cells,), sorted

    @classmethod
    def around(cls, positions_m: Floats, cell_m: float) -> "SurveyedArea":
        origin_m = positions_m.min(axis=0) - 1.5 * cell_m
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
        cells = np.stack(np.divmod(self.keys, _ROW), axis=1)
        centres_m: Floats = self.origin_m + (cells + 0.5) * self.cell_m
        return centres_m


def _keys(cells: Floats) -> Ints:
    whole = np.floor(np.minimum(np.maximum(cells, -1), _REACH)).astype(np.int64)
    keys: Ints = whole[:, 0] * _ROW + whole[:, 1]
    return keys
