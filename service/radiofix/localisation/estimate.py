"""What a recipe's estimator owes the localiser."""

from typing import NamedTuple, Protocol

from radiofix.arrays import Csi, Floats, Ints
from radiofix.localisation.mixture import Moments


class Estimate(NamedTuple):
    """What is known of a batch before the caller's options apply. Metres from the origin."""

    moments: Moments
    region_m2: Floats  # (batch, 2, 2): the region is this covariance's ellipse at `radius`
    flags: Ints  # (batch,), sums of `Reason` flags
    components: Floats  # (batch, components, 6): all that voted, weighted by its share


class Estimator(Protocol):
    def __call__(self, csi: Csi) -> Estimate:
        """Finite for every finite sample, an all-zero one too."""

    def radius(self, confidence: float) -> float:
        """The Mahalanobis radius of the region. Raises InputError if it cannot be vouched for."""
