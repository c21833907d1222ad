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


def modes_of(components: Floats, origin_m: Floats) -> list[list[Mode]]:
    """Merge each sample's components, (batch, components, 6), around the heaviest that remains."""
    components = components.astype(np.float64)
    remaining = components[..., WEIGHT] / components[..., WEIGHT].sum(axis=1, keepdims=True)
    modes: list[list[Mode]] = [[] for _ in components]
    while len(rows := (remaining.sum(axis=1) >= LIGHTEST_MODE).nonzero()[0]):
        mixtures, top = components[rows], components[rows, remaining[rows].argmax(axis=1), None]
        apart_m = mixtures[..., MEAN] - top[..., MEAN]
        spread_m2 = mixtures[..., VARIANCE] + top[..., VARIANCE]
        merged = np.where(
            np.vecdot(apart_m, apart_m / spread_m2) > SAME_PLACE**2, 0, remaining[rows]
        )
        remaining[rows] -= merged
        weight = merged.sum(axis=1, keepdims=True)
        place = Moments.of(mixtures, merged / weight)
        table = np.hstack([weight, place.mean_m + origin_m, place.total_m2.diagonal(0, 1, 2)])
        for row, (share, x_m, y_m, x_m2, y_m2) in zip(rows.tolist(), table.tolist(), strict=True):
            if share >= LIGHTEST_MODE:
                modes[row].append(Mode(share, (x_m, y_m), (x_m2, y_m2)))
    return [sorted(listed, reverse=True) for listed in modes]
