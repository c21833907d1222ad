"""Positions that are kept in a variable, in a file of their own, or on the command line."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from radiofix.arrays import Floats
from radiofix.errors import SurveyError
from radiofix_training.sources import csv_table
from radiofix_training.sources.containers.variable import Variable
from radiofix_training.sources.containers.variables import find_variable, list_variables
from radiofix_training.sources.csv_columns import Column, position_columns
from radiofix_training.sources.csv_table import Row, Table
from radiofix_training.sources.options import Options

POSITION_OPTIONS = {"positions", "positions_file", "position_unit", "at", "no_positions"}


def stated_positions(options: Options, samples: int) -> Floats | None:
    """(samples, 2) for --at and (samples, 0) for --no-positions, in metres."""
    if options.at:
        return np.tile(np.array(options.at) * options.metres(), (samples, 1))
    return np.empty((samples, 0)) if options.no_positions else None


def positions_in_file(path: Path, options: Options, default_unit: str = "m") -> Floats:
    """In metres, shaped as stored."""
    if path.suffix.lower() not in csv_table.SUFFIXES:
        return positions_in_variables(list_variables(path), path, options, default_unit)
    table = Table(path, options, lambda names: len(position_columns(names, options)))
    columns = position_columns(table.names, options)
    if not columns:
        raise SurveyError(f"{path.name} has no columns x and y; name them with --positions X,Y")
    pieces = [
        positions_in_rows(table, rows, columns, options, default_unit) for rows in table.batches()
    ]
    return np.concatenate([np.empty((0, 2)), *pieces])


def positions_in_rows(
    table: Table, rows: list[Row], columns: list[Column], options: Options, default_unit: str = "m"
) -> Floats:
    metres = [options.metres(column.unit or default_unit) for column in columns]
    positions_m: Floats = table.numbers(rows, [column.place for column in columns]) * metres
    return positions_m


def positions_in_variables(
    variables: Mapping[str, Variable], path: Path, options: Options, default_unit: str = "m"
) -> Floats:
    """In metres, shaped as stored. --positions names one variable, or one for x and one for y."""
    names = options.positions.split(",") if options.positions else [None]
    found = [find_variable(variables, "positions", name, path).whole() for name in names]
    if any(values.dtype.kind not in "iuf" or values.size != found[0].size for values in found):
        raise SurveyError(f"the positions in {path.name} are not real numbers, as many x as y")
    stored = found[0] if len(found) == 1 else np.column_stack([values.ravel() for values in found])
    return stored.astype(np.float64) * options.metres(default_unit)


def one_per_sample(stored_m: Floats, samples: int, samples_first: bool = True) -> Floats | None:
    """(samples, 2), or None if they do not fit. A square array follows the CSI's order of axes."""
    for positions_m in (stored_m, stored_m.T) if samples_first else (stored_m.T, stored_m):
        if positions_m.shape in ((samples, 2), (samples, 3)):
            return positions_m[:, :2]
    return None


def as_rows(stored_m: Floats) -> Floats:
    """(positions, 2), when the number of samples is not known."""
    for count in stored_m.shape[:2]:
        if (positions_m := one_per_sample(stored_m, count)) is not None:
            return positions_m
    raise SurveyError(f"the positions have shape {stored_m.shape}; expected (samples, 2 or 3)")
