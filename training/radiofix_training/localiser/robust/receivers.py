"""The receivers that a model is trained for and tried on, as distributions of impairments."""

from typing import NamedTuple

import numpy as np

from radiofix.arrays import Floats
from radiofix.localisation.snapshots import Snapshots, normalise
from radiofix_training.channel.impairments import add_noise, kill_antennas


class Receivers(NamedTuple):
    """Each impairment is uniform up to its limit, and strikes its share of the samples."""

    snr_db: tuple[float, float]
    gain_db: float
    gain_share: float
    dead: float  # Of the antennas
    dead_share: float
    offset_taps: float
    offset_share: float

    def hear(self, snapshots: Snapshots, subcarriers: int, rng: np.random.Generator) -> Snapshots:
        taps, level_db, delay_rad = snapshots

        def draw(low: float, high: float, share: float = 1.0) -> Floats:
            struck = rng.random(len(taps)) < share
            return (rng.uniform(low, high, len(taps)) * struck).astype(np.float32)

        taps = add_noise(taps, draw(*self.snr_db), rng)
        dead = draw(0, self.dead, self.dead_share)
        if (struck := dead > 0).any():
            taps[struck] = kill_antennas(taps[struck], dead[struck], rng)
        taps, change_db = normalise(taps)
        gain_db = draw(-self.gain_db, self.gain_db, self.gain_share)
        # Cubed, because a small offset is the one that could pass for a change of distance.
        offset_taps = self.offset_taps * draw(-1, 1, self.offset_share) ** 3
        offset_rad = offset_taps * (2 * np.pi / subcarriers)
        return Snapshots(taps, level_db + change_db + gain_db, delay_rad + offset_rad)


IN_TRAINING = Receivers(
    snr_db=(14, 50),
    gain_db=3.5,
    gain_share=0.9,
    dead=0.08,
    dead_share=0.1,
    offset_taps=4,
    offset_share=0.25,
)
ORDINARY = Receivers(
    snr_db=(18, 24),
    gain_db=3,
    gain_share=1.0,
    dead=0.05,
    dead_share=0.2,
    offset_taps=6,
    offset_share=0.7,
)
FAILING = Receivers(
    snr_db=(0, 30),
    gain_db=12,
    gain_share=0.5,
    dead=0.3,
    dead_share=0.5,
    offset_taps=16,
    offset_share=0.5,
)
FAILING_SHARE = 0.04  # Of each training batch: enough for a net to learn when it cannot tell
