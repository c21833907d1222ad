"""Which samples each net is trained on and tried on."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from radiofix.arrays import Bools
from radiofix_training.localiser.robust.conformal import FEWEST_TRIALS
from radiofix_training.localiser.robust.observations import Observations
from radiofix_training.localiser.site import FEWEST_PLACES
from radiofix_training.localiser.splits import count_places, deal_folds

SMALL_SURVEY = 2_500  # Places. Below this none can be spared, and too few would be to calibrate.
CROSS_FOLDS = 6
MEMORY_PARTS = 3  # The memory forgets a fold one part at a time, which keeps it nearly whole.
MOST_TRIED = 6_000


class Part(NamedTuple):
    forgotten: Bools  # By the memory
    tried: Bools


class Fold(NamedTuple):
    """Nets that share their training samples, and the samples that they are tried on."""

    nets: int
    training: Bools
    parts: list[Part]
    across_runs: bool = False


def is_small(seen: Observations) -> bool:
    return count_places(seen.position_m) < SMALL_SURVEY


def position_folds(seen: Observations, members: int, rng: np.random.Generator) -> list[Fold]:
    """The first `members` nets are the ensemble.

    On a large survey they share one held-out fold, so that the very ensemble served is calibrated.
    On a small one each holds out its own, so that every sample is both learnt from and tried.
    """
    places = count_places(seen.position_m)
    if is_small(seen):
        folds = min(max(members, CROSS_FOLDS), places // MEMORY_PARTS)
        held_out, nets = np.arange(max(members, folds)) % folds, 1
    else:
        folds = places // int(np.clip(places / 10, 500, 5_000))
        held_out, nets = np.array([0]), members
    fold, part = np.divmod(deal_folds(seen.position_m, folds * MEMORY_PARTS, rng), MEMORY_PARTS)
    tried = _thinned(np.isin(fold, held_out), MOST_TRIED, rng)

    def parts(number: int) -> list[Part]:
        forgotten = ((fold == number) & (part == p) for p in range(MEMORY_PARTS))
        return [Part(rows, rows & tried) for rows in forgotten if (rows & tried).any()]

    return [Fold(nets, fold != number, parts(number)) for number in held_out.tolist()]


def run_folds(seen: Observations, reach_m: float, rng: np.random.Generator) -> list[Fold]:
    """Hold out whole runs, and try each where the other runs have surveyed too."""
    folds = []
    runs, sizes = np.unique(seen.run, return_counts=True)
    for run in runs[np.argsort(-sizes)][:12]:
        own = seen.run == run
        if count_places(seen.position_m[~own]) < FEWEST_PLACES:
            continue
        others = KDTree(seen.position_m[~own])
        gap_m, _ = others.query(seen.position_m, distance_upper_bound=reach_m)
        revisited = own & np.isfinite(gap_m)
        if revisited.sum() >= FEWEST_TRIALS / 2:
            tried = _thinned(revisited, MOST_TRIED // 3, rng)
            folds.append(Fold(1, ~own, [Part(own, tried)], across_runs=True))
    folds.sort(key=lambda fold: -fold.parts[0].tried.sum())
    return folds[: 4 if is_small(seen) else 1]


def _thinned(rows: Bools, most: int, rng: np.random.Generator) -> Bools:
    thinned: Bools = rows & (rng.random(len(rows)) < most / rows.sum())
    return thinned
