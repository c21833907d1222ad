"""The fingerprint memory: a bounded set of surveyed samples to compare a new one with.

It answers two questions. Is this sample like those surveyed near a position? And, where the
survey is too sparse for the nets alone, which surveyed places is it most like?
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from radiofix.arrays import Csi, Floats, Ints
from radiofix.localisation.snapshots import Snapshots

PLACES = 3  # Recalled by each search
FAR_SHARE = 0.1  # Of the site's diagonal
LEVEL_WIDTH_DB = 30.0
SPAN_RIDGE, KRIGING_RIDGE = 0.03, 0.1


class Fingerprints(NamedTuple):
    """The memory as it is stored."""

    parts: Floats  # (fingerprints, antennas x taps x 2), float16: real and imaginary in turn
    level_db: Floats
    delay_rad: Floats
    position_m: Floats  # (fingerprints, 2), from the origin
    neighbours: Ints  # (fingerprints, neighbours): the nearest by position, itself first
    balance: Floats  # (rows, columns, 1): evens out the antennas, so that all count in a match


class Recalled(NamedTuple):
    """The places that a batch is most like; each array begins (batch, places)."""

    position_m: Floats
    similarity: Floats
    misfit: Floats
    spacing_m2: Floats  # How sparse the survey is there


def unit_vectors(taps: Csi, balance: Floats) -> Csi:
    """(batch, antennas x taps), of length 1."""
    vectors = (taps * balance).reshape(len(taps), -1)
    unit: Csi = vectors / np.sqrt(np.vecdot(vectors, vectors).real + 1e-20)[:, None]
    return unit


class Memory:
    def __init__(self, stored: Fingerprints, delay_sharpness: float) -> None:
        """delay_sharpness: how fast a match fades with a difference in delay; 0 ignores delay."""
        self._stored = stored._replace(parts=np.empty(0))  # They are kept as conjugates.
        self._conjugates = stored.parts.astype(np.float32).view(np.complex64)
        self._conjugates.imag *= -1
        self._position_m = stored.position_m.astype(np.float64)
        squares_m2 = np.vecdot(self._position_m, self._position_m)
        self._lifted = np.vstack([-2 * self._position_m.T, np.ones_like(squares_m2), squares_m2])
        self._far_m2 = FAR_SHARE**2 * np.sum(np.ptp(self._position_m, axis=0) ** 2)
        self._searches = (0.0, delay_sharpness) if delay_sharpness else (0.0,)
        # As many fingerprints as a sample has values would explain anything.
        values = self._conjugates.shape[1]
        self._spanning = count = min(stored.neighbours.shape[1], max(1, values // 3))
        self._inverses = np.empty((len(self._conjugates), count, count), np.complex64)
        self._inverted = np.zeros(len(self._conjugates), bool)

    def vectors(self, snapshots: Snapshots) -> Csi:
        return unit_vectors(snapshots.taps, self._stored.balance)

    def misfit(self, vectors: Csi, position_m: Floats) -> Floats:
        """(batch,): the share of power that the fingerprints near each position cannot explain.

        Paths fade against each other within a wavelength but keep their directions for many, so
        a sample lies in the span of its neighbours even where it resembles none of them.
        """
        conjugates, inverse_gram = self.span_at(position_m)
        return _unexplained((conjugates @ vectors[..., None])[..., 0], inverse_gram)

    def span_at(self, position_m: Floats) -> tuple[Csi, Csi]:
        """The conjugates of the fingerprints near each position, and their inverse Gram matrix."""
        nearest = self._squared_distances_m2(position_m).argmin(axis=1)
        near = self._stored.neighbours[nearest, : self._spanning]
        return self._conjugates[near], self._inverse_grams(nearest)

    def recall(self, vectors: Csi, snapshots: Snapshots) -> Recalled:
        """The best matches by |hᴴh'|², each refined by kriging among its neighbours."""
        overlap = vectors @ self._conjugates.T
        alike = overlap.real**2 + overlap.imag**2
        samples = np.arange(len(vectors))[:, None, None]
        found = []
        for sharpness, kriging in zip(self._searches, self._kriging, strict=True):
            similarity = alike * self._fade(
                snapshots.level_db[:, None], snapshots.delay_rad[:, None], slice(None), sharpness
            )
            best = self._separate_best(similarity)
            near = self._stored.neighbours[best]
            nearby = similarity[samples, near]
            weighted = (nearby[..., None, :] @ kriging[best])[..., 0, :]
            shift_m = weighted[..., :2] / np.maximum(weighted[..., 2:], 0.1)
            spanning = overlap[samples, near[..., : self._spanning]]
            misfit = _unexplained(spanning, self._inverse_grams(best))
            found.append(
                (self._position_m[best] + shift_m, nearby[..., 0], misfit, self._spacing_m2[best])
            )
        return Recalled(*(np.concatenate(column, axis=1) for column in zip(*found, strict=True)))

    def _separate_best(self, similarity: Floats) -> Ints:
        """(batch, places): the best match, the best outside its neighbours, the best far away.

        On a dense survey the runner-up is nearly always next door, and would hide a true rival.
        """
        first = similarity.argmax(axis=1)
        remaining = similarity.copy()
        np.put_along_axis(remaining, self._stored.neighbours[first], -1, axis=1)
        second = remaining.argmax(axis=1)
        np.put_along_axis(remaining, self._stored.neighbours[second], -1, axis=1)
        far = self._squared_distances_m2(self._position_m[first]) > self._far_m2
        return np.stack([first, second, np.where(far, remaining, -1).argmax(axis=1)], axis=1)

    def _squared_distances_m2(self, position_m: Floats) -> Floats:
        """(batch, fingerprints), by one product: |a - b|² = |a|² - 2 a·b + |b|²."""
        lifted = np.ones((len(position_m), 4))
        lifted[:, :2], lifted[:, 2] = position_m, np.vecdot(position_m, position_m)
        return lifted @ self._lifted

    def _fade(
        self, level_db: Floats, delay_rad: Floats, rows: slice | Ints, sharpness: float
    ) -> Floats:
        """What differences in level and delay from these fingerprints leave of a match."""
        exponent = -(((level_db - self._stored.level_db[rows]) / LEVEL_WIDTH_DB) ** 2)
        if sharpness:
            exponent += sharpness * (np.cos(delay_rad - self._stored.delay_rad[rows]) - 1)
        fade: Floats = np.exp(np.maximum(exponent, -30))
        return fade

    def _inverse_grams(self, rows: Ints) -> Csi:
        """Each is worked out when first needed: all at once would be most of the time to load."""
        if (new := rows[~self._inverted[rows]]).size:
            grams = self._grams(self._stored.neighbours[new, : self._spanning])
            self._inverses[new] = np.linalg.inv(grams + SPAN_RIDGE * np.eye(self._spanning))
            self._inverted[new] = True
        return self._inverses[rows]

    def _grams(self, near: Ints) -> Csi:
        """The Gram matrix of each row's fingerprints, a few at a time to keep memory low."""
        groups = (self._conjugates[rows] for rows in np.array_split(near, 1 + len(near) // 64))
        return np.concatenate([group @ group.conj().mT for group in groups])

    @cached_property
    def _kriging(self) -> list[Floats]:
        """Per search, (fingerprints, neighbours, 3): similarities to a shift and its divisor."""
        near = self._stored.neighbours
        offsets_m = self._position_m[near] - self._position_m[:, None]
        targets = np.concatenate([offsets_m, np.ones((*near.shape, 1))], axis=2)
        own = self._stored.level_db[near][..., None], self._stored.delay_rad[near][..., None]
        ridge = KRIGING_RIDGE * np.eye(near.shape[1])
        alike = np.abs(self._grams(near)) ** 2
        kernels = (alike * self._fade(*own, near[:, None], each) for each in self._searches)
        return [np.linalg.solve(kernel + ridge, targets) for kernel in kernels]

    @cached_property
    def _spacing_m2(self) -> Floats:
        offsets_m = self._position_m[self._stored.neighbours[:, :5]] - self._position_m[:, None]
        spacing_m2: Floats = (offsets_m**2).sum(axis=2).mean(axis=1) + 1e-12
        return spacing_m2


def _unexplained(overlap: Csi, inverse_gram: Csi) -> Floats:
    explained = np.vecdot(overlap, (inverse_gram @ overlap[..., None])[..., 0]).real
    misfit: Floats = np.maximum(1 - explained, 1e-3)
    return misfit
