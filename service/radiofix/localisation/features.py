"""What the robust nets see. A common phase cancels out of all of it."""

from functools import lru_cache

import numpy as np
from pydantic import BaseModel

from radiofix.arrays import Csi, Floats
from radiofix.localisation.snapshots import Snapshots, fourier

OVERSAMPLING = 2  # Twice over, the beams' powers hold the array's whole autocorrelation.
STRONGEST_TAPS = 3
TAPER = 6.0  # Kaiser's beta
_DELAY_HARMONICS = np.array([1, 2, 4], np.float32)


class FeatureLayout(BaseModel):
    """The part of the features that is read off the survey."""

    taps: tuple[int, ...]  # The delay taps kept, strongest first
    level_db: tuple[float, float]  # The lowest and the highest level that a receiver may report
    typical_level_db: float
    delay_sharpness: float  # See `Memory`; 0 if the clock is too unsteady to tell distance
    turn_rad: tuple[float, ...] | None = None  # For each antenna: undoes a drift since the survey

    def corrected(self, snapshots: Snapshots) -> Snapshots:
        if self.turn_rad is None:
            return snapshots
        turn = np.exp(1j * np.array(self.turn_rad, np.float32))
        return snapshots._replace(taps=snapshots.taps * turn.reshape(*snapshots.taps.shape[1:3], 1))

    def features(self, snapshots: Snapshots) -> Floats:
        """(batch, features). Magnitudes are square-rooted, so that weak paths count."""
        taps, level_db, delay_rad = snapshots
        batch, rows, _, kept = taps.shape
        level = np.minimum(np.maximum(level_db, self.level_db[0]), self.level_db[1])
        beams = np.abs(_beams(taps, OVERSAMPLING, 0.0))
        if kept == 1:
            groups = [np.sqrt(beams)]
        else:
            power = np.mean(taps.real**2 + taps.imag**2, axis=(1, 2))
            groups = [np.mean(beams**2, axis=1) ** 0.25, np.log(power + 1e-4) / 4]
            if beams[0, 0].size <= 128:
                groups.append(np.sqrt(beams[:, :STRONGEST_TAPS]))
        # A taper sinks the strongest path's sidelobes, which bares weak paths and the noise floor.
        tapered = np.log(np.abs(_beams(taps[..., :1], 1, TAPER)).reshape(batch, -1) + 3e-3) / 8
        quartile = tapered.shape[1] // 4
        groups += [tapered, 8 * np.partition(tapered, quartile, axis=1)[:, quartile]]
        if rows == 1:  # The antennas may be far apart: then each one's own strength matters.
            neighbours = np.vecdot(taps[:, 0, :-1], taps[:, 0, 1:]) / kept
            groups += [np.mean(np.abs(taps) ** 2, axis=3) ** 0.25, neighbours.view(np.float32)]
        if self.delay_sharpness:
            groups.append(np.exp(1j * delay_rad[:, None] * _DELAY_HARMONICS).view(np.float32))
        groups.append((level - self.typical_level_db) / 20)
        return np.concatenate([group.reshape(batch, -1) for group in groups], 1, dtype=np.float32)


def _beams(taps: Csi, oversampling: int, taper: float) -> Csi:
    """(batch, taps, vertical beams, horizontal beams)"""
    batch, rows, columns, kept = taps.shape
    lines = taps.transpose(0, 3, 1, 2).reshape(-1, columns)
    across = (lines @ _steering(columns, oversampling, taper)).reshape(batch, kept, rows, -1)
    return across if rows == 1 else _steering(rows, oversampling, taper).T @ across


@lru_cache(maxsize=64)
def _steering(antennas: int, oversampling: int, taper: float) -> Csi:
    window = np.kaiser(antennas + 2, taper)[1:-1, None].astype(np.float32)
    steering: Csi = fourier(antennas, oversampling * antennas) * window
    return steering
