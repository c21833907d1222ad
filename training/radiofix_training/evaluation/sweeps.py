"""What becomes of the fixes as the receiver gets worse."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from radiofix import Localiser
from radiofix.arrays import Csi
from radiofix.files.survey import Survey
from radiofix_training.channel.impairments import add_noise, kill_antennas
from radiofix_training.evaluation.metrics import Outcomes


class Sweep(NamedTuple):
    name: str
    label: str
    amounts: tuple[float, ...]  # From mild to severe
    impair: Callable[[Csi, float, np.random.Generator], Csi]

    def outcomes(
        self, amount: float, localiser: Localiser, survey: Survey, confidence: float
    ) -> Outcomes:
        # Every amount starts from the same draws, so that a step shows its own effect alone.
        csi = self.impair(survey.csi, amount, np.random.default_rng(0))
        return Outcomes.of(localiser.locate(csi, confidence), survey.positions_m)


SWEEPS = (
    Sweep("snr_db", "Noise added, as SNR (dB)", (40, 30, 20, 10, 0, -10), add_noise),
    Sweep("dead_share", "Share of antennas dead", (0, 0.05, 0.1, 0.25, 0.5), kill_antennas),
)
