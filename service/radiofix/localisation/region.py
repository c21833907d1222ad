"""The region: an ellipse about a fix that holds the truth with a stated probability."""

import math
from typing import NamedTuple, Self

import numpy as np

from radiofix.arrays import Bools, Floats


def gaussian_radius(confidence: float) -> float:
    """The Mahalanobis radius that holds this share of a Gaussian in two dimensions."""
    return math.sqrt(-2 * math.log1p(-confidence))


class Region(NamedTuple):
    """One ellipse per fix; each array is (batch,). Orientation is clockwise from north."""

    confidence: float
    semi_major_m: Floats
    semi_minor_m: Floats
    orientation_deg: Floats

    @classmethod
    def of(cls, covariance_m2: Floats, radius: float, confidence: float) -> Self:
        """The ellipses at a Mahalanobis radius. covariance_m2: (batch, 2, 2)."""
        east, north, cross = covariance_m2[:, 0, 0], covariance_m2[:, 1, 1], covariance_m2[:, 0, 1]
        mean, excess = (north + east) / 2, (north - east) / 2
        spread = np.hypot(excess, cross)
        # Adding 180 first keeps a tiny negative angle from rounding to 180 itself.
        orientation_deg = (np.arctan2(cross, excess) * (90 / math.pi) + 180) % 180
        minor_m2 = np.maximum(mean - spread, 1e-12 * mean)
        return cls(
            confidence, radius * np.sqrt(mean + spread), radius * np.sqrt(minor_m2), orientation_deg
        )

    @property
    def area_m2(self) -> Floats:
        return math.pi * self.semi_major_m * self.semi_minor_m

    @property
    def covariance_m2(self) -> Floats:
        """(batch, 2, 2): of the Gaussian that has this ellipse at this confidence."""
        sin, cos = self._heading()
        major_m, minor_m = self.semi_major_m, self.semi_minor_m
        half_axes_m = np.array([[sin * major_m, cos * major_m], [cos * minor_m, -sin * minor_m]])
        covariance_m2: Floats = np.einsum("aib,ajb->bij", half_axes_m, half_axes_m)
        return covariance_m2 / gaussian_radius(self.confidence) ** 2

    def holds(self, offset_m: Floats) -> Bools:
        """Whether each point, (batch, 2) and measured from its fix, lies in its ellipse."""
        (sin, cos), (x_m, y_m) = self._heading(), offset_m.T
        along, across = x_m * sin + y_m * cos, x_m * cos - y_m * sin
        inside: Bools = (along / self.semi_major_m) ** 2 + (across / self.semi_minor_m) ** 2 <= 1
        return inside

    def _heading(self) -> tuple[Floats, Floats]:
        """The east and north parts of a unit vector along each major axis."""
        angle = np.radians(self.orientation_deg)
        return np.sin(angle), np.cos(angle)
