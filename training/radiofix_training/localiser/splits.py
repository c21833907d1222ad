"""Splitting a survey so that samples at one position stay together."""

import numpy as np

from radiofix.arrays import Floats, Ints


def deal_folds(positions_m: Floats, folds: int, rng: np.random.Generator) -> Ints:
    """(samples,): each sample's fold, dealt at random by position."""
    places, place = np.unique(positions_m, axis=0, return_inverse=True)
    return (rng.permutation(len(places)) % folds)[place]
