"""What the robust nets see. A common phase cancels out of all of it."""

import numpy as np
from pydantic import BaseModel

from radiofix.arrays import Csi, Floats
from radiofix.localisation.snapshots import Snapshots, fourier

OVERSAMPLING = 2  # Twice over, the beams' powers hold the array's whole autocorrelation.
STRONGEST_TAPS = 3
_DELAY_HARMONICS = np.array([1, 2, 4], np.float32)


class FeatureLayout(BaseModel):
    """The part of the features that is read off the survey."""

    taps: tuple[int, ...]  # The delay taps kept, strongest first
    level_db: tuple[float, float]  # The lowest and the highest level that a receiver may report
    delay_sharpness: float  # See `Memory`; 0 if the clock is too unsteady to tell distance

    def features(self, snapshots: Snapshots) -> Floats:
        """(batch, features). Magnitudes are square-rooted, so that weak paths count."""
        taps, level_db, delay_rad = snapshots
        batch, rows, _, kept = taps.shape
        level = np.minimum(np.maximum(level_db, self.level_db[0]), self.level_db[1])
        beams = np.abs(_beams(taps))
        if kept == 1:
            groups = [np.sqrt(beams)]
        else:
            power = np.mean(taps.real**2 + taps.imag**2, axis=(1, 2))
            groups = [np.mean(beams**2, axis=1) ** 0.25, np.log(power + 1e-4) / 4]
            if beams[0, 0].size <= 128:
                groups.append(np.sqrt(beams[:, :STRONGEST_TAPS]))
        if rows == 1:  # The antennas may be far apart: then each one's own strength matters.
            neighbours = np.vecdot(taps[:, 0, :-1], taps[:, 0, 1:]) / kept
            groups += [np.mean(np.abs(taps) ** 2, axis=3) ** 0.25, neighbours.view(np.float32)]
        if self.delay_sharpness:
            groups.append(np.exp(1j * delay_rad[:, None] * _DELAY_HARMONICS).view(np.float32))
        groups.append((level - self.level_db[0]) / 20)
        return np.concatenate([group.reshape(batch, -1) for group in groups], 1, dtype=np.float32)


def _beams(taps: Csi) -> Csi:
    """(batch, taps, vertical beams, horizontal beams)"""
    batch, rows, columns, kept = taps.shape
    lines = taps.transpose(0, 3, 1, 2).reshape(-1, columns)
    across = (lines @ fourier(columns, OVERSAMPLING * columns)).reshape(batch, kept, rows, -1)
    return across if rows == 1 else fourier(rows, OVERSAMPLING * rows).T @ across
