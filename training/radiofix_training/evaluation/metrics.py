"""How good a set of fixes is: its errors, and how well its uncertainty accounts for them."""

from dataclasses import asdict, dataclass, fields
from typing import NamedTuple, Self

import numpy as np

from radiofix.arrays import Bools, Floats
from radiofix.errors import InputError
from radiofix.localisation.fixes import Fixes, Reason

PERCENTILES = (50, 67, 80, 90, 95, 99)


@dataclass(frozen=True)
class Scores:
    """Shares are of `samples`, the fixes that have a position."""

    samples: int
    no_signal: int  # Counted here and left out of everything else
    rmse_m: float
    median_m: float
    p50_m: float
    p67_m: float
    p80_m: float
    p90_m: float
    p95_m: float
    p99_m: float
    auco_m: float
    coverage: float  # Inside their region
    ok_share: float
    coverage_ok: float | None  # Of the `ok` fixes alone; None if there are none
    silent_share: float  # `ok`, yet outside their region
    median_area_m2: float

    def as_dict(self) -> dict[str, float]:
        """Finite numbers only: `coverage_ok` is left out when no fix is `ok`."""
        return {name: value for name, value in asdict(self).items() if value is not None}


SCORE_NAMES = tuple(field.name for field in fields(Scores))
SHARE_NAMES = ("coverage", "ok_share", "coverage_ok", "silent_share")


class Curves(NamedTuple):
    """The RMSE that is left as fixes are removed, the worst first: Salihu et al., Fig. 3a."""

    removed_share: Floats  # (steps,), from 0 to just under 1
    confidence_rmse_m: Floats  # Worst by total variance
    oracle_rmse_m: Floats  # Worst by true error

    @property
    def auco_m(self) -> float:
        """Eq. (13) with its sign turned: as printed, it is never positive."""
        return max(0.0, float(np.mean(self.confidence_rmse_m - self.oracle_rmse_m)))


def confidence_curves(error_m: Floats, variance_m2: Floats, steps: int = 100) -> Curves:
    """error_m and variance_m2 (the sum over both axes) are (samples,)."""
    removed = np.arange(steps)
    kept = len(error_m) - len(error_m) * removed // steps

    def rmse_left_m(best_first_m2: Floats) -> Floats:
        rmse_m: Floats = np.sqrt(np.cumsum(best_first_m2)[kept - 1] / kept)
        return rmse_m

    # Fixes that tie share their squared error, so the order of the file counts for nothing.
    _, tie, counts = np.unique(variance_m2, return_inverse=True, return_counts=True)
    by_variance_m2 = np.repeat(np.bincount(tie, error_m**2) / counts, counts)
    return Curves(removed / steps, rmse_left_m(by_variance_m2), rmse_left_m(np.sort(error_m**2)))


def error_scores(error_m: Floats) -> dict[str, float]:
    """The scores that need no uncertainty, so that a baseline has them too."""
    quantiles_m = np.percentile(np.sort(error_m), PERCENTILES).tolist()  # Quicker once sorted
    ranked = {f"p{rank}_m": value for rank, value in zip(PERCENTILES, quantiles_m, strict=True)}
    return {"rmse_m": float(np.sqrt(np.mean(error_m**2))), "median_m": ranked["p50_m"], **ranked}


def errors_m(position_m: Floats, true_m: Floats) -> Floats:
    """(samples,): the distance between each pair."""
    distance_m: Floats = np.linalg.norm(position_m - true_m, axis=1)
    return distance_m


@dataclass(frozen=True)
class Outcomes:
    """What became of each fix; every array is (samples,). Index it to score a part."""

    heard: Bools
    ok: Bools
    covered: Bools
    error_m: Floats
    variance_m2: Floats
    area_m2: Floats

    @classmethod
    def of(cls, fixes: Fixes, true_m: Floats) -> Self:
        if np.shape(true_m) != fixes.position_m.shape:
            raise InputError(
                f"there are {len(fixes)} fixes but the true positions have shape {np.shape(true_m)}"
            )
        return cls(
            heard=fixes.flags & Reason.NO_SIGNAL.value == 0,
            ok=fixes.flags == 0,
            covered=fixes.region.holds(true_m - fixes.position_m),
            error_m=errors_m(fixes.position_m, true_m),
            variance_m2=fixes.total_variance_m2.sum(axis=1),
            area_m2=fixes.region.area_m2,
        )

    def __getitem__(self, rows: Bools) -> "Outcomes":
        return Outcomes(*(getattr(self, field.name)[rows] for field in fields(self)))

    def curves(self) -> Curves:
        return confidence_curves(self.error_m[self.heard], self.variance_m2[self.heard])

    def scores(self) -> Scores:
        if not self.heard.any():
            raise InputError("there is nothing to score: every sample is all zeros")
        heard = self[self.heard]
        return Scores(
            samples=len(heard.ok),
            no_signal=len(self.ok) - len(heard.ok),
            **error_scores(heard.error_m),
            auco_m=confidence_curves(heard.error_m, heard.variance_m2).auco_m,
            coverage=float(heard.covered.mean()),
            ok_share=float(heard.ok.mean()),
            coverage_ok=float(heard.covered[heard.ok].mean()) if heard.ok.any() else None,
            silent_share=float((heard.ok & ~heard.covered).mean()),
            median_area_m2=float(np.median(heard.area_m2)),
        )


def score(fixes: Fixes, true_m: Floats) -> Scores:
    """true_m: (samples, 2). Raises InputError if no fix has a position."""
    return Outcomes.of(fixes, true_m).scores()
