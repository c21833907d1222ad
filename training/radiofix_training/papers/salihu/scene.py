"""A scene's users, split for training and testing, with one square left unsurveyed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from radiofix.arrays import Bools, Floats
from radiofix.errors import SurveyError
from radiofix.files.survey import Survey, has_signal, read_survey
from radiofix_training.localiser.splits import deal_folds

OUT_OF_SET_SHARE = 0.05
MOST_TESTED = 10_000
_FOLDS = 5  # One is for testing.


@dataclass(frozen=True)
class Scene:
    name: str
    training: Survey
    test: Survey
    los: Bools  # Of the test users, as is `out_of_set`
    out_of_set: Bools

    @classmethod
    def read(cls, name: str, path: Path, users: int | None, seed: int) -> Self:
        """users: train on at most this many, drawn at random. The test users stay the same."""
        survey = read_survey(path)
        survey = survey[has_signal(survey.csi)]
        if survey.los is None or survey.los.all() or not survey.los.any():
            raise SurveyError(
                f"{path.name} needs users both in and out of line of sight, marked by `los`"
            )
        rng = np.random.default_rng(seed)
        out_of_set = unsurveyed_square(survey.positions_m, survey.los)
        for_testing = deal_folds(survey.positions_m, _FOLDS, rng) == 0
        test = rng.permutation(np.flatnonzero(for_testing))[:MOST_TESTED]
        training = rng.permutation(np.flatnonzero(~for_testing & ~out_of_set))[:users]
        scene = cls(name, survey[training], survey[test], survey.los[test], out_of_set[test])
        if not all(rows.any() for rows in scene.groups.values()):
            raise SurveyError(
                f"{path.name} has only {len(survey)} users with a signal: "
                "too few to test on LOS, NLOS and out-of-set users"
            )
        return scene

    @property
    def groups(self) -> dict[str, Bools]:
        """Each test user is in one."""
        in_set = ~self.out_of_set
        return {"LOS": in_set & self.los, "NLOS": in_set & ~self.los, "out-of-set": ~in_set}


def unsurveyed_square(positions_m: Floats, los: Bools) -> Bools:
    """The users of Fig. 4's out-of-set region, whose place the paper does not give.

    It lies as far as it can from shadow and from the site's edge, so that neither explains it.
    """
    to_shadow_m, _ = KDTree(positions_m[~los]).query(positions_m, p=np.inf)
    to_edges_m = np.hstack([positions_m - positions_m.min(0), positions_m.max(0) - positions_m])
    centre_m = positions_m[np.minimum(to_shadow_m, to_edges_m.min(axis=1)).argmax()]
    distance_m = np.abs(positions_m - centre_m).max(axis=1)
    inside: Bools = distance_m <= np.quantile(distance_m, OUT_OF_SET_SHARE)
    return inside
