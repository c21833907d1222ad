"""The site's own coordinates, in which the nets work."""

from typing import NamedTuple, Self

import numpy as np

from radiofix.arrays import Floats


class Frame(NamedTuple):
    origin_m: Floats  # (2,), float64: float32 would round a map-grid northing to half a metre.
    extent_m: Floats  # (2,), never zero

    @classmethod
    def around(cls, positions_m: Floats) -> Self:
        """The frame in which positions span [0, 1]. A straight track is given a little width."""
        extent_m = np.ptp(positions_m, axis=0)
        return cls(positions_m.min(axis=0), np.maximum(extent_m, 1e-3 * extent_m.max()))

    @classmethod
    def centred_on(cls, positions_m: Floats) -> Self:
        """The frame with the same unit on both axes, in which positions spread about 1 from 0."""
        return cls(positions_m.mean(axis=0), np.full(2, positions_m.std(axis=0).max()))

    def to_unit(self, positions_m: Floats) -> Floats:
        return ((positions_m - self.origin_m) / self.extent_m).astype(np.float32)
