"""What fusion and tracking share: both derive one fix from several."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from radiofix.arrays import Floats, Ints
from radiofix.localisation.fixes import Fixes, Reason
from radiofix.localisation.localiser import Localiser
from radiofix.localisation.region import Region, gaussian_radius

WORKING_CONFIDENCE = 0.95
"""Fuse and track fixes of this confidence, then `restate` the result.

Errors are not Gaussian, so each confidence implies another covariance, and so another position.
"""


def restate(
    fixes: Fixes, sources: Iterable[Localiser], confidence: float, max_error_m: float | None = None
) -> Fixes:
    """The fixes at another confidence, by the most cautious calibration among their sources."""
    own, major_m, minor_m, orientation_deg = fixes.region
    growth = max(source.radius(confidence) / source.radius(own) for source in sources)
    region = Region(confidence, growth * major_m, growth * minor_m, orientation_deg)
    too_large = region.semi_major_m > (max_error_m or np.inf)
    flags = fixes.flags | too_large * Reason.REGION_TOO_LARGE.value
    return replace(fixes, region=region, flags=flags)


def variance_ratios(fixes: Fixes) -> Floats:
    """(batch, data or model, x or y): the ensemble's variances over those of the region."""
    variances_m2 = np.stack([fixes.data_variance_m2, fixes.model_variance_m2], axis=1)
    ratios: Floats = variances_m2 / _diagonal(fixes.region.covariance_m2)[:, None]
    return ratios


def derived_fixes(
    position_m: Floats, covariance_m2: Floats, ratios: Floats, flags: Ints, confidence: float
) -> Fixes:
    """Fixes whose data and model variances have shrunk or grown along with their region."""
    variances_m2 = ratios * _diagonal(covariance_m2)[:, None]
    region = Region.of(covariance_m2, gaussian_radius(confidence), confidence)
    return Fixes(position_m, variances_m2[:, 0], variances_m2[:, 1], region, flags)


def _diagonal(covariance_m2: Floats) -> Floats:
    return covariance_m2.diagonal(axis1=-2, axis2=-1)
