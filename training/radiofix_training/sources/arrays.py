"""Reading a survey out of the variables of a NumPy, MATLAB or HDF5 file."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radiofix.arrays import Floats
from radiofix.errors import SurveyError
from radiofix.files.survey import Survey, row_chunks
from radiofix_training.sources import positions
from radiofix_training.sources.containers.variable import Variable
from radiofix_training.sources.containers.variables import find_variable, list_variables
from radiofix_training.sources.layout import AXES, FORMS, chosen_form, name_axes, to_csi
from radiofix_training.sources.options import Options, Reading

OPTIONS = {"axes", "amplitude_unit", "phase_unit", "run", "los", *positions.POSITION_OPTIONS}.union(
    *FORMS
)


def read(path: Path, options: Options) -> Reading:
    variables = list_variables(path)
    form = chosen_form(options) or ("csi",)
    parts = {part: find_variable(variables, part, getattr(options, part), path) for part in form}
    shape = _common_shape(parts, options)
    axes = name_axes(shape, options.axes)
    axis = axes.index("samples")
    samples = shape[axis]
    positions_m = positions.stated_positions(options, samples)
    if positions_m is None:
        positions_m = _fit_positions(
            _stored_positions(variables, path, options), shape, axis, options
        )
    run, los = (_label(variables, name, samples, path, options) for name in ("run", "los"))
    if los is not None and los.dtype.kind not in "biuf":
        raise SurveyError(f"los in {path.name} is {los.dtype}; expected true/false or 1/0")
    no_csi = np.empty((samples, 0), np.complex64)
    labels = Survey(no_csi, positions_m, run, None if los is None else los > 0)
    sample_bytes = 8 * math.prod(shape) // samples
    # Where each sample is spread over the file, every span is a pass over it: take longer ones.
    spans = list(row_chunks(samples, sample_bytes // 4 if axis else sample_bytes))

    def pieces() -> Iterator[Survey]:
        readers = [variable.slices(axis, spans) for variable in parts.values()]
        for span, *values in zip(spans, *readers, strict=True):
            csi, piece = to_csi(dict(zip(form, values, strict=True)), axes, options), labels[span]
            yield Survey(csi, piece.positions_m, piece.run, piece.los)

    return Reading(samples, pieces())


def _common_shape(parts: Mapping[str, Variable], options: Options) -> tuple[int, ...]:
    shape = next(iter(parts.values())).shape
    paired = "parts" in (options.axes or ())
    if paired and "csi" not in parts:
        raise SurveyError("--axes names parts, which goes only with --csi")
    for part, variable in parts.items():
        found = f"the variable for --{part} is {variable.dtype.name} of shape {variable.shape}"
        if variable.dtype.hasobject:
            raise SurveyError(
                f"the variable for --{part} is a cell, struct or object array of shape "
                f"{variable.shape}; stack its items into one array, in MATLAB with cat(3, H{{:}}) "
                "or cat(3, data.H), and save that"
            )
        if part == "csi" and not paired:
            if variable.dtype.kind != "c":
                raise SurveyError(
                    f"{found}, not complex. If one axis holds the real and imaginary parts, call "
                    "it parts in --axes; if they are two variables, give --real and --imag"
                )
        elif variable.dtype.kind not in "iuf":
            raise SurveyError(f"{found}; expected real numbers")
        if variable.shape != shape:
            raise SurveyError(f"{found}, but the other part has shape {shape}")
        if 0 in shape:
            raise SurveyError(f"{found}, which is empty")
    return shape


def _stored_positions(variables: Mapping[str, Variable], path: Path, options: Options) -> Floats:
    if options.positions_file:
        return positions.positions_in_file(options.positions_file, options)
    if path.suffix.lower() == ".npy":
        raise SurveyError(
            f"{path.name} holds only CSI; give --positions-file, --at X Y or --no-positions"
        )
    return positions.positions_in_variables(variables, path, options)


def _fit_positions(stored_m: Floats, shape: tuple[int, ...], axis: int, options: Options) -> Floats:
    positions_m = positions.one_per_sample(stored_m, shape[axis], samples_first=axis == 0)
    # Positions laid out in columns hint that the CSI's axes are reversed too.
    in_doubt = not options.axes and len(stored_m) != shape[0] and shape[0] in shape[1:]
    if positions_m is None or in_doubt:
        raise SurveyError(
            f"the CSI has shape {shape} and the positions {stored_m.shape}; each sample needs one "
            f"x and y. If the samples are not along axis {axis}, name the CSI's axes in order "
            f"with --axes, from {', '.join(AXES)}"
        )
    return positions_m


def _label(
    variables: Mapping[str, Variable], option: str, samples: int, path: Path, options: Options
) -> NDArray[Any] | None:
    name = getattr(options, option)
    if name is None and option not in map(str.lower, variables):
        return None
    label = find_variable(variables, option, name, path).whole().ravel()
    if len(label) != samples:
        raise SurveyError(f"{option} in {path.name} has {len(label)} values for {samples} samples")
    if label.dtype.kind in "SU":
        return np.strings.rstrip(label.astype(str))  # MATLAB pads the rows of a text matrix.
    return label
