"""The separate places among a mixture's components."""

import numpy as np

from radiofix.arrays import Floats
from radiofix.localisation.fixes import Mode
from radiofix.localisation.mixture import MEAN, VARIANCE, WEIGHT, Moments

SAME_PLACE = 3.0  # Standard deviations of the difference between two components
LIGHTEST_MODE = 0.01


def list_modes(components: Floats, origin_m: Floats) -> list[Mode]:
    """Merge one sample's components, (components, 6), around the heaviest that remains."""
    remaining = components[np.argsort(-components[:, WEIGHT])].astype(np.float64)
    remaining[:, WEIGHT] /= remaining[:, WEIGHT].sum()
    modes = []
    while remaining[:, WEIGHT].sum() >= LIGHTEST_MODE:
        apart_m = remaining[:, MEAN] - remaining[0, MEAN]
        spread_m2 = remaining[:, VARIANCE] + remaining[0, VARIANCE]
        near = (apart_m**2 / spread_m2).sum(axis=1) <= SAME_PLACE**2
        place, remaining = remaining[near], remaining[~near]
        weight = float(place[:, WEIGHT].sum())
        if weight >= LIGHTEST_MODE:
            mean_m, data_m2, model_m2 = Moments.of(place[None], place[None, :, WEIGHT] / weight)
            x_m, y_m = (mean_m[0] + origin_m).tolist()
            x_m2, y_m2 = (data_m2 + model_m2)[0].diagonal().tolist()
            modes.append(Mode(weight, (x_m, y_m), (x_m2, y_m2)))
    return sorted(modes, reverse=True)
