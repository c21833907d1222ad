"""A belief about a moving transmitter: interacting Kalman filters, one per kind of motion.

Each filter's state is x, y (m) and their velocities (m/s), under white-noise acceleration. The
fixes decide which filters count, so walkers and trains need no setting.
"""

from typing import NamedTuple, Self

import numpy as np

from radiofix.arrays import Floats
from radiofix.localisation.mixture import squared_distance

ACCELERATION_M2_PER_S3 = np.array([0.003, 0.3, 3.0, 50.0])  # From steady to swerving
MOTION_LASTS_S = 5.0
FIRST_SPEED_M_PER_S = 30.0  # The standard deviation of each velocity before any is seen
TAIL_DEGREES = 4.0  # Of the Student's t that a fix's error is taken to follow

MOTIONS, STATES = len(ACCELERATION_M2_PER_S3), 4
_MOTION_EYE, _STATE_EYE, _ADVANCE = np.eye(MOTIONS), np.eye(STATES), np.eye(STATES, k=2)
_NEVER_RULED_OUT = 1e-100


class Belief(NamedTuple):
    weights: Floats  # (motions,), summing to 1
    means: Floats  # (motions, states)
    covariances: Floats  # (motions, states, states)

    @classmethod
    def start(cls, position_m: Floats, covariance_m2: Floats) -> Self:
        means = np.zeros((MOTIONS, STATES))
        covariances = np.tile(FIRST_SPEED_M_PER_S**2 * _STATE_EYE, (MOTIONS, 1, 1))
        means[:, :2], covariances[:, :2, :2] = position_m, covariance_m2
        return cls(np.full(MOTIONS, 1 / MOTIONS), means, covariances)

    def moments(self) -> tuple[Floats, Floats]:
        """The mean and covariance of the state, over all kinds of motion."""
        mean, covariance = self._mixed(self.weights[None])
        return mean[0], covariance[0]

    def after(self, elapsed_s: float) -> "Belief":
        """The prediction."""
        change = -np.expm1(-elapsed_s / MOTION_LASTS_S)
        joint = ((1 - change) * _MOTION_EYE + change / MOTIONS) * self.weights + _NEVER_RULED_OUT
        weights = joint.sum(axis=1)
        means, covariances = self._mixed(joint / weights[:, None])
        step = _STATE_EYE + elapsed_s * _ADVANCE
        drift = np.diag([elapsed_s**3 / 3] * 2 + [elapsed_s] * 2)
        drift += elapsed_s**2 / 2 * (_ADVANCE + _ADVANCE.T)
        covariances = step @ covariances @ step.T + ACCELERATION_M2_PER_S3[:, None, None] * drift
        return Belief(weights, means @ step.T, covariances)

    def given(self, position_m: Floats, covariance_m2: Floats) -> "Update":
        """The belief after a fix. The further out the fix is, the less it is believed."""
        own_m2, surprise_m = self.covariances[:, :2, :2], position_m - self.means[:, :2]
        squared = squared_distance(surprise_m, own_m2 + covariance_m2)
        likelihood = (1 + squared / TAIL_DEGREES) ** (-1 - TAIL_DEGREES / 2)
        weights = self.weights * likelihood / np.sqrt(np.linalg.det(own_m2 + covariance_m2))

        doubt = np.maximum((TAIL_DEGREES + squared) / (TAIL_DEGREES + 2), 1)
        noise_m2 = doubt[:, None, None] * covariance_m2
        gain = self.covariances[..., :2] @ np.linalg.inv(own_m2 + noise_m2)
        kept = _STATE_EYE - gain @ _STATE_EYE[:2]  # Joseph's form stays positive under rounding.
        covariances = kept @ self.covariances @ kept.mT + gain @ noise_m2 @ gain.mT
        means = self.means + np.matvec(gain, surprise_m)
        belief = Belief(weights / weights.sum(), means, covariances)
        return Update(belief, squared.min(), weights.sum())

    def _mixed(self, shares: Floats) -> tuple[Floats, Floats]:
        """One mean and covariance for each row of shares, (rows, motions)."""
        means = shares @ self.means
        spread = self.means - means[:, None]
        wide = self.covariances + spread[..., :, None] * spread[..., None, :]
        return means, np.einsum("rm,rmij->rij", shares, wide)


class Update(NamedTuple):
    belief: Belief
    squared_distance: float  # Mahalanobis, of the fix from the nearest prediction
    likelihood: float  # Of the fix, up to a constant factor
