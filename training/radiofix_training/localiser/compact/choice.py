"""Whether a compact form may stand in for the members as trained."""

import math
from collections.abc import Callable, Iterable

from radiofix_training.evaluation.metrics import Scores
from radiofix_training.localiser.compact.forms import Form

TOLERANCES = {"rmse_m": 0.01, "median_m": 0.05, "median_area_m2": 0.05}


def first_alike(
    forms: Iterable[Form], judge: Callable[[list[bytes]], Scores], as_trained: Scores
) -> tuple[list[bytes], dict[str, float]] | None:
    """The files of the first form that scores as the members did, and what the card says of it."""
    for form in forms:
        if alike(scores := judge(form.files), as_trained):
            before = {f"as_trained_{n}": getattr(as_trained, n) for n in (*TOLERANCES, "coverage")}
            return form.files, scores.as_dict() | before | {"int8_layers": form.int8_layers}
    return None


def alike(scores: Scores, as_trained: Scores) -> bool:
    """Neither worse nor better. Coverage may move by the standard error of a 95% share."""
    standard_error = math.sqrt(0.95 * 0.05 / scores.samples)
    return abs(scores.coverage - as_trained.coverage) <= standard_error and all(
        abs(getattr(scores, name) - getattr(as_trained, name)) <= share * getattr(as_trained, name)
        for name, share in TOLERANCES.items()
    )
