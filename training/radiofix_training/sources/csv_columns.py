"""What the names in a table's header mean."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from radiofix.arrays import Ints
from radiofix.errors import SurveyError
from radiofix_training.sources.options import METRES_PER_UNIT, Options

_PART_WORDS = {
    "real": {"real", "re"},
    "imag": {"imag", "im", "imaginary"},
    "amplitude": {"amplitude", "amp", "magnitude", "mag", "abs"},
    "phase": {"phase", "angle", "arg"},
    "csi": {"csi", "h"},  # Last, since `csi_real_0` is a real part
}
_AXIS_WORDS = ({"x", "east", "easting"}, {"y", "north", "northing"})
_POSITION_WORDS = {"pos", "position", "positions", "coord", "loc", "location", *METRES_PER_UNIT}
_UNIT_WORDS = {
    "amplitude": {"db": "db", "dbm": "db", "linear": "linear", "lin": "linear"},
    "phase": {"deg": "deg", "degrees": "deg", "°": "deg", "rad": "rad", "radians": "rad"},
    "position": {unit: unit for unit in METRES_PER_UNIT},
}


class Column(NamedTuple):
    place: int
    unit: str | None  # If its name states one
    numbers: tuple[int, ...] = ()  # Those in its name


def csi_columns(names: Sequence[str], options: Options) -> dict[str, list[Column]]:
    """The columns of each part. Their names have a word for the part and one or more numbers."""
    named = {part: set(_words(word)) for part in _PART_WORDS if (word := getattr(options, part))}
    found: dict[str, list[Column]] = {}
    for place, name in enumerate(names):
        if not name.strip(" #%")[:1].isalpha():
            continue
        words = set(_words(name))
        if named:
            parts = [part for part, wanted in named.items() if wanted <= words]
        else:
            parts = [part for part, known in _PART_WORDS.items() if known & words]
        index = tuple(map(int, re.findall(r"(?<=[_\s(\[,])-\d+|\d+", name)))
        if parts and index:
            found.setdefault(parts[0], []).append(Column(place, _unit(name, parts[0]), index))
    return found


def position_columns(names: Sequence[str], options: Options) -> list[Column]:
    """The columns of x and y, or none."""
    if options.positions:
        places = [find_column(names, name) for name in options.positions.split(",")]
    else:
        words = [set(_words(name)) - _POSITION_WORDS for name in names]
        matches = [[i for i, w in enumerate(words) if w and w <= axis] for axis in _AXIS_WORDS]
        places = [found[0] if len(found) == 1 else None for found in matches]
    columns = [Column(at, _unit(names[at], "position")) for at in places if at is not None]
    return columns if len(columns) == len(places) == 2 else []


def find_column(names: Sequence[str], wanted: str) -> int | None:
    places = [at for at, name in enumerate(names) if name.strip().lower() == wanted.strip().lower()]
    return places[0] if len(places) == 1 else None


def arrange(parts: dict[str, list[Column]], names: Sequence[str]) -> dict[str, Ints]:
    """Each part's places, as an array with an axis for each number in the names."""
    indices = sorted({column.numbers for columns in parts.values() for column in columns})
    for part, columns in parts.items():
        seen: dict[tuple[int, ...], int] = {}
        for column in columns:
            if (other := seen.setdefault(column.numbers, column.place)) != column.place:
                raise SurveyError(f"columns {names[other]} and {names[column.place]} clash")
        if missing := [index for index in indices if index not in seen]:
            raise SurveyError(
                f"there is no {part} column numbered {'_'.join(map(str, missing[0]))}"
            )
    shape = [len(set(numbers)) for numbers in zip(*indices, strict=False)]
    if len(set(map(len, indices))) > 1 or math.prod(shape) != len(indices):
        raise SurveyError("the numbers in the CSI columns' names do not make a full grid")
    return {
        part: np.reshape([c.place for c in sorted(columns, key=lambda c: c.numbers)], shape)
        for part, columns in parts.items()
    }


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|°", name.lower())


def _unit(name: str, quantity: str) -> str | None:
    units = _UNIT_WORDS.get(quantity, {})
    return next((units[word] for word in _words(name) if word in units), None)
