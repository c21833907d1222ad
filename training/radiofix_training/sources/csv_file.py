"""Reading a survey out of a CSV file with one sample to a row."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from radiofix.arrays import Bools, Floats
from radiofix.errors import SurveyError
from radiofix.files.survey import Survey
from radiofix_training.sources import arrays, positions
from radiofix_training.sources.csv_columns import (
    Column,
    arrange,
    csi_columns,
    find_column,
    position_columns,
)
from radiofix_training.sources.csv_table import Row, Table
from radiofix_training.sources.layout import FORMS, chosen_form, name_axes, to_csi
from radiofix_training.sources.options import Options, Reading

OPTIONS = arrays.OPTIONS | {"decimal", "encoding"}

_LOS = dict.fromkeys(("1", "true", "yes", "y", "los"), True) | dict.fromkeys(
    ("0", "-1", "false", "no", "n", "nlos"), False
)


def read(path: Path, options: Options) -> Reading:
    return Reading(None, _pieces(path, options))


def _pieces(path: Path, options: Options) -> Iterator[Survey]:
    table = Table(path, options, lambda names: sum(map(len, csi_columns(names, options).values())))
    parts = _parts(table, path, options)
    if "amplitude" in parts:
        options = replace(
            options,
            amplitude_unit=options.amplitude_unit or _stated_unit(parts["amplitude"]),
            phase_unit=options.phase_unit or _stated_unit(parts["phase"]),
        )
    places = arrange(parts, table.names)
    shape = next(iter(places.values())).shape
    axes = name_axes((1, *shape), options.axes)
    if axes[0] != "samples" or ("parts" in axes and "csi" not in parts):
        raise SurveyError("for a table, --axes starts with samples; parts goes only with --csi")
    kind = complex if "csi" in parts and "parts" not in axes else float
    run, los = (_label_place(table, name, path, options) for name in ("run", "los"))
    positions_of = _Positions(table, path, options)
    for rows in table.batches():
        values = {
            part: table.numbers(rows, at.ravel().tolist(), kind).reshape(-1, *shape)
            for part, at in places.items()
        }
        if kind is complex and values["csi"].any() and not values["csi"].imag.any():
            raise SurveyError(
                f"the CSI columns of {path.name} hold real numbers, not complex ones like 1+2j; "
                "if one number in their names tells real from imaginary, call it parts in --axes"
            )
        yield Survey(
            to_csi(values, axes, options),
            positions_of(rows),
            None if run is None else np.array([row.cells[run].strip() for row in rows]),
            None if los is None else _los(table, rows, los),
        )
    positions_of.check_all_used()


class _Positions:
    """Each batch's positions, from the table's columns or from where the options say."""

    def __init__(self, table: Table, path: Path, options: Options) -> None:
        self._table, self._path, self._options = table, path, options
        self._columns = position_columns(table.names, options)
        self._listed_m: Floats | None = None
        self._used = 0
        if options.positions_file:
            self._listed_m = positions.as_rows(
                positions.positions_in_file(options.positions_file, options)
            )
        elif not (self._columns or options.at or options.no_positions):
            raise SurveyError(
                f"{path.name} has no one column for x and one for y; name them with "
                "--positions X,Y, or give --positions-file, --at X Y or --no-positions"
            )

    def __call__(self, rows: list[Row]) -> Floats:
        start, self._used = self._used, self._used + len(rows)
        if self._listed_m is not None:
            if self._used > len(self._listed_m):
                self.check_all_used()
            return self._listed_m[start : self._used]
        stated_m = positions.stated_positions(self._options, len(rows))
        if stated_m is not None:
            return stated_m
        return positions.positions_in_rows(self._table, rows, self._columns, self._options)

    def check_all_used(self) -> None:
        if self._listed_m is not None and len(self._listed_m) != self._used:
            raise SurveyError(
                f"--positions-file has {len(self._listed_m)} positions, but {self._path.name} has "
                f"{'more' if self._used > len(self._listed_m) else self._used} samples"
            )


def _parts(table: Table, path: Path, options: Options) -> dict[str, list[Column]]:
    found = csi_columns(table.names, options)
    complete = [form for form in FORMS if found.keys() >= set(form)]
    form = chosen_form(options) or max(complete, key=lambda f: len(found[f[0]]), default=None)
    if form is None or form not in complete:
        raise SurveyError(
            f"{path.name} needs a header and a row for each sample, with CSI in numbered columns: "
            "real_0 and imag_0, amplitude_0 and phase_0, or csi_0, and so on. It has "
            f"{', '.join(repr(name[:20]) for name in table.names[:6])}"
            f"{' and more' if table.names[6:] else ''}. If they have other words, give those with "
            "--real and --imag, --amplitude and --phase, or --csi"
        )
    return {part: found[part] for part in form}


def _stated_unit(columns: list[Column]) -> str | None:
    units = {column.unit for column in columns} - {None}
    if len(units) > 1:
        raise SurveyError(f"the CSI columns mix units: {' and '.join(sorted(map(str, units)))}")
    return units.pop() if units else None


def _label_place(table: Table, option: str, path: Path, options: Options) -> int | None:
    name = getattr(options, option)
    place = find_column(table.names, name or option)
    if name and place is None:
        raise SurveyError(f"{path.name} has no one column called {name!r}, for --{option}")
    return place


def _los(table: Table, rows: list[Row], place: int) -> Bools:
    words = [re.sub(r"[.,]0+(e\+0+)?$", "", row.cells[place].strip().lower()) for row in rows]
    flags = [_LOS.get(word) for word in words]
    if None in flags:
        table.refuse(rows[flags.index(None)], place, "is not 1 or 0, true or false, LOS or NLOS")
    return np.array(flags)
