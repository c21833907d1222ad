"""What a user can say about a source, and what every reader returns."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple

from radiofix.files.survey import Survey

METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001, "km": 1000.0, "ft": 0.3048}


@dataclass(frozen=True)
class Options:
    """The options of `radiofix import`, by the same names. None means that it was not given."""

    # Variables, or columns of a table
    csi: str | None = None
    real: str | None = None
    imag: str | None = None
    amplitude: str | None = None
    phase: str | None = None
    positions: str | None = None
    run: str | None = None
    los: str | None = None
    # Positions from elsewhere
    positions_file: Path | None = None
    at: tuple[float, float] | None = None
    no_positions: bool | None = None
    # Order and units
    axes: tuple[str, ...] | None = None
    position_unit: str | None = None
    amplitude_unit: str | None = None
    phase_unit: str | None = None
    # Text
    decimal: str | None = None
    encoding: str | None = None
    # Rays
    station: tuple[int, ...] | None = None
    rows: range | None = None
    user_set: int | None = None
    array: tuple[int, ...] | None = None
    facing_deg: float | None = None
    bandwidth_hz: float | None = None
    fft_size: int | None = None
    paths: int | None = None
    # Any source
    shape: tuple[int, ...] | None = None
    subcarriers: range | None = None
    skip_invalid: bool | None = None
    run_per_file: bool | None = None

    def given(self) -> set[str]:
        return {field.name for field in fields(self) if getattr(self, field.name) is not None}

    def metres(self, default_unit: str = "m") -> float:
        """How many metres one of the source's units of position is."""
        return METRES_PER_UNIT[self.position_unit or default_unit]


class Reading(NamedTuple):
    samples: int | None  # None if only reading it all would tell
    pieces: Iterator[Survey]


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")
