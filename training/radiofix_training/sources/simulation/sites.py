"""What is traced: a scene, its base stations and the grid of its users."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from radiofix.arrays import Bools, Floats
from radiofix.errors import InputError

Span = tuple[float, float]

MOST_USERS = 10_000_000


class Block(NamedTuple):
    """A box with faces along the axes, or a single sheet if it is flat along one of them."""

    material: str  # As ITU-R P.2040 names it
    x_m: Span
    y_m: Span
    z_m: Span
    thickness_m: float = 0.2  # Of each face

    def holds(self, points_m: Floats) -> Bools:
        """(points,): which of the (points, 3) lie in the block or within a centimetre of it."""
        low_m, high_m = np.transpose([self.x_m, self.y_m, self.z_m])
        inside: Bools = ((points_m > low_m - 0.01) & (points_m < high_m + 0.01)).all(axis=1)
        return inside


class Station(NamedTuple):
    position_m: tuple[float, float, float]
    facing_deg: float = 90.0  # The array's broadside, clockwise from north


@dataclass(frozen=True)
class Site:
    scene: tuple[Block, ...] | Path  # A path is a Mitsuba XML file with Sionna's radio materials.
    stations: tuple[Station, ...]
    x_m: Span
    y_m: Span
    spacing_m: float = 1.0
    user_height_m: float = 1.5
    frequency_hz: float = 3.5e9
    bounces: int = 3
    rays: int = 100_000  # Launched from the station, to find the surfaces that paths may meet
    through_walls: bool = True
    diffraction: bool = False

    def __post_init__(self) -> None:
        if not all(0 < value < math.inf for value in (self.spacing_m, self.frequency_hz)):
            raise InputError("the spacing and the frequency must be finite and above zero")
        if not all(-math.inf < low <= high < math.inf for low, high in (self.x_m, self.y_m)):
            raise InputError(f"the area must run from low to high; got x {self.x_m}, y {self.y_m}")
        stations_m = np.array([station.position_m for station in self.stations], float)
        if not np.isfinite([*stations_m.flat, self.user_height_m]).all():
            raise InputError("the station's position and the users' height must be finite")
        if self._blocked(stations_m).any():
            raise InputError("the station is inside a building, a wall or the ground; move it")

    def grid_m(self) -> Floats:
        """(users, 2): rows of rising x, from south to north, without those inside a block."""
        spans = (self.x_m, self.y_m)
        counts = [((high - low) / self.spacing_m + 1e-9) // 1 + 1 for low, high in spans]
        if not math.prod(counts) <= MOST_USERS:
            raise InputError(
                f"a spacing of {self.spacing_m:g} m gives more than {MOST_USERS:,} users; "
                "widen it or choose a smaller area"
            )
        x_m, y_m = (
            low + self.spacing_m * np.arange(count)
            for (low, _), count in zip(spans, counts, strict=True)
        )
        grid_m = np.stack(np.meshgrid(x_m, y_m), axis=-1).reshape(-1, 2).round(9)
        free_m: Floats = grid_m[~self._blocked(self.at_user_height(grid_m))]
        if not len(free_m):
            raise InputError("there is no user outside the buildings, the walls and the ground")
        return free_m

    @property
    def blocks(self) -> tuple[Block, ...]:
        """None are known for a scene that comes from a file."""
        return () if isinstance(self.scene, Path) else self.scene

    def at_user_height(self, positions_m: Floats) -> Floats:
        return np.column_stack([positions_m, np.full(len(positions_m), self.user_height_m)])

    def _blocked(self, points_m: Floats) -> Bools:
        blocked = np.zeros(len(points_m), bool)
        for block in self.blocks:
            blocked |= block.holds(points_m)
        return blocked
