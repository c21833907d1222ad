"""Surveys and bundles in words, for `radiofix inspect`."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from radiofix.files.survey import look_like_degrees
from radiofix.files.survey_summary import WEAK_DB, Ground, SurveySummary

Lines = Iterator[tuple[str, str]]

_SHADES = "░▒▓█"
_MOST_LISTED = 16


def table(lines: Lines) -> str:
    rows = list(lines)
    width = max(len(name) for name, _ in rows) + 2
    return "\n".join(f"{name:{width}}{value}".rstrip() for name, value in rows)


def survey_lines(summary: SurveySummary) -> Lines:
    axes = ("antennas",) if len(summary.csi_shape) == 2 else ("rows", "columns")
    yield "samples", f"{summary.samples:,}"
    yield "dropped", f"{summary.all_zero_samples:,} all-zero samples, which training leaves out"
    yield "csi shape", f"{summary.csi_shape}: {', '.join(axes)}, subcarriers"
    if summary.power_db:
        low, median, high = summary.power_db
        yield "power", f"median {median:.1f} dB; 98% of samples from {low:.1f} to {high:.1f} dB"
    yield "dead antennas", _listed(summary.dead_antennas)
    yield "patchy antennas", _listed(summary.patchy_antennas, "zero in some samples")
    yield "weak antennas", _listed(summary.weak_antennas, f"{WEAK_DB:g} dB below the median")
    yield "dead subcarriers", _listed(summary.dead_subcarriers)
    runs = [f"{_plain(name)} ({count:,})" for name, count in (summary.runs or {}).items()]
    yield "runs", _listed(runs) if runs else "not labelled"
    yield (
        "line of sight",
        "not labelled" if summary.los_share is None else f"{summary.los_share:.1%}",
    )
    if summary.ground:
        yield from _ground_lines(summary.ground)
    else:
        yield "positions", "none"


def card_lines(card: Mapping[str, Any], prefix: str = "") -> Lines:
    for name, value in card.items():
        if isinstance(value, Mapping) and value:
            yield from card_lines(value, f"{prefix}{name}.")
        else:
            yield _plain(prefix + name), _plain(value)


def _ground_lines(ground: Ground) -> Lines:
    spacing = f", typically {ground.spacing_m:.3g} m apart" if ground.spacing_m else ""
    yield "positions", f"{ground.positions:,} distinct{spacing}"
    for axis, low_m, high_m in zip("xy", ground.low_m, ground.high_m, strict=True):
        yield f"{axis} extent", f"{low_m:.2f} to {high_m:.2f} m"
    if look_like_degrees(np.array([ground.low_m, ground.high_m])):
        yield "warning", "so small an extent looks like degrees; positions must be in metres"
    if ground.density_per_m2:
        density = float(f"{ground.density_per_m2:.2g}")
        yield "density", f"about {density:,g} samples per m² of surveyed ground"
    if ground.positions == 1:
        return
    most = max(map(max, ground.counts))
    cell = " × ".join(f"{side_m:.3g}" for side_m in ground.cell_m)
    yield "map", f"north is up; cells of {cell} m; {_SHADES[-1]} is up to {most:,} samples"
    for row in ground.counts:
        shades = (f"·{_SHADES}"[math.ceil(len(_SHADES) * count / most)] for count in row)
        yield "", "".join(2 * shade for shade in shades)


def _listed(items: Sequence[Any], note: str = "") -> str:
    if not items:
        return "none"
    rest = f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(map(_plain, items[:_MOST_LISTED])) + rest + (note and f" ({note})")


def _plain(value: Any) -> str:
    """On one line, with no control character for a terminal to obey."""
    if isinstance(value, float):
        return f"{value:.2f}" if abs(value) >= 100 else f"{value:.4g}"
    if isinstance(value, list | tuple):
        return _listed(value)
    if isinstance(value, str):
        return value if value.isprintable() else json.dumps(value)
    return "none" if value in (None, {}) else str(value)
