"""From a source's own axes and parts to complex CSI with a survey's axes."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radiofix.arrays import Csi, Floats
from radiofix.errors import SurveyError
from radiofix_training.sources.options import Options

FORMS = (("csi",), ("real", "imag"), ("amplitude", "phase"))  # The ways to hold complex numbers
AXES = ("samples", "antennas", "rows", "columns", "subcarriers", "parts")
SURVEY_AXES = {
    2: ("samples", "antennas"),
    3: ("samples", "antennas", "subcarriers"),
    4: ("samples", "rows", "columns", "subcarriers"),
}


def chosen_form(options: Options) -> tuple[str, ...] | None:
    """The one of `FORMS` that the options name, if they name any."""
    named = options.given() & {part for form in FORMS for part in form}
    form = next((form for form in FORMS if set(form) == named), None)
    if named and not form:
        raise SurveyError("give --csi, or --real with --imag, or --amplitude with --phase")
    return form


def name_axes(shape: tuple[int, ...], given: Sequence[str] | None) -> tuple[str, ...]:
    """A name for each axis: those given, checked against the shape, or else a survey's."""
    axes = tuple(given or SURVEY_AXES.get(len(shape), ()))
    if axes[len(shape) :] == ("subcarriers",):  # MATLAB drops a last axis of length 1.
        axes = axes[:-1]
    if unknown := [axis for axis in axes if axis not in AXES]:
        raise SurveyError(f"--axes has {unknown[0]!r}; choose from {', '.join(AXES)}")
    if not len(shape) == len(axes) == len(set(axes)) or "samples" not in axes:
        raise SurveyError(
            f"the CSI has shape {shape}; --axes must name each of its {len(shape)} axes once, "
            f"samples among them, from {', '.join(AXES)}"
        )
    if len({"rows", "columns"} & set(axes)) not in ((0,) if "antennas" in axes else (0, 2)):
        raise SurveyError("--axes takes either antennas, or both rows and columns")
    if "parts" in axes and shape[axes.index("parts")] != 2:
        raise SurveyError(
            f"the CSI has shape {shape}, so the axis that --axes calls parts is not 2 long"
        )
    return axes


def to_csi(parts: Mapping[str, NDArray[Any]], axes: Sequence[str], options: Options) -> Csi:
    """Join the parts, keyed as in `FORMS`, and put the named axes in a survey's order."""
    order = [axes.index(axis) for axis in AXES if axis in axes]
    parts = {name: values.transpose(order) for name, values in parts.items()}
    if "parts" in axes:
        parts = {"real": parts["csi"][..., 0], "imag": parts["csi"][..., 1]}
    csi = np.empty(next(iter(parts.values())).shape, np.complex64)
    with np.errstate(over="ignore", invalid="ignore"):  # What is not finite is reported later.
        if "csi" in parts:
            csi[:] = parts["csi"]
        elif "real" in parts:
            csi.real, csi.imag = parts["real"], parts["imag"]
        else:
            amplitude = _linear(parts["amplitude"].astype(np.float64), options.amplitude_unit)
            phase_rad = _radians(parts["phase"].astype(np.float64), options.phase_unit)
            csi[:] = amplitude * np.exp(1j * phase_rad)
    if "antennas" not in axes and "rows" not in axes:
        csi = csi[:, None]
    return csi if "subcarriers" in axes else csi[..., None]


def _linear(amplitude: Floats, unit: str | None) -> Floats:
    if unit == "db":
        return 10 ** (amplitude / 20)
    if unit is None:
        raise SurveyError(
            f"the amplitudes, from {np.fmin.reduce(amplitude, None):.3g} to "
            f"{np.fmax.reduce(amplitude, None):.3g}, may be in dB or linear; "
            "give --amplitude-unit db or --amplitude-unit linear"
        )
    if (amplitude < 0).any():
        raise SurveyError("some amplitudes are negative; if they are dB, give --amplitude-unit db")
    return amplitude


def _radians(phase: Floats, unit: str | None) -> Floats:
    if unit is None and (largest := np.fmax.reduce(abs(phase), None)) > 2 * math.pi + 0.02:
        raise SurveyError(
            f"the phases reach {largest:.4g}, so they are degrees or unwrapped radians; "
            "give --phase-unit deg or --phase-unit rad"
        )
    return np.radians(phase) if unit == "deg" else phase
