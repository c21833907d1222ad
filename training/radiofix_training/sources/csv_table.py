"""A table of numbers as people save it: any usual separator, decimal commas, rows of notes."""

import csv
import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from radiofix.errors import SurveyError
from radiofix_training.sources.options import Options

SUFFIXES = (".csv", ".tsv", ".txt")
HEADER_WITHIN = 50  # Lines from the top
CELLS_PER_BATCH = 20_000  # Few enough for their strings to stay in the processor's cache

_MARKS = {"point": ".", "comma": ","}
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,]\d{3})+")
_MISSING = {"", "na", "n/a", "null", "none", "-", "#n/a", "#div/0!", "#value!", "#num!", "#ref!"}


class Row(NamedTuple):
    line: int
    cells: list[str]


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
            candidates, key=lambda found: (score(found[1].cells), len(found[1].cells))
        )
        self.names = [name.strip() for name in self._header.cells]

    def batches(self) -> Iterator[list[Row]]:
        """The rows below the header, without blank lines, comments or repeats of the header."""
        rows = (
            self._check_width(row)
            for row in self._rows(self._separator)
            if row.line > self._header.line and row.cells != self._header.cells
            if not row.cells[0].startswith("#") or len(row.cells) == len(self.names)
        )
        while batch := list(islice(rows, max(1, CELLS_PER_BATCH // len(self.names)))):
            yield batch

    def numbers(self, rows: list[Row], places: Sequence[int], kind: type = float) -> NDArray[Any]:
        """(rows, places), of kind float or complex. An empty cell is NaN under --skip-invalid."""
        pick = itemgetter(*places, places[0])  # With one place, it would not return a tuple.
        cells = list(chain.from_iterable(pick(row.cells)[:-1] for row in rows))
        # A spreadsheet leaves complex numbers as text, so they need not share the file's mark.
        stray = self._stray_mark(cells) if kind is float else None
        try:
            if stray != ",":  # Otherwise they are spelt as in Python, which refuses a comma.
                text = "\0".join(cells)
                if stray and stray in text:
                    raise ValueError(stray)
                cells = _plain(text, kind).split("\0")
            values: NDArray[Any] = np.fromiter(map(kind, cells), kind, len(cells))
            if self._options.skip_invalid or not np.isnan(values).any():
                return values.reshape(len(rows), len(places))
        except ValueError:
            pass  # Cell by cell is slower, but it can say where the trouble is.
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
            value = math.nan if cell.lower() in _MISSING else kind(_plain(cell, kind))
        except ValueError:
            self.refuse(row, place, "is not a number")
        if np.isnan(value) and not self._options.skip_invalid:
            self.refuse(row, place, "is a missing value; --skip-invalid leaves such samples out")
        return value

    def _stray_mark(self, cells: list[str]) -> str:
        """Whichever of point and comma is not the decimal mark. The first marks met settle it."""
        text = "" if self._mark else "".join(cells)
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
        if any(self.names[len(row.cells) :]) or any(cell.strip() for cell in row.cells[width:]):
            raise SurveyError(
                f"{self._path.name}, line {row.line}, has {len(row.cells)} cells but the header "
                f"on line {self._header.line} has {width}"
            )
        return row

    def _rows(self, separator: str, strict: bool = True) -> Iterator[Row]:
        encoding = self._options.encoding or "utf-8-sig"
        try:
            with self._path.open(encoding=encoding, newline="") as lines:
                reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
                for cells in reader:
                    if any(cell.strip() for cell in cells):
                        yield Row(reader.line_num, cells)
        except (UnicodeError, LookupError) as error:
            raise SurveyError(
                f"cannot read {self._path.name} as {encoding} text ({error}); "
                "give its --encoding, such as cp1252 or utf-16"
            ) from error
        except csv.Error as error:
            if strict:  # With the wrong separator, a wide table is one overlong cell.
                raise SurveyError(f"{self._path.name}, line {reader.line_num}: {error}") from error


def _plain(text: str, kind: type) -> str:
    """As Python spells numbers. MATLAB writes `1 + 2i`, and may write `1+-2i`."""
    text = text.replace(",", ".").replace("−", "-")
    if kind is complex:
        text = re.sub(r"\s*([-+])\s*", r"\1", text) if " " in text else text
        return text.lower().replace("+-", "-").replace("i", "j")
    return text
