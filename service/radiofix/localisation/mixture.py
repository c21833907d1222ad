"""Gaussian mixtures over position, and how an ensemble of them is combined."""

from typing import NamedTuple, Self

import numpy as np

from radiofix.arrays import Floats

WEIGHT, MEAN, VARIANCE, CROSS = 0, slice(1, 3), slice(3, 5), 5
"""The last axis of a mixture: weight, mean x and y in m, variance x and y and covariance in m²."""


def heaviest(mixtures: Floats) -> Floats:
    """Each member's answer: (batch, members, components, 6) to (batch, members, 6)."""
    flat = mixtures.reshape(-1, *mixtures.shape[2:])
    chosen: Floats = flat[np.arange(len(flat)), flat[..., WEIGHT].argmax(axis=1)]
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

    @property
    def total_m2(self) -> Floats:
        return self.data_m2 + self.model_m2


def pooled(mixtures: Floats, by_precision: bool) -> Moments:
    """Eq. (11) on each member's whole mixture, (batch, members, components, 6).

    The paper keeps only the heaviest component. Here the spread among one member's components
    counts as data variance: it is the channel, not the training, that leaves the place in doubt.

    by_precision: in the position, weigh each member by its inverse variance, so that one that is
    lost does not drag the others along. In the variances they still count equally.
    """
    batch, members = mixtures.shape[:2]
    flat = mixtures.reshape(batch * members, -1, 6).astype(np.float64)
    each = Moments.of(flat, flat[..., WEIGHT] / flat[..., WEIGHT].sum(axis=1, keepdims=True))
    votes = as_components(each.mean_m, each.total_m2).reshape(batch, members, 6)
    equal = Moments.of(votes, np.full((1, members), 1 / members))
    if not by_precision:
        return equal
    precision = 1 / votes[..., VARIANCE].sum(axis=2)
    mean_m = np.vecmat(precision, votes[..., MEAN]) / precision.sum(axis=1, keepdims=True)
    return equal._replace(mean_m=mean_m)


_SQUARE = np.array([[VARIANCE.start, CROSS], [CROSS, VARIANCE.start + 1]])
_ROWS, _COLUMNS = np.array([0, 1, 0]), np.array([0, 1, 1])


def covariance(components: Floats) -> Floats:
    """(..., 6) to (..., 2, 2)."""
    return components.take(_SQUARE, axis=-1)


def as_components(mean_m: Floats, covariance_m2: Floats) -> Floats:
    """(..., 2) and (..., 2, 2) to (..., 6), each of weight 1."""
    components = np.ones((*mean_m.shape[:-1], 6))
    components[..., MEAN] = mean_m
    components[..., VARIANCE.start :] = covariance_m2[..., _ROWS, _COLUMNS]
    return components


def trace(covariance_m2: Floats) -> Floats:
    return covariance_m2[..., 0, 0] + covariance_m2[..., 1, 1]


def determinant(covariance_m2: Floats) -> Floats:
    """Kept above rounding error, which a very thin ellipse would otherwise fall below."""
    product = covariance_m2[..., 0, 0] * covariance_m2[..., 1, 1]
    return np.maximum(product - covariance_m2[..., 0, 1] ** 2, 1e-12 * product)


def squared_distance(offset_m: Floats, covariance_m2: Floats) -> Floats:
    """Mahalanobis: (..., 2) and (..., 2, 2) to (...)."""
    x, y = offset_m[..., 0], offset_m[..., 1]
    xx, yy, xy = covariance_m2[..., 0, 0], covariance_m2[..., 1, 1], covariance_m2[..., 0, 1]
    return np.abs(x * x * yy - 2 * x * y * xy + y * y * xx) / determinant(covariance_m2)
