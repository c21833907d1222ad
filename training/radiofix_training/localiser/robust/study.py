"""The steps that training and adapting share: nets on folds, trials, and the finished method."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from radiofix.arrays import Bools, Floats, Ints
from radiofix.files.bundle import pack_arrays
from radiofix.localisation.area import SurveyedArea
from radiofix.localisation.ensemble import open_ensemble
from radiofix.localisation.features import FeatureLayout
from radiofix.localisation.memory import Fingerprints, Memory
from radiofix.localisation.robust import MEMORY_FILE, Experts, RobustMethod
from radiofix_training.evaluation.metrics import score
from radiofix_training.localiser.frame import Frame
from radiofix_training.localiser.robust.conformal import calibrate, widest
from radiofix_training.localiser.robust.fingerprints import choose_fingerprints, store_fingerprints
from radiofix_training.localiser.robust.folds import Fold
from radiofix_training.localiser.robust.judging import fit_judge, relax_judge
from radiofix_training.localiser.robust.member import RobustJob, export_member
from radiofix_training.localiser.robust.observations import Observations
from radiofix_training.localiser.robust.trials import (
    Condition,
    Trials,
    try_as_is,
    try_every_receiver,
)
from radiofix_training.localiser.splits import count_places
from radiofix_training.localiser.workers import Workers

BY_PRECISION = True  # The members must be pooled alike in the trials and in the bundle.


class Conclusion(NamedTuple):
    method: RobustMethod
    scores: dict[str, float]
    files: dict[str, bytes]


@dataclass(frozen=True)
class Study:
    seen: Observations
    layout: FeatureLayout
    subcarriers: int
    frame: Frame
    area: SurveyedArea
    balance: Floats
    workers: Workers
    rng: np.random.Generator

    def train(self, jobs: Sequence[RobustJob]) -> list[bytes]:
        """One ONNX file for each job."""
        weights = self.workers.train(jobs, "Training net")
        sample = self.seen.snapshots.take(self.rng.choice(self.seen.samples, 256))
        examples = self.layout.features(sample)
        exporting = self.workers.progress.track(weights, description="Exporting")
        return [export_member(member, self.frame, examples) for member in exporting]

    def try_out(self, folds: Sequence[Fold], nets: Sequence[bytes]) -> Trials:
        """nets: those of the first fold, then those of the second, and so on."""
        remaining, trials = iter(nets), []
        for fold in self.workers.progress.track(folds, description="Calibrating"):
            ensemble = open_ensemble(list(islice(remaining, fold.nets)))
            for forgotten, tried in fold.parts:
                memory = Memory(self._fingerprints(forgotten), self.layout.delay_sharpness)
                experts = Experts(self.layout, ensemble, memory, self.area.cell_m**2, BY_PRECISION)
                unseen = self.seen.take(tried)
                trials.append(
                    try_as_is(experts, unseen, Condition.OTHER_RUN)
                    if fold.across_runs
                    else try_every_receiver(experts, unseen, self.subcarriers, self.rng)
                )
        return Trials.join(trials)

    def conclude(self, trials: Trials, earlier: RobustMethod | None = None) -> Conclusion:
        """earlier: the method being adapted. A few new samples could not fit a better judge."""
        surveyed = trials.take(trials.condition == Condition.AS_SURVEYED)
        places = count_places(surveyed.true_m)
        if earlier:
            judge = relax_judge(earlier.judge, trials)
        else:
            judge = fit_judge(trials, self.seen.position_m, places, self.area.cell_m**2, self.rng)
        calibration = calibrate(trials, judge.estimate(trials.evidence, self.area), places)
        if earlier:
            calibration = widest(earlier.calibration, calibration)
        estimate = judge.estimate(surveyed.evidence, self.area)
        fixes = estimate.fixes(np.zeros(2), calibration.radius(0.95), 0.95)
        everything = self._fingerprints(forgotten=np.zeros(self.seen.samples, bool))
        method = RobustMethod(
            scale_m=float(self.frame.extent_m[0]),
            layout=self.layout,
            judge=judge,
            calibration=calibration,
            by_precision=BY_PRECISION,
        )
        return Conclusion(
            method,
            score(fixes, surveyed.true_m).as_dict(),
            {MEMORY_FILE: pack_arrays(**everything._asdict())},
        )

    @cached_property
    def _remembered(self) -> Ints:
        return choose_fingerprints(self.seen, self.rng)

    def _fingerprints(self, forgotten: Bools) -> Fingerprints:
        rows = self._remembered[~forgotten[self._remembered]]
        return store_fingerprints(self.seen.take(rows), self.balance)
