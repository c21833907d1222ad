"""What a recipe's estimator owes the localiser."""

from typing import NamedTuple, Protocol

from radiofix.arrays import Csi, Floats, Ints
from radiofix.localisation.fixes import Fixes
from radiofix.localisation.mixture import Moments
from radiofix.localisation.region import Region


class Estimate(NamedTuple):
    """What is known of a batch before the caller's options apply. Metres from the origin."""

    moments: Moments
    region_m2: Floats  # (batch, 2, 2): the region is this covariance's ellipse at `radius`
    flags: Ints  # (batch,), sums of `Reason` flags
    components: Floats  # (batch, components, 6): all that voted, weighted by its share

    def fixes(self, origin_m: Floats, radius: float, confidence: float) -> Fixes:
        mean_m, data_m2, model_m2 = self.moments
        region = Region.of(self.region_m2, radius, confidence)
        return Fixes(mean_m + origin_m, _diagonal(data_m2), _diagonal(model_m2), region, self.flags)


class Estimator(Protocol):
    def __call__(self, csi: Csi) -> Estimate:
        """Finite for every finite sample, an all-zero one too."""

    def radius(self, confidence: float) -> float:
        """The Mahalanobis radius of the region. Raises InputError if it cannot be vouched for."""


def _diagonal(covariance_m2: Floats) -> Floats:
    return covariance_m2.reshape(-1, 4)[:, ::3].copy()
