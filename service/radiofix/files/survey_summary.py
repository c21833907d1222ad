"""What is in a survey, found in one pass of bounded memory."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from radiofix.arrays import Floats, Ints
from radiofix.files.survey import CsiFile, SurveyFile

WEAK_DB = 20.0  # Below the median antenna
MAP_CELLS = np.array([36, 18])  # The most along x and along y


class Ground(NamedTuple):
    """Where the samples with a signal were taken."""

    positions: int  # Distinct ones
    low_m: list[float]
    high_m: list[float]
    spacing_m: float | None  # The median distance from a position to the nearest other one
    density_per_m2: float | None  # Over the map's occupied cells; None along a straight track
    cell_m: list[float]
    counts: list[list[int]]  # Samples in each cell; the first row is the northernmost

    @classmethod
    def of(cls, positions_m: Floats) -> Self:
        places_m = np.unique(positions_m[:, 0] + 1j * positions_m[:, 1])
        low_m, high_m = positions_m.min(axis=0), positions_m.max(axis=0)
        size_m, spacing_m = high_m - low_m, _spacing_m(places_m)
        # Cells a few spacings wide are not left empty by chance.
        side_m = max((size_m / MAP_CELLS).max(), 4 * (spacing_m or 1))
        cells = np.maximum(np.rint(size_m / side_m), 1).astype(int)
        counts = np.histogramdd(positions_m - low_m, bins=cells)[0].astype(int)
        cell_m = size_m / cells
        area_m2 = float(cell_m.prod() * np.count_nonzero(counts))
        density = len(positions_m) / area_m2 if area_m2 else None
        extent_m = low_m.tolist(), high_m.tolist()
        return cls(
            len(places_m), *extent_m, spacing_m, density, cell_m.tolist(), counts.T[::-1].tolist()
        )


@dataclass(frozen=True)
class SurveySummary:
    """Antennas are numbered from 0, row by row. All-zero samples count only where named."""

    samples: int
    csi_shape: tuple[int, ...]
    all_zero_samples: int
    power_db: list[float] | None  # The 1st, 50th and 99th percentile of each sample's mean |h|²
    dead_antennas: list[int]  # Zero in every sample
    patchy_antennas: list[int]  # Zero in some
    weak_antennas: list[int]
    dead_subcarriers: list[int]
    ground: Ground | None
    runs: dict[str, int] | None
    los_share: float | None


def summarise(file: CsiFile) -> SurveySummary:
    antennas, subcarriers = math.prod(file.csi_shape[:-1]), file.csi_shape[-1]
    share, times_heard = np.zeros(antennas), np.zeros(antennas, int)
    tone_heard, powers = np.zeros(subcarriers, bool), []
    for csi in file.csi_chunks():
        magnitude = abs(csi).reshape(-1, antennas, subcarriers).astype(np.float64)
        per_antenna = np.vecdot(magnitude, magnitude) / subcarriers
        powers.append(power := per_antenna.mean(axis=1))
        share += (per_antenna[power > 0] / power[power > 0, None]).sum(axis=0)
        times_heard += np.count_nonzero(per_antenna, axis=0)
        tone_heard |= magnitude.any(axis=(0, 1))
    power = np.concatenate(powers)
    heard, alive = power > 0, times_heard > 0
    typical = np.median(share[alive]) if alive.any() else 0
    survey = file if isinstance(file, SurveyFile) and heard.any() else None
    levels_db = 10 * np.log10(power[heard])
    return SurveySummary(
        samples=file.samples,
        csi_shape=file.csi_shape,
        all_zero_samples=int((~heard).sum()),
        power_db=np.percentile(levels_db, [1, 50, 99]).tolist() if heard.any() else None,
        dead_antennas=_where(~alive),
        patchy_antennas=_where(alive & (times_heard < heard.sum())),
        weak_antennas=_where(alive & (share < typical * 10 ** (-WEAK_DB / 10))),
        dead_subcarriers=_where(~tone_heard),
        ground=Ground.of(survey.positions_m[heard]) if survey else None,
        runs=_tally(survey.run[heard]) if survey and survey.run is not None else None,
        los_share=float(survey.los[heard].mean()) if survey and survey.los is not None else None,
    )


def _spacing_m(places_m: NDArray[Any], probes: int = 64) -> float | None:
    """places_m: distinct positions, as x + iy."""
    if len(places_m) < 2:
        return None
    chosen = np.random.default_rng(0).choice(places_m, min(probes, len(places_m)), replace=False)
    return float(np.median([np.partition(abs(places_m - place), 1)[1] for place in chosen]))


def _where(flags: NDArray[Any]) -> list[int]:
    numbers: Ints = np.flatnonzero(flags)
    return list(map(int, numbers))


def _tally(labels: NDArray[Any]) -> dict[str, int]:
    names, counts = np.unique(labels, return_counts=True)
    return dict(zip(names.astype(str).tolist(), counts.tolist(), strict=True))
