"""Splitting a survey so that samples at one place stay together."""

import numpy as np

from radiofix.arrays import Floats, Ints

PLACES_ACROSS_SITE = 1000


def place_numbers(positions_m: Floats) -> Ints:
    """(samples,), from 0. A transmitter that stands still is at one place, jitter and all."""
    side_m = max(np.ptp(positions_m, axis=0).max() / PLACES_ACROSS_SITE, 1e-9)
    column, row = np.rint((positions_m - positions_m.min(axis=0)) / side_m).astype(np.int64).T
    return np.unique(column * (PLACES_ACROSS_SITE + 1) + row, return_inverse=True)[1]


def count_places(positions_m: Floats) -> int:
    return int(place_numbers(positions_m).max()) + 1 if len(positions_m) else 0


def deal_folds(positions_m: Floats, folds: int, rng: np.random.Generator) -> Ints:
    """(samples,): each sample's fold, dealt at random by place."""
    place = place_numbers(positions_m)
    fold: Ints = rng.permutation(place.max() + 1)[place] % folds
    return fold
