"""The formats that can be imported: how each is known, and which options it takes."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import h5py

from radiofix.errors import SurveyError
from radiofix_training.sources import (
    arrays,
    csv_file,
    csv_table,
    deepmimo_v3,
    deepmimo_v4,
    dichasus,
    kuleuven,
)
from radiofix_training.sources.containers import variables
from radiofix_training.sources.options import Options, Reading, flag

_FOR_ANY_SOURCE = {"shape", "subcarriers", "skip_invalid", "run_per_file"}


class Format(NamedTuple):
    name: str
    read: Callable[[Path, Options], Reading]
    options: set[str]
    has_rays: bool = False
    unit_is_unknown: bool = False  # The format leaves the positions' unit to the file's writer.


_FOLDERS = {
    kuleuven.SAMPLES: Format("a KU Leuven folder", kuleuven.read, kuleuven.OPTIONS),
    deepmimo_v3.FILES: Format(
        "a DeepMIMO v3 folder", deepmimo_v3.read, deepmimo_v3.OPTIONS, has_rays=True
    ),
    deepmimo_v4.FILES: Format(
        "a DeepMIMO v4 folder", deepmimo_v4.read, deepmimo_v4.OPTIONS, has_rays=True
    ),
}
_FILES = {
    variables.SUFFIXES: Format(
        "a NumPy, MATLAB or HDF5 file", arrays.read, arrays.OPTIONS, unit_is_unknown=True
    ),
    csv_table.SUFFIXES: Format("a table", csv_file.read, csv_file.OPTIONS, unit_is_unknown=True),
    dichasus.SUFFIXES: Format("a DICHASUS file", dichasus.read, dichasus.OPTIONS),
}


def format_of(source: Path) -> Format:
    if not source.exists():
        raise SurveyError(f"{source} does not exist")
    if source.is_dir():
        for pattern, found in _FOLDERS.items():
            if any(source.glob(pattern)):
                return found
        known = "; ".join(f"{found.name} has {pattern}" for pattern, found in _FOLDERS.items())
        raise SurveyError(f"{source} is not a folder that can be imported: {known}")
    for suffixes, found in _FILES.items():
        if source.suffix.lower() in suffixes:
            return found
    if h5py.is_hdf5(source):
        return _FILES[variables.SUFFIXES]
    known = " ".join(suffix for suffixes in _FILES for suffix in suffixes)
    raise SurveyError(f"cannot tell the format of {source.name}; these are known: {known}")


def check_options(source: Path, found: Format, options: Options) -> None:
    given = options.given()
    if unused := sorted(given - found.options - _FOR_ANY_SOURCE):
        raise SurveyError(f"{flag(unused[0])} does not apply to {source.name}, {found.name}")
    for rivals in (
        {"at", "no_positions", "positions_file"},
        {"at", "no_positions", "positions"},
        {"run", "run_per_file"},
    ):
        if len(clash := sorted(given & rivals)) > 1:
            raise SurveyError(f"give {flag(clash[0])} or {flag(clash[1])}, not both")
