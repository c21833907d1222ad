"""Fixes: what a localiser answers, as arrays and in the form that the API sends."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np

from radiofix.arrays import Floats, Ints
from radiofix.localisation.region import Region

Status = Literal["ok", "unreliable", "no_signal"]


class Reason(IntFlag):
    """Why not to act on a fix. The API spells these in lower case."""

    NO_SIGNAL = 1
    UNLIKE_SURVEY = 2
    OUTSIDE_SURVEYED_AREA = 4
    COMPETING_MODES = 8
    REGION_TOO_LARGE = 16
    LEVEL_OUTSIDE_SURVEY = 32
    STATIONS_DISAGREE = 256
    COASTING = 512
    TRACK_UNCONFIRMED = 1024


@cache
def verdict(flags: int) -> tuple[Status, tuple[str, ...]]:
    """The status and the names of the reasons that a sum of `Reason` flags stands for."""
    if flags & Reason.NO_SIGNAL:
        return "no_signal", ()
    names = tuple(str(reason.name).lower() for reason in Reason(flags))
    return "unreliable" if names else "ok", names


class Mode(NamedTuple):
    """One of the separate places where the transmitter may be."""

    weight: float
    position_m: tuple[float, float]
    variance_m2: tuple[float, float]


@dataclass(frozen=True)
class Fixes:
    """One fix per sample. Rows with status `no_signal` hold NaN, and None in `to_dicts`."""

    position_m: Floats  # (batch, 2)
    data_variance_m2: Floats  # (batch, 2)
    model_variance_m2: Floats  # (batch, 2)
    region: Region
    flags: Ints  # (batch,), each a sum of `Reason` flags; 0 is `ok`
    modes: list[list[Mode]] | None = None  # On request; the heaviest first

    def __len__(self) -> int:
        return len(self.flags)

    def __getitem__(self, rows: slice) -> "Fixes":
        confidence, major_m, minor_m, orientation_deg = self.region
        return Fixes(
            self.position_m[rows],
            self.data_variance_m2[rows],
            self.model_variance_m2[rows],
            Region(confidence, major_m[rows], minor_m[rows], orientation_deg[rows]),
            self.flags[rows],
            None if self.modes is None else self.modes[rows],
        )

    @classmethod
    def join(cls, parts: Sequence["Fixes"]) -> "Fixes":
        """Batches located with the same options, as one."""
        if len(parts) == 1:
            return parts[0]
        arrays = (
            (p.position_m, p.data_variance_m2, p.model_variance_m2, p.flags, *p.region[1:])
            for p in parts
        )
        position_m, data_m2, model_m2, flags, *axes = map(np.concatenate, zip(*arrays, strict=True))
        modes = [listed for part in parts for listed in part.modes or ()] or None
        region = Region(parts[0].region.confidence, *axes)
        return cls(position_m, data_m2, model_m2, region, flags, modes)

    @property
    def total_variance_m2(self) -> Floats:
        """Salihu et al., eq. (11)."""
        return self.data_variance_m2 + self.model_variance_m2

    @property
    def status(self) -> list[Status]:
        return [verdict(flags)[0] for flags in self.flags.tolist()]

    @property
    def reasons(self) -> list[list[str]]:
        return [list(verdict(flags)[1]) for flags in self.flags.tolist()]

    def to_dicts(self) -> list[dict[str, Any]]:
        """The `fixes` of a `POST /localise` reply."""
        variances = (self.data_variance_m2, self.model_variance_m2, self.total_variance_m2)
        columns = (self.flags, self.position_m, *variances, *self.region[1:])
        fixes: list[dict[str, Any]] = []
        for flags, position, data, model, total, major, minor, orientation in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            status, reasons = verdict(flags)
            fix = {
                "status": status,
                "reasons": list(reasons),
                "position_m": position,
                "variance_m2": {"data": data, "model": model, "total": total},
                "region": {
                    "confidence": self.region.confidence,
                    "semi_major_m": major,
                    "semi_minor_m": minor,
                    "orientation_deg": orientation,
                },
            }
            if status == "no_signal":
                fix.update(position_m=None, variance_m2=None, region=None)
            fixes.append(fix)
        for fix, modes in zip(fixes, self.modes or (), strict=False):
            fix["modes"] = [mode._asdict() for mode in modes] or None
        return fixes
