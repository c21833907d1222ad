"""A bundle tried on a survey, which is streamed and so may be larger than memory."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from rich.progress import Progress

from radiofix import Fixes, Localiser
from radiofix.arrays import Bools, Floats, Ints
from radiofix.errors import InputError
from radiofix.files.survey import Survey, SurveyFile
from radiofix_training.evaluation.baseline import nearest_positions_m
from radiofix_training.evaluation.groups import Group, split
from radiofix_training.evaluation.metrics import Outcomes, error_scores, errors_m
from radiofix_training.evaluation.requirements import Requirement
from radiofix_training.evaluation.sweeps import SWEEPS

STATED_CONFIDENCES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
SUBSET_SAMPLES, SUBSET_BYTES = 2_000, 64 << 20


@dataclass(frozen=True)
class Baseline:
    reference: str  # In words
    error_m: Floats  # (samples,), NaN outside the subset


class Evaluation:
    """The fixes for a whole survey. The baseline and the sweeps use a random subset of it."""

    def __init__(
        self, localiser: Localiser, survey: SurveyFile, confidence: float, bars: Progress
    ) -> None:
        self.localiser, self.survey, self.confidence = localiser, survey, confidence
        self._bars = bars
        pieces = self._pieces(survey, "Locating")
        self.fixes = Fixes.join([localiser.locate(piece.csi, confidence) for piece in pieces])
        self.outcomes = Outcomes.of(self.fixes, survey.positions_m)
        self.scores = self.outcomes.scores()
        self.trained_on = self._trained_on()
        self.splits = split(survey, self.outcomes.heard, self.trained_on)
        self.baseline: Baseline | None = None

    @property
    def warnings(self) -> list[str]:
        warnings = []
        if seen := int(self.trained_on.sum()):
            warnings.append(
                f"{seen:,} of {self.survey.samples:,} samples are at positions that the model was "
                "trained on, so these scores flatter it"
            )
        if silent := self.scores.no_signal:
            warnings.append(
                f"the scores leave out {silent:,} of {self.survey.samples:,} samples as all zeros"
            )
        return warnings

    def compare_with_nearest_neighbour(self, train: SurveyFile | None) -> None:
        """Set `baseline`. Without the training survey, search the other positions of this one."""
        reference = train or self.survey
        pieces = self._pieces(reference, "Nearest neighbour")
        nearest_m = nearest_positions_m(self._subset, pieces, leave_position_out=train is None)
        error_m = np.full(self.survey.samples, np.nan)
        error_m[self.subset_rows] = errors_m(nearest_m, self._subset.positions_m)
        words = reference.path.name
        self.baseline = Baseline(words if train else f"{words}, leaving one position out", error_m)

    def baseline_scores(self, rows: Bools) -> dict[str, Any] | None:
        """The baseline's errors and the model's, on those of the rows that the baseline tried."""
        if self.baseline is None or not (tried := rows & np.isfinite(self.baseline.error_m)).any():
            return None
        return {
            "reference": self.baseline.reference,
            "samples": int(tried.sum()),
            "nearest_neighbour": error_scores(self.baseline.error_m[tried]),
            "model": error_scores(self.outcomes.error_m[tried]),
        }

    @cached_property
    def covered_at(self) -> dict[float, Bools]:
        """Which regions hold the truth, at each stated confidence that the bundle vouches for."""
        offset_m = self.survey.positions_m - self.fixes.position_m
        covered = {}
        for stated in STATED_CONFIDENCES:
            with suppress(InputError):
                growth = self.localiser.radius(stated) / self.localiser.radius(self.confidence)
                covered[stated] = self.fixes.region.holds(offset_m / growth)
        return covered

    @cached_property
    def sweeps(self) -> dict[str, dict[float, Outcomes]]:
        """The subset's outcomes, by sweep and amount."""
        steps = [(sweep, amount) for sweep in SWEEPS for amount in sweep.amounts]
        swept: dict[str, dict[float, Outcomes]] = {sweep.name: {} for sweep in SWEEPS}
        for sweep, amount in self._bars.track(steps, description="Sweeps"):
            outcomes = sweep.outcomes(amount, self.localiser, self._subset, self.confidence)
            swept[sweep.name][amount] = outcomes
        return swept

    @property
    def everything(self) -> Group:
        return Group("all", np.ones(self.survey.samples, bool))

    def summary(self, requirements: Sequence[Requirement] = ()) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "model": self.localiser.name,
            "version": self.localiser.version,
            "confidence": self.confidence,
            **self.scores.as_dict(),
            "trained_on": int(self.trained_on.sum()),
            "by": {
                name: {g.label: self.outcomes[g.rows].scores().as_dict() for g in groups}
                for name, groups in self.splits.items()
            },
            "baseline": self.baseline_scores(self.everything.rows),
            "requirements": [wanted.check(self.scores)._asdict() for wanted in requirements],
            "warnings": self.warnings,
        }

    @cached_property
    def subset_rows(self) -> Ints:
        room = SUBSET_BYTES // (8 * math.prod(self.survey.csi_shape))
        heard = np.random.default_rng(0).permutation(np.flatnonzero(self.outcomes.heard))
        return np.sort(heard[: max(1, min(SUBSET_SAMPLES, room))])

    @cached_property
    def _subset(self) -> Survey:
        chosen = np.isin(np.arange(self.survey.samples), self.subset_rows)
        pieces, start = [], 0
        for piece in self._pieces(self.survey, "Sampling"):
            pieces.append(piece[chosen[start : start + len(piece)]])
            start += len(piece)
        return Survey.join(pieces)

    def _pieces(self, survey: SurveyFile, task: str) -> Iterator[Survey]:
        """The survey in the model's shape, with a progress bar."""
        survey.check_shape(self.localiser.card.csi_shape, self.localiser.name)
        bar = self._bars.add_task(task, total=survey.samples)
        for piece in survey.chunks():
            yield Survey(piece.csi.reshape(-1, *self.localiser.card.csi_shape), piece.positions_m)
            self._bars.advance(bar, len(piece))

    def _trained_on(self) -> Bools:
        """All false if there are no more matches than colliding hashes would explain."""
        matches = self.localiser.was_trained_on(self.survey.positions_m)
        by_chance = self.survey.samples * self.localiser.card.samples / 2**32
        too_many = matches.sum() > by_chance + 4 * math.sqrt(by_chance)
        return matches if too_many else np.zeros_like(matches)
