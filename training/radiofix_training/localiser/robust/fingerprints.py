"""Choosing and storing the memory's fingerprints."""

import numpy as np
from scipy.spatial import KDTree

from radiofix.arrays import Floats, Ints
from radiofix.localisation.memory import Fingerprints, unit_vectors
from radiofix.localisation.snapshots import Snapshots, normalise
from radiofix_training.localiser.robust.observations import Observations
from radiofix_training.localiser.splits import place_numbers

MOST_FINGERPRINTS, MOST_VALUES = 4096, 1 << 20  # The second bounds fingerprints x antennas x taps.
NEIGHBOURS = 14
_MOST_CANDIDATES = 50_000


def choose_fingerprints(seen: Observations, rng: np.random.Generator) -> Ints:
    """Rows of `seen`, at most one for each place and run. Any first few cover the site evenly."""
    visits = place_numbers(seen.position_m) * (seen.run.max() + 1) + seen.run
    rows = rng.permutation(np.unique(visits, return_index=True)[1])[:_MOST_CANDIDATES]
    capacity = min(MOST_FINGERPRINTS, MOST_VALUES // seen.snapshots.taps[0].size)
    chosen: Ints = rows[_farthest_first(seen.position_m[rows], min(capacity, len(rows)))]
    return chosen


def antenna_balance(seen: Observations) -> Floats:
    """(rows, columns, 1). A weak antenna is raised to the others, within reason: it may be dead."""
    taps = seen.snapshots.taps[:: 1 + seen.samples // 5000]
    power = np.mean(np.abs(taps) ** 2, axis=(0, 3))[..., None]
    balance: Floats = np.maximum(power, 0.05) ** -0.5
    return balance


def store_fingerprints(chosen: Observations, balance: Floats) -> Fingerprints:
    taps, level_db, delay_rad = chosen.snapshots
    position_m, itself = chosen.position_m, np.arange(chosen.samples)[:, None]
    near = np.asarray(KDTree(position_m).query(position_m, min(NEIGHBOURS, chosen.samples))[1])
    # Two runs may have visited the very same position; each fingerprint must still come first.
    neighbours = np.where(near == itself, near[:, :1], near)
    neighbours[:, :1] = itself
    return Fingerprints(
        unit_vectors(taps, balance).view(np.float32).astype(np.float16),
        level_db,
        delay_rad,
        position_m.astype(np.float32),
        neighbours.astype(np.int16),
        balance,
    )


def recalled_observations(stored: Fingerprints, first_run: int) -> Observations:
    """The fingerprints as samples again. Each counts as a run, so that none displaces another."""
    count = len(stored.parts)
    vectors = stored.parts.astype(np.float32).view(np.complex64)
    taps, _ = normalise(vectors.reshape(count, *stored.balance.shape[:2], -1) / stored.balance)
    snapshots = Snapshots(taps, stored.level_db, stored.delay_rad)
    return Observations(snapshots, stored.position_m.astype(float), first_run + np.arange(count))


def _farthest_first(positions_m: Floats, count: int) -> list[int]:
    x, y = positions_m.T.astype(np.float32)
    gap_m2 = np.full(len(x), np.inf, np.float32)
    order: list[int] = []
    for _ in range(count):
        order.append(row := int(gap_m2.argmax()))
        np.minimum(gap_m2, (x - x[row]) ** 2 + (y - y[row]) ** 2, out=gap_m2)
        gap_m2[row] = -1
    return order
