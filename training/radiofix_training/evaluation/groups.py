"""The parts of a survey that are scored apart."""

from typing import NamedTuple

import numpy as np

from radiofix.arrays import Bools
from radiofix.files.survey import SurveyFile

MOST_RUNS = 100


class Group(NamedTuple):
    label: str
    rows: Bools  # (samples,)


def split(survey: SurveyFile, heard: Bools, trained_on: Bools) -> dict[str, list[Group]]:
    """The groups under each label that the survey has. Each holds a sample that was heard."""
    splits = {}
    if survey.los is not None:
        splits["los"] = [Group("LOS", survey.los), Group("NLOS", ~survey.los)]
    if survey.run is not None:
        runs, which, sizes = np.unique(survey.run, return_inverse=True, return_counts=True)
        if runs.dtype.kind == "S":
            runs = np.strings.decode(runs, errors="replace")
        largest = np.sort(np.argsort(-sizes, kind="stable")[:MOST_RUNS])
        splits["run"] = [Group(str(runs[index]), which == index) for index in largest]
        if len(runs) > MOST_RUNS:
            splits["run"].append(Group("(the smaller runs)", ~np.isin(which, largest)))
    if trained_on.any() and not trained_on.all():
        splits["trained_on"] = [Group("trained on", trained_on), Group("new", ~trained_on)]
    return {
        name: [group for group in groups if heard[group.rows].any()]
        for name, groups in splits.items()
    }
