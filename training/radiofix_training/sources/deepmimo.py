"""DeepMIMO scenario folders (Alkhateeb, 2019), whose rays become CSI as simulated ones do."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Protocol

import numpy as np

from radiofix.errors import SurveyError
from radiofix.files.survey import Survey
from radiofix_training.channel.rays import Radio, Rays, survey_from_rays
from radiofix_training.sources.options import Options, Reading

OPTIONS = {"station", "rows", "array", "facing_deg", "bandwidth_hz", "fft_size", "paths"}


class Scenario(Protocol):
    stations: list[int]  # Those whose rays are in the folder

    def rays(self, station: int) -> Iterator[Rays]: ...


def read(scenario: Scenario, folder: Path, options: Options) -> Reading:
    """Several stations' arrays are stacked, each as further rows."""
    stations = options.station or scenario.stations
    if (not options.station and len(stations) != 1) or not set(stations) <= set(scenario.stations):
        raise SurveyError(
            f"{folder.name} has rays for stations {scenario.stations}; choose with --station"
        )
    radio = Radio.with_defaults(
        options.array,
        facing_deg=options.facing_deg,
        bandwidth_hz=options.bandwidth_hz,
        fft_size=options.fft_size,
        subcarriers=options.subcarriers,
        paths=options.paths,
    )
    surveys = [survey_from_rays(scenario.rays(station), radio) for station in stations]
    return Reading(None, map(_stack, zip_longest(*surveys)))


def check_rows(rows: range, count: int) -> None:
    if not 1 <= rows.start < rows.stop <= count + 1:
        raise SurveyError(f"--rows is {rows.start}-{rows.stop - 1}; the scenario has 1-{count}")


def _stack(pieces: tuple[Survey, ...]) -> Survey:
    if not all(
        piece and np.array_equal(piece.positions_m, pieces[0].positions_m) for piece in pieces
    ):
        raise SurveyError("the stations' files do not list the same users")
    known = [piece.los for piece in pieces if piece.los is not None]
    los = np.any(known, axis=0) if len(known) == len(pieces) else None
    csi = np.concatenate([piece.csi for piece in pieces], axis=1)
    return Survey(csi, pieces[0].positions_m, los=los)
