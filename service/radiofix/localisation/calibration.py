"""From the ensemble's own covariance to a region that holds the truth as often as it says."""

import math
from bisect import bisect_left

import numpy as np
from pydantic import BaseModel

from radiofix.arrays import Floats
from radiofix.errors import InputError
from radiofix.localisation.mixture import Moments, trace
from radiofix.localisation.region import gaussian_radius

REGION_CUES = 4
_CIRCLE = np.eye(2)


class RegionShape(BaseModel):
    """The region's covariance: data, model and a round part, each scaled by the sample's cues."""

    log_scales: list[list[float]]  # (REGION_CUES, 3)

    def covariance_m2(self, moments: Moments, misfit: Floats, unit_m2: float) -> Floats:
        data_m2, total_m2 = trace(moments.data_m2), trace(moments.total_m2)
        # The scales are linear in the cues' logarithms, so the cue e gives their constant term.
        cues = np.empty((len(misfit), REGION_CUES))
        cues[:, 0], cues[:, 1] = math.e, misfit
        cues[:, 2], cues[:, 3] = total_m2 / unit_m2, data_m2 / total_m2
        data, model, circle = np.exp(np.log(cues) @ self.log_scales).T[..., None, None]
        round_m2 = circle * total_m2[:, None, None] * _CIRCLE
        covariance_m2: Floats = data * moments.data_m2 + model * moments.model_m2 + round_m2
        return covariance_m2


class Calibration(BaseModel):
    """The Mahalanobis radius that held the truth for each share of the held-out samples."""

    positions: int  # How many different positions they came from
    confidences: list[float]  # Rising
    radii: list[float]

    def radius(self, confidence: float) -> float:
        if confidence > self.confidences[-1]:
            raise InputError(
                f"confidence {confidence} is more than this model's {self.positions} calibration "
                f"positions can vouch for; ask for at most {self.confidences[-1]}"
            )
        above = bisect_left(self.confidences, confidence)
        # Between two levels, scale the higher one's radius as a Gaussian's would scale.
        ratio = gaussian_radius(confidence) / gaussian_radius(self.confidences[above])
        return max(self.radii[above] * ratio, self.radii[above - 1] if above else 0.0)
