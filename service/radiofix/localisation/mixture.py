"""Gaussian mixtures over position, and how an ensemble of them is combined."""

from typing import NamedTuple, Self

import numpy as np

from radiofix.arrays import Floats

WEIGHT, MEAN, VARIANCE, CROSS = 0, slice(1, 3), slice(3, 5), 5
"""The last axis of a mixture: weight, mean x and y in m, variance x and y and covariance in m²."""


def heaviest(mixtures: Floats) -> Floats:
    """Each member's answer: (batch, members, components, 6) to (batch, members, 6)."""
    flat = mixtures.reshape(-1, *mixtures.shape[2:])
    chosen = flat[np.arange(len(flat)), flat[..., WEIGHT].argmax(axis=1)]
    return chosen.reshape(*mixtures.shape[:2], -1)


class Moments(NamedTuple):
    """A position with its uncertainty split by cause."""

    mean_m: Floats  # (batch, 2)
    data_m2: Floats  # (batch, 2, 2): the voters' own covariance
    model_m2: Floats  # (batch, 2, 2): how far the voters disagree

    @classmethod
    def of(cls, votes: Floats, shares: Floats) -> Self:
        """Salihu et al., eq. (11), with each voter given a share in place of 1 / S.

        votes: (batch, voters, 6). shares: (batch, voters) or (1, voters), summing to 1.
        """
        average = (shares[:, None, :] @ votes)[:, 0]
        apart_m = votes[..., MEAN] - average[:, None, MEAN]
        model_m2 = (apart_m * shares[..., None]).transpose(0, 2, 1) @ apart_m
        return cls(average[:, MEAN], covariance(average), model_m2)


_SQUARE = np.array([[VARIANCE.start, CROSS], [CROSS, VARIANCE.start + 1]])


def covariance(components: Floats) -> Floats:
    """(..., 6) to (..., 2, 2)."""
    return components.take(_SQUARE, axis=-1)
