"""Measuring how the antennas' phases have drifted since the survey."""

import numpy as np

from radiofix.arrays import Floats
from radiofix.localisation.memory import Memory
from radiofix_training.localiser.robust.observations import Observations

MOST_SAMPLES = 2_000
WORTH_CORRECTING = 1 / 3  # A drift is believed if undoing it leaves this share of the misfit.


def phase_correction(memory: Memory, new: Observations) -> Floats | None:
    """(antennas,), in radians: the turns that make new samples most like their surroundings.

    The power that the nearby fingerprints leave unexplained is a quadratic form in the antennas'
    gains, so the best gains are its lowest eigenvector. None if they explain little.
    """
    snapshots, true_m, _ = new.take(slice(None, None, 1 + new.samples // MOST_SAMPLES))
    vectors = memory.vectors(snapshots)
    by_antenna = vectors.reshape(len(vectors), -1, snapshots.taps.shape[-1])
    power = np.sum(np.abs(by_antenna) ** 2, axis=(0, 2)) + 1e-9
    explained = np.zeros((len(power), len(power)), np.complex128)
    for sample, position_m in zip(by_antenna, true_m, strict=True):
        conjugates, inverse_gram = memory.span_at(position_m[None])
        overlaps = (conjugates[0].reshape(-1, *sample.shape) * sample).sum(axis=2)
        explained += overlaps.conj().T @ inverse_gram[0] @ overlaps
    gains = np.linalg.eigh(explained / np.sqrt(np.outer(power, power)))[1][:, -1]
    turn_rad: Floats = np.angle(gains)
    turned = by_antenna * np.exp(1j * turn_rad)[:, None].astype(np.complex64)
    after = memory.misfit(turned.reshape(vectors.shape), true_m)
    worthwhile = np.median(after) < WORTH_CORRECTING * np.median(memory.misfit(vectors, true_m))
    return turn_rad if worthwhile else None
