"""A table of numbers as people save it: any usual separator, decimal commas, rows of notes."""

import csv
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from radiofix.errors import SurveyError
from radiofix_training.sources.options import Options

SUFFIXES = (".csv", ".tsv", ".txt")
HEADER_WITHIN = 50  # Lines from the top
CELLS_PER_BATCH = 20_000  # One bad cell sends its whole batch the slow way.

_MARKS = {"point": ".", "comma": ","}
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,]\d{3})+")
_BETWEEN = "\x01"  # No table holds it, and it is not white space.
_FILLED = re.compile(rf"[^\s{_BETWEEN}]")
_MISSING = {"", "na", "n/a", "null", "none", "-", "#n/a", "#div/0!", "#value!", "#num!", "#ref!"}


@dataclass
class Row:
    """Making a string of each cell costs more than reading its number, so it waits until needed."""

    line: int
    text: str  # The cells, unquoted, joined by `_BETWEEN`

    @cached_property
    def cells(self) -> list[str]:
        return self.text.split(_BETWEEN)

    @property
    def width(self) -> int:
        return self.text.count(_BETWEEN) + 1


class Table:
    def __init__(self, path: Path, options: Options, score: Callable[[list[str]], int]) -> None:
        """The header is the line, cut at the separator, in which `score` knows most names."""
        self._path, self._options = path, options
        self._mark = _MARKS.get(options.decimal or "")
        candidates = [
            (separator, row)
            for separator in ",;\t|"
            for row in islice(self._rows(separator, strict=False), HEADER_WITHIN)
        ]
        if not candidates:
            raise SurveyError(f"{path.name} is empty")
        self._separator, self._header = max(
            candidates, key=lambda found: (score(found[1].cells), found[1].width)
        )
        self.names = [name.strip() for name in self._header.cells]

    def batches(self) -> Iterator[list[Row]]:
        """The rows below the header, without blank lines, comments or repeats of the header."""
        rows = (
            self._check_width(row)
            for row in self._rows(self._separator)
            if row.line > self._header.line and row.text != self._header.text
            if not row.text.lstrip().startswith("#") or row.width == len(self.names)
        )
        while batch := list(islice(rows, max(1, CELLS_PER_BATCH // len(self.names)))):
            yield batch

    def numbers(self, rows: list[Row], places: Sequence[int], kind: type = float) -> NDArray[Any]:
        """(rows, places), of kind float or complex. An empty cell is NaN under --skip-invalid."""
        # A spreadsheet leaves complex numbers as text, so they need not share the file's mark.
        stray = self._stray_mark(rows, places) if kind is float else None
        with suppress(ValueError):  # Cell by cell is slower, but it can say where the trouble is.
            texts = [_plain(row.text, kind, stray) for row in rows]
            values: NDArray[Any] = np.loadtxt(
                texts, kind, comments=None, delimiter=_BETWEEN, usecols=places, ndmin=2
            )
            if self._options.skip_invalid or not np.isnan(values).any():
                return values
        return np.array([[self._number(row, at, kind, stray) for at in places] for row in rows])

    def refuse(self, row: Row, place: int, problem: str) -> NoReturn:
        raise SurveyError(
            f"{self._path.name}, line {row.line}, column {self.names[place]}: "
            f"{row.cells[place][:40]!r} {problem}"
        )

    def _number(self, row: Row, place: int, kind: type, stray: str | None) -> Any:
        cell = row.cells[place].strip()
        if stray and stray in cell:
            problem = f"has {stray!r} but the decimal mark is {self._mark!r}"
            self.refuse(row, place, f"{problem}; use one mark, and no thousands separators")
        try:
            value = math.nan if cell.lower() in _MISSING else kind(_plain(cell, kind, stray))
        except ValueError:
            self.refuse(row, place, "is not a number")
        if np.isnan(value) and not self._options.skip_invalid:
            self.refuse(row, place, "is a missing value; --skip-invalid leaves such samples out")
        return value

    def _stray_mark(self, rows: list[Row], places: Sequence[int]) -> str:
        """Whichever of point and comma is not the decimal mark. The first marks met settle it."""
        cells = [] if self._mark else [row.cells[place] for row in rows for place in places]
        text = "".join(cells)
        if (mark := max(".,", key=text.count)) in text:
            marked = [cell.strip() for cell in cells if mark in cell]
            may_group = mark == "," or self._separator == ";"
            if may_group and all(map(_THOUSANDS.fullmatch, marked)):
                raise SurveyError(
                    f"in {self._path.name}, the {mark!r} in {marked[0][:40]!r} may mark decimals "
                    "or thousands; give --decimal point or comma, and use no thousands separators"
                )
            self._mark = mark
        return "." if self._mark == "," else ","

    def _check_width(self, row: Row) -> Row:
        width = len(self.names)
        if row.width != width and any(map(str.strip, self.names[row.width :] + row.cells[width:])):
            raise SurveyError(
                f"{self._path.name}, line {row.line}, has {row.width} cells but the header "
                f"on line {self._header.line} has {width}"
            )
        return row

    def _rows(self, separator: str, strict: bool = True) -> Iterator[Row]:
        encoding = self._options.encoding or "utf-8-sig"
        try:
            with self._path.open(encoding=encoding, newline="") as lines:
                numbered = enumerate(lines, 1)
                for number, line in numbered:
                    text = line.rstrip("\r\n").replace(separator, _BETWEEN)
                    if '"' in line:  # A quoted cell may hold separators, and go on for lines.
                        rest = chain([line], (following for _, following in numbered))
                        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True)
                        text = _BETWEEN.join(next(reader))
                    if _FILLED.search(text):
                        yield Row(number, text)
        except (UnicodeError, LookupError) as error:
            raise SurveyError(
                f"cannot read {self._path.name} as {encoding} text ({error}); "
                "give its --encoding, such as cp1252 or utf-16"
            ) from error
        except csv.Error as error:
            if strict:  # With the wrong separator, a wide table is one overlong cell.
                raise SurveyError(f"{self._path.name}, line {number}: {error}") from error


def _plain(text: str, kind: type, stray: str | None) -> str:
    """As Python spells numbers, but for a stray mark. MATLAB writes `1 + 2i`, or even `1+-2i`."""
    text = (text.replace(stray, "?") if stray else text).replace(",", ".").replace("−", "-")
    if kind is complex:
        text = re.sub(r"\s*([-+])\s*", r"\1", text) if " " in text else text
        return text.lower().replace("+-", "-").replace("i", "j")
    return text
