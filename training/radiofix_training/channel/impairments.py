"""What a real receiver does to CSI. Each amount is one number or one per sample."""

import numpy as np

from radiofix.arrays import Csi, Floats


def add_noise(csi: Csi, snr_db: float | Floats, rng: np.random.Generator) -> Csi:
    """White noise at this ratio to each sample's mean power. What was not heard stays zero."""
    power = np.mean(csi.real**2 + csi.imag**2, axis=tuple(range(1, csi.ndim)))
    level = np.sqrt(power / 2) * 10 ** (-np.asarray(snr_db) / 20)
    noise = rng.standard_normal((*csi.shape, 2), np.float32).view(np.complex64)[..., 0]
    noise *= _per_sample(level, csi)
    noise += csi
    noise[csi == 0] = 0
    return noise


def change_gain(csi: Csi, gain_db: float | Floats) -> Csi:
    return csi * _per_sample(10 ** (np.asarray(gain_db) / 20), csi)


def turn_phase(csi: Csi, rng: np.random.Generator) -> Csi:
    """A random phase common to all of a sample's antennas and subcarriers."""
    turn = np.exp(2j * np.pi * rng.random(len(csi))).astype(np.complex64)
    turned: Csi = csi * turn.reshape(-1, *[1] * (csi.ndim - 1))
    return turned


def delay(csi: Csi, taps: float | Floats) -> Csi:
    """A timing offset, in units of 1 / bandwidth."""
    cycles = _per_sample(taps, csi) * np.arange(csi.shape[-1], dtype=np.float32) / csi.shape[-1]
    delayed: Csi = csi * np.exp(-2j * np.pi * cycles)
    return delayed


def kill_antennas(csi: Csi, share: float | Floats, rng: np.random.Generator) -> Csi:
    """Zero this share of each sample's antennas, chosen at random for each sample."""
    flat = csi.reshape(len(csi), -1, csi.shape[-1])
    antennas = flat.shape[1]
    rank = rng.permuted(np.broadcast_to(np.arange(antennas), flat.shape[:2]), axis=1)
    alive = rank >= np.rint(np.reshape(share, (-1, 1)) * antennas)
    killed: Csi = (flat * alive[..., None]).reshape(csi.shape)
    return killed


def _per_sample(amount: float | Floats, csi: Csi) -> Floats:
    return np.asarray(amount, np.float32).reshape(-1, *[1] * (csi.ndim - 1))
