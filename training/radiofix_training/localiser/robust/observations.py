"""A survey in the compact form that the robust recipe trains on."""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import KDTree

from radiofix.arrays import Bools, Csi, Floats, Ints
from radiofix.localisation.features import FeatureLayout
from radiofix.localisation.snapshots import Snapshots
from radiofix_training.localiser.site import Site
from radiofix_training.localiser.splits import place_numbers

MOST_TAPS, MOST_VALUES = 12, 1024  # Kept of a sample: delay taps, and antennas x taps
LEVEL_MARGIN_DB = 10.0


class Observations(NamedTuple):
    snapshots: Snapshots
    position_m: Floats  # (samples, 2), from the origin
    run: Ints  # (samples,), numbered from 0

    @classmethod
    def join(cls, parts: list["Observations"]) -> Self:
        snapshots, positions_m, runs = zip(*parts, strict=True)
        return cls(Snapshots.join(snapshots), np.concatenate(positions_m), np.concatenate(runs))

    @classmethod
    def of(
        cls, site: Site, taps: tuple[int, ...], origin_m: Floats, rng: np.random.Generator
    ) -> Self:
        runs = np.unique(0 if site.file.run is None else site.file.run)
        parts = []
        for piece in site.pieces(math.prod(site.file.csi_shape[:-1]) * len(taps), rng):
            run = np.zeros(len(piece), int) if piece.run is None else runs.searchsorted(piece.run)
            snapshots = Snapshots.of(piece.csi, taps)
            parts.append(Observations(snapshots, piece.positions_m - origin_m, run))
        return cls.join(parts)

    @property
    def samples(self) -> int:
        return len(self.run)

    def take(self, rows: slice | Ints | Bools) -> "Observations":
        return Observations(self.snapshots.take(rows), self.position_m[rows], self.run[rows])


def strongest_taps(csi: Csi) -> tuple[int, ...]:
    """The delay taps that hold most of the power, once each sample's mean delay is removed."""
    subcarriers = csi.shape[-1]
    taps = Snapshots.of(csi, tuple(range(subcarriers))).taps
    kept = np.clip(MOST_VALUES // taps[0, ..., 0].size, 1, MOST_TAPS)
    power = np.mean(np.abs(taps) ** 2, axis=(0, 1, 2))
    return tuple(np.argsort(-power)[:kept].tolist())


def read_layout(seen: Observations, taps: tuple[int, ...], subcarriers: int) -> FeatureLayout:
    level_db = seen.snapshots.level_db
    return FeatureLayout(
        taps=taps,
        level_db=(float(level_db.min()) - LEVEL_MARGIN_DB, float(level_db.max()) + LEVEL_MARGIN_DB),
        typical_level_db=float(np.median(level_db)),
        # The curvature, at its peak, of the match between two paths that differ only in delay.
        delay_sharpness=subcarriers**2 / 6 if _delay_follows_position(seen) else 0.0,
    )


def _delay_follows_position(seen: Observations) -> bool:
    """Whether neighbouring places differ in delay much less than any two places do.

    Neighbours in one run may only share a drifting clock, so each is checked against a place of
    another run where there is one close by.
    """
    one_each = seen.take(np.unique(place_numbers(seen.position_m), return_index=True)[1])
    tree, turn = KDTree(one_each.position_m), np.exp(1j * one_each.snapshots.delay_rad)
    near = np.asarray(tree.query(one_each.position_m, k=5)[1])[:, 1:]
    steps = np.abs(turn[near] - turn[:, None])
    across_runs = one_each.run[near] != one_each.run[:, None]
    nearby = np.median(steps[across_runs] if across_runs.sum() >= 20 else steps)
    return bool(nearby < 0.3 * np.median(np.abs(turn - np.random.default_rng(0).permutation(turn))))
