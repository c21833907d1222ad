"""Samples that the surveyed site could not have produced, for the nets to learn to tell.

A new obstacle takes some paths away and adds others. What is left still looks like a channel, and
a net that has met only genuine ones puts it, with confidence, wherever it fits least badly.
"""

import numpy as np
from scipy import fft

from radiofix.arrays import Csi
from radiofix.localisation.snapshots import Snapshots, normalise

FORGED_SHARE = 0.125  # Of each training batch
PATHS = 3  # The strongest of each sample, which can be blocked or lent to another
BLOCKED_DB, ADDED_DB = (-40, -10), (-18, 3)  # The second is relative to the sample's power.
_DIRECTIONS = 16  # Tried for each antenna of a row


def forge(snapshots: Snapshots, rng: np.random.Generator) -> Snapshots:
    """Each sample with some of its paths blocked, or with one of another sample's, or both."""
    taps, level_db, delay_rad = snapshots
    batch, paths = len(taps), strongest_paths(taps)
    blocks, adds = np.array([[1, 0], [0, 1], [1, 1]], bool)[rng.choice(3, batch)].T

    blocked = rng.random((batch, PATHS)) < 0.3
    blocked[np.arange(batch), rng.choice(PATHS, batch, p=[0.6, 0.3, 0.1])] = True
    loss = (1 - _gains(BLOCKED_DB, blocked.shape, rng)) * (blocked & blocks[:, None])
    left = taps - np.einsum("bp,bp...->b...", loss, paths)

    lent, _ = normalise(np.roll(paths[:, 0], 1, axis=0))
    gain = _gains(ADDED_DB, (batch,), rng) * adds
    forged, change_db = normalise(left + gain[:, None, None, None] * lent)
    return Snapshots(forged, level_db + change_db, delay_rad)


def strongest_paths(taps: Csi) -> Csi:
    """(batch, PATHS, rows, columns, taps): what arrives from each of the strongest azimuths.

    Each is found in what the earlier ones leave, as in CLEAN.
    """
    columns = taps.shape[2]
    left, paths = taps.swapaxes(2, 3).copy(), []
    for _ in range(PATHS):
        # Padding the autocorrelation gives a fine spectrum for less than padding every line would.
        power = (np.abs(fft.fft(left, 2 * columns)) ** 2).sum(axis=(1, 2))
        spectrum = fft.hfft(fft.ihfft(power)[:, :columns], _DIRECTIONS * columns)
        cycles = np.outer(spectrum.argmax(axis=1), np.arange(columns)) / spectrum.shape[1]
        steering = np.exp(2j * np.pi * cycles).astype(np.complex64)[:, None, None]
        paths.append(np.vecdot(steering, left)[..., None] * steering / columns)
        left -= paths[-1]
    return np.stack(paths, axis=1).swapaxes(3, 4)


def _gains(span_db: tuple[float, float], shape: tuple[int, ...], rng: np.random.Generator) -> Csi:
    gains: Csi = 10 ** (rng.uniform(*span_db, shape) / 20) * np.exp(2j * np.pi * rng.random(shape))
    return gains.astype(np.complex64)
