"""Made-up fixes whose errors follow a known law."""

import numpy as np

from radiofix.localisation.fixes import Fixes, Reason
from radiofix.localisation.region import Region, gaussian_radius


def make_fixes(position_m, covariance_m2=1.0, flags=0, confidence=0.95):
    """covariance_m2: one number for a circle, (2, 2), or (batch, 2, 2)."""
    position_m = np.array(position_m, float).reshape(-1, 2)
    batch = len(position_m)
    if np.ndim(covariance_m2) == 0:
        covariance_m2 = covariance_m2 * np.eye(2)
    covariance_m2 = np.broadcast_to(covariance_m2, (batch, 2, 2)).astype(float)
    flags = np.broadcast_to(flags, batch).astype(np.uint8)
    silent = flags & Reason.NO_SIGNAL.value > 0
    position_m[silent] = covariance_m2[silent] = np.nan
    variance_m2 = np.diagonal(covariance_m2, axis1=1, axis2=2)
    region = Region.of(covariance_m2, gaussian_radius(confidence), confidence)
    return Fixes(position_m, 0.75 * variance_m2, 0.25 * variance_m2, region, flags)
