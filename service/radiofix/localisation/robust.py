"""The robust estimator: nets and a fingerprint memory vote, and the fix is checked for trust."""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, PositiveFloat

from radiofix.arrays import Bools, Csi, Floats
from radiofix.files.session import Session
from radiofix.localisation.area import SurveyedArea
from radiofix.localisation.calibration import Calibration, RegionShape
from radiofix.localisation.estimate import Estimate
from radiofix.localisation.features import FeatureLayout
from radiofix.localisation.fixes import Reason
from radiofix.localisation.gate import Cues, Gate, softmax
from radiofix.localisation.memory import Memory
from radiofix.localisation.mixture import WEIGHT, Moments, pooled
from radiofix.localisation.modes import modes_compete
from radiofix.localisation.snapshots import Snapshots

MEMORY_FILE = "memory.npz"


class Evidence(NamedTuple):
    """What the nets and the memory make of a batch, before any of it is weighed."""

    nets: Moments
    components: Floats  # (batch, components, 6): the nets', with weights that sum to 1
    misfit: Floats  # (batch,), at the nets' position
    genuine: Floats  # (batch,): the nets' chance that the site, as surveyed, made the sample
    odd_level: Bools  # (batch,): whether the survey makes the level implausible
    places_m: Floats | None = None  # (batch, places, 2), if the memory was searched
    place_misfit: Floats | None = None
    cues: Cues | None = None


class Experts(NamedTuple):
    layout: FeatureLayout
    ensemble: Session
    memory: Memory
    unit_m2: float
    by_precision: bool

    def consult(self, snapshots: Snapshots, search: bool) -> Evidence:
        mixtures = self.ensemble(self.layout.features(snapshots))
        nets, (batch, members) = pooled(mixtures, self.by_precision), mixtures.shape[:2]
        components = mixtures.reshape(batch, -1, 6)
        total = components[..., WEIGHT].sum(axis=1)
        components[..., WEIGHT] /= total[:, None]
        vectors = self.memory.vectors(snapshots)
        misfit = self.memory.misfit(vectors, nets.mean_m)
        lowest_db, highest_db = self.layout.level_db
        odd_level = (snapshots.level_db < lowest_db) | (snapshots.level_db > highest_db)
        evidence = Evidence(nets, components, misfit, total / members, odd_level)
        if not search:
            return evidence
        places = self.memory.recall(vectors, snapshots)
        cues = Cues.of(nets, misfit, places, self.unit_m2)
        return evidence._replace(places_m=places.position_m, place_misfit=places.misfit, cues=cues)


class Verdict(NamedTuple):
    moments: Moments
    components: Floats
    misfit: Floats  # Of each voter's place, averaged by its probability


def weigh(evidence: Evidence, gate: Gate | None, unit_m2: float) -> Verdict:
    nets, components, misfit, *_, places_m, place_misfit, cues = evidence
    if gate is None or places_m is None or place_misfit is None or cues is None:
        return Verdict(nets, components, misfit)
    log_odds, votes = gate.log_odds(cues), gate.votes(nets, places_m, cues, unit_m2)
    moments, chance = gate.combine(nets, votes, log_odds), softmax(log_odds)
    votes[..., WEIGHT] = chance
    everyone = np.concatenate([components, votes[:, 1:]], axis=1)
    everyone[:, : components.shape[1], WEIGHT] *= chance[:, :1]
    misfits = np.column_stack([misfit, place_misfit, misfit])
    return Verdict(moments, everyone, np.vecdot(misfits, chance))


class Judge(BaseModel):
    """How evidence becomes an estimate. All of it is fitted on held-out samples."""

    unit_m2: PositiveFloat  # A cell of the surveyed area, which frees the cues of units
    gate: Gate | None  # None where searching the memory did not help
    shape: RegionShape
    worst_misfit: float
    least_genuine: float = 0.0
    far_m: float  # Modes closer than this are not rivals

    def estimate(self, evidence: Evidence, area: SurveyedArea) -> Estimate:
        moments, components, misfit = weigh(evidence, self.gate, self.unit_m2)
        strange = (misfit > self.worst_misfit) | (evidence.genuine < self.least_genuine)
        flags = (
            Reason.UNLIKE_SURVEY.value * (strange | evidence.odd_level)
            + Reason.LEVEL_OUTSIDE_SURVEY.value * evidence.odd_level
            + Reason.OUTSIDE_SURVEYED_AREA.value * ~area.holds(moments.mean_m + area.origin_m)
            + Reason.COMPETING_MODES.value * modes_compete(components, self.far_m)
        )
        region_m2 = self.shape.covariance_m2(moments, misfit, self.unit_m2)
        return Estimate(moments, region_m2, flags, components)


class RobustMethod(BaseModel):
    name: Literal["robust"] = "robust"
    scale_m: PositiveFloat  # The unit of length that the nets were trained in
    layout: FeatureLayout
    judge: Judge
    calibration: Calibration
    by_precision: bool = False  # See `pooled`. A bundle answers as it did when it was calibrated.


class RobustEstimator:
    def __init__(
        self, method: RobustMethod, ensemble: Session, memory: Memory, area: SurveyedArea
    ) -> None:
        unit_m2 = method.judge.unit_m2
        self._experts = Experts(method.layout, ensemble, memory, unit_m2, method.by_precision)
        self._judge, self._area = method.judge, area
        self.radius = method.calibration.radius

    def __call__(self, csi: Csi) -> Estimate:
        layout = self._experts.layout
        snapshots = layout.corrected(Snapshots.of(csi, layout.taps))
        evidence = self._experts.consult(snapshots, search=self._judge.gate is not None)
        return self._judge.estimate(evidence, self._area)
