"""The separate places among a mixture's components."""

import numpy as np

from radiofix.arrays import Bools, Floats
from radiofix.localisation.fixes import Mode
from radiofix.localisation.mixture import MEAN, VARIANCE, WEIGHT, Moments, heaviest

SAME_PLACE = 3.0  # Standard deviations of the difference between two components
LIGHTEST_MODE = 0.01
RIVAL_WEIGHT = 0.2
_BOTH_AXES = np.ones(2, np.float32)


def modes_compete(components: Floats, far_m: float) -> Bools:
    """(batch,): whether much of the weight lies far from the heaviest component, and apart from it.

    components: (batch, components, 6), whose weights sum to 1.
    """
    top = heaviest(components[:, None])
    apart_m2 = (components[..., MEAN] - top[..., MEAN]) ** 2 @ _BOTH_AXES
    spread_m2 = (components[..., VARIANCE] + top[..., VARIANCE]) @ _BOTH_AXES
    far = apart_m2 > np.maximum(SAME_PLACE**2 * spread_m2, far_m**2)
    compete: Bools = np.vecdot(components[..., WEIGHT], far) >= RIVAL_WEIGHT
    return compete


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
