"""Exact water-filling: Li et al., eq. (1), with the level solved for and not searched.

Floors are (batch, channels) in watts, and infinite for a channel that can carry nothing.
"""

import sys
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from radiofix.arrays import Bools, Floats


class Filling(NamedTuple):
    power_w: Floats
    """(batch, channels)"""
    level_w: Floats
    """(batch,): the paper's 1 / λ, or 0 where no channel can carry anything."""


class Basin(NamedTuple):
    """Floors measured from the lowest, so that weak channels do not lose the budget to rounding.

    A depth, (batch, 1), is a water level measured from the same place.
    """

    floors_w: Floats
    lowest_w: Floats
    heights_w: Floats
    budget_w: float

    @classmethod
    def of(cls, floors_w: Floats, budget_w: float) -> "Basin":
        lowest_w = floors_w.min(axis=1, keepdims=True, initial=sys.float_info.max)
        return cls(floors_w, lowest_w, floors_w - lowest_w, budget_w)

    def reachable_heights_w(self) -> Floats:
        """No depth exceeds the budget, so all floors that stand higher are alike."""
        return np.minimum(self.heights_w, self.budget_w)

    def exact_depth_w(self) -> Floats:
        """The least, over k, of (budget + the k lowest heights) / k."""
        depths_w = self.reachable_heights_w()
        depths_w.sort(axis=1)
        depths_w[:, 0] = self.budget_w  # In place of the lowest height, which is zero.
        np.add.accumulate(depths_w, axis=1, out=depths_w)
        depths_w /= _counts(depths_w.shape[1])
        depth_w: Floats = depths_w.min(axis=1, keepdims=True, initial=self.budget_w)
        return depth_w

    def refine(self, guess_w: Floats) -> tuple[Floats, Bools]:
        """Solve the depth on the channels that a guess covers, and say where that is optimal.

        It is where no covered channel stands above the new depth and no other lies below it:
        the Karush-Kuhn-Tucker conditions.
        """
        covered = self.heights_w < np.minimum(guess_w, self.budget_w)
        count = np.maximum(covered.sum(axis=1, keepdims=True), 1)
        depth_w = (self.budget_w + self.heights_w.sum(axis=1, keepdims=True, where=covered)) / count
        optimal = np.where(covered, self.heights_w <= depth_w, self.heights_w >= depth_w)
        return depth_w, optimal.all(axis=1)

    def fill(self, depth_w: Floats) -> Filling:
        """Eq. (1) at a positive depth, rescaled to the budget, which only the exact depth holds."""
        power_w = depth_w - self.heights_w
        np.maximum(power_w, 0, out=power_w)
        spent_w = power_w.sum(axis=1, keepdims=True)
        level_w = self.lowest_w + depth_w
        if np.count_nonzero(spent_w) < len(spent_w):
            level_w[spent_w == 0] = 0
            spent_w[spent_w == 0] = self.budget_w
        power_w *= self.budget_w / spent_w
        return Filling(power_w, level_w[:, 0])


def water_fill(floors_w: Floats, budget_w: float, max_power_w: Floats | None = None) -> Filling:
    """The allocation with the highest rate. max_power_w broadcasts against the floors."""
    if max_power_w is not None:
        return _fill_under_caps(floors_w, budget_w, max_power_w)
    basin = Basin.of(floors_w, budget_w)
    return basin.fill(basin.exact_depth_w())


@lru_cache(maxsize=16)
def _counts(channels: int) -> Floats:
    return np.arange(1.0, channels + 1)


def _fill_under_caps(floors_w: Floats, budget_w: float, max_power_w: Floats) -> Filling:
    """Fill to the last floor that the budget passes, then share the rest among channels with room.

    Full channels can push the level any distance above the lowest floor, so it is measured from
    that last floor instead.
    """
    usable = np.isfinite(floors_w) & (max_power_w > 0)
    caps_w = np.where(usable, np.minimum(max_power_w, budget_w), 0)
    floors_w = np.where(usable, floors_w, sys.float_info.max)
    base_w = _last_floor_passed(floors_w, budget_w, caps_w)
    poured_w = np.clip(base_w - floors_w, 0, caps_w)
    room_w = np.where(floors_w <= base_w, caps_w - poured_w, 0)

    # The rise is the greatest, over k, of (what is left - the k smallest rooms) / the other rooms.
    rooms_w = np.sort(room_w, axis=1)
    left_w = budget_w - poured_w.sum(axis=1, keepdims=True) - (rooms_w.cumsum(axis=1) - rooms_w)
    rise_w = (left_w / _counts(rooms_w.shape[1])[::-1]).max(axis=1, keepdims=True)
    rise_w = np.minimum(rise_w, rooms_w[:, -1:])
    power_w = np.where(room_w > 0, np.minimum(poured_w + rise_w, caps_w), poured_w)
    return Filling(power_w, np.where(power_w > 0, floors_w + power_w, 0).max(axis=1))


def _last_floor_passed(floors_w: Floats, budget_w: float, caps_w: Floats) -> Floats:
    """The highest floor, (batch, 1), that less than the budget fills to. Found by bisection."""
    batch, channels = floors_w.shape
    ladder_w = np.sort(floors_w, axis=1)
    rows, rungs = np.arange(batch), np.zeros(batch, np.intp)
    for bit in reversed(range((channels - 1).bit_length())):
        higher = np.minimum(rungs + (1 << bit), channels - 1)
        spent_w = np.clip(ladder_w[rows, higher, None] - floors_w, 0, caps_w).sum(axis=1)
        rungs = np.where(spent_w < budget_w, higher, rungs)
    return ladder_w[rows, rungs, None]
