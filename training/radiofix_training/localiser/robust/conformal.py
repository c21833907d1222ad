"""Split-conformal radii: how far out the region must reach to hold the held-out truths."""

import math

import numpy as np

from radiofix.arrays import Floats
from radiofix.localisation.calibration import Calibration
from radiofix.localisation.estimate import Estimate
from radiofix.localisation.mixture import squared_distance
from radiofix_training.localiser.robust.trials import Condition, Trials

CONFIDENCES = [
    *(percent / 100 for percent in (1, *range(5, 90, 5), *range(90, 100))),
    *(0.995, 0.998, 0.999, 0.9995),
]
FEWEST_TRIALS = 40  # In a condition, for it to have a say
LONG_RUN = 100  # Trials. The worst of many short runs would be the worst by chance.
ALLOWANCE = 1.2  # Times the stated miss rate: within one run, or through a worse receiver


def calibrate(trials: Trials, estimate: Estimate, places: int) -> Calibration:
    """Each radius is the largest that any group needs, so the promise holds for each alone."""
    error_m = trials.true_m - estimate.moments.mean_m
    distance = np.sqrt(squared_distance(error_m, estimate.region_m2))
    trusted = estimate.flags == 0
    surveyed = trials.condition == Condition.AS_SURVEYED
    groups = [
        (distance[surveyed & trusted], 1.0),
        (distance[trusted & (trials.condition == Condition.OTHER_RUN)], 1.0),
        (distance[trusted & (trials.condition == Condition.ORDINARY_RECEIVER)], ALLOWANCE),
    ]
    runs, sizes = np.unique(trials.run[surveyed], return_counts=True)
    groups += [(distance[surveyed & (trials.run == r)], ALLOWANCE) for r in runs[sizes >= LONG_RUN]]
    groups = [(distance[surveyed], 1.0), *(g for g in groups if len(g[0]) >= FEWEST_TRIALS)]
    confidences = [c for c in CONFIDENCES if c <= max(places / (places + 1), 0.95)]
    radii = [
        max(_quantile(group, 1 - (1 - c) * allowance, places) for group, allowance in groups)
        for c in confidences
    ]
    return Calibration(positions=places, confidences=confidences, radii=radii)


def widest(earlier: Calibration, later: Calibration) -> Calibration:
    """Radii that keep both calibrations' promises, at the confidences that both vouch for."""
    shorter = min(earlier, later, key=lambda calibration: calibration.positions)
    radii = [max(earlier.radius(c), later.radius(c)) for c in shorter.confidences]
    return shorter.model_copy(update={"radii": radii})


def _quantile(distance: Floats, confidence: float, places: int) -> float:
    """With the finite-sample correction. Repeats at one place are not fresh evidence."""
    independent = min(len(distance), places)
    share = math.ceil((independent + 1) * confidence) / independent
    return float(np.quantile(distance, np.clip(share, 0, 1), method="inverted_cdf"))
