"""The site's own coordinates, in which the nets work."""

from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import KDTree

from radiofix.arrays import Floats


class Frame(NamedTuple):
    origin_m: Floats  # (2,), float64: float32 would round a map-grid northing to half a metre.
    extent_m: Floats  # (2,), never zero

    @classmethod
    def around(cls, positions_m: Floats) -> Self:
        """The frame in which positions span [0, 1]. A straight track is given a little width."""
        extent_m = np.ptp(positions_m, axis=0)
        return cls(positions_m.min(axis=0), np.maximum(extent_m, 1e-3 * extent_m.max()))

    def to_unit(self, positions_m: Floats) -> Floats:
        return ((positions_m - self.origin_m) / self.extent_m).astype(np.float32)


def area_cell_m(positions_m: Floats) -> float:
    """A cell wide enough to close the ordinary gaps between surveyed positions, and no wider."""
    places_m = np.unique(positions_m, axis=0)
    gaps_m, _ = KDTree(places_m).query(places_m[:: 1 + len(places_m) // 20_000], k=[5])
    typical_m = np.quantile(np.minimum(gaps_m, np.ptp(places_m, axis=0).max()), 0.9)
    return float(max(typical_m, np.ptp(places_m, axis=0).max() / 2000))
