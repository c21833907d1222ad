"""The samples of a survey that training works on."""

import math
from typing import NamedTuple

import numpy as np

from radiofix.arrays import Floats
from radiofix.errors import SurveyError
from radiofix.files.survey import Survey, SurveyFile, has_signal
from radiofix.localisation.samples import LARGEST_VALUE

CSI_BUDGET_BYTES = 512 << 20
FEWEST_POSITIONS = 20


class Usable(NamedTuple):
    survey: Survey
    heard_m: Floats  # Every position with a signal, also those that did not fit in `survey`
    dropped: int  # All-zero samples


def usable_samples(source: SurveyFile, rng: np.random.Generator) -> Usable:
    """Drop the all-zero samples, and thin the rest at random if they exceed the memory budget."""
    share = CSI_BUDGET_BYTES / (8 * math.prod(source.csi_shape) * source.samples)
    pieces, heard_m = [], []
    for chunk in source.chunks():
        if np.abs(chunk.csi.view(np.float32)).max() > LARGEST_VALUE:
            raise SurveyError(f"csi has values beyond ±{LARGEST_VALUE:g}; check its units")
        heard = has_signal(chunk.csi)
        heard_m.append(chunk.positions_m[heard])
        pieces.append(chunk[heard & (rng.random(len(chunk)) < share)])
    positions_m = np.concatenate(heard_m)
    usable = Usable(Survey.join(pieces), positions_m, source.samples - len(positions_m))
    places = len(np.unique(usable.survey.positions_m, axis=0))
    if places < FEWEST_POSITIONS:
        raise SurveyError(
            f"{source.path.name} has a signal at {places} different positions ({usable.dropped} of "
            f"its {source.samples} samples are all zero); at least {FEWEST_POSITIONS} are needed"
        )
    return usable
