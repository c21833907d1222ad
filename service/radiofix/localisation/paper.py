"""The estimator of Salihu et al.: raw CSI in, eq. (11) out, with no calibration."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, PositiveFloat

from radiofix.arrays import Csi, Floats
from radiofix.files.session import Session
from radiofix.localisation.estimate import Estimate
from radiofix.localisation.mixture import Moments, heaviest
from radiofix.localisation.region import gaussian_radius

_SATURATION = 1e9  # Times the largest value trained on. Beyond it the nets could overflow.
_DIAGONAL = np.eye(2)


class PaperMethod(BaseModel):
    name: Literal["paper"] = "paper"
    largest_part: PositiveFloat

    def features(self, csi: Csi) -> Floats:
        """(batch, features): real and imaginary parts over the largest in the survey."""
        parts = np.ascontiguousarray(csi).view(np.float32).reshape(len(csi), -1)
        limit = _SATURATION * self.largest_part
        scaled: Floats = np.minimum(np.maximum(parts, -limit), limit) / self.largest_part
        return scaled


class PaperEstimator:
    def __init__(self, method: PaperMethod, ensemble: Session, members: int) -> None:
        self._method = method
        self._ensemble = ensemble
        self._shares = np.full((1, members), 1 / members)

    def __call__(self, csi: Csi) -> Estimate:
        mixtures = self._ensemble(self._method.features(csi))
        moments = Moments.of(heaviest(mixtures), self._shares)
        # The paper takes x and y as independent, so its ellipse is never tilted.
        region_m2 = (moments.data_m2 + moments.model_m2) * _DIAGONAL
        flags = np.zeros(len(csi), np.uint8)
        return Estimate(moments, region_m2, flags, mixtures.reshape(len(csi), -1, 6))

    def radius(self, confidence: float) -> float:
        return gaussian_radius(confidence)
