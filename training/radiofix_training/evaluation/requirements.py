"""Acceptance limits, such as `p90_m<0.5`."""

import operator
import re
from typing import NamedTuple, Self

from radiofix.errors import InputError
from radiofix_training.evaluation.metrics import SCORE_NAMES, SHARE_NAMES, Scores

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_FORM = re.compile(r"\s*(\w+)\s*([<>]=?)\s*((?:\d+\.?\d*|\.\d+)(?:e-?\d\d?)?)\s*(%?)\s*")


class Requirement(NamedTuple):
    name: str
    comparison: str
    limit: float

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := _FORM.fullmatch(text.lower())):
            raise InputError(
                f"cannot read the requirement {text!r}; write one score, one of < <= > >= and a "
                "number, in quotes, such as 'p90_m<0.5', and repeat --require for another"
            )
        name, comparison, number, percent = match.groups()
        if name not in SCORE_NAMES:
            raise InputError(f"there is no score {name!r}; choose from {', '.join(SCORE_NAMES)}")
        limit = float(number) / 100 if percent else float(number)
        if percent and name not in SHARE_NAMES:
            raise InputError(f"{name} is not a share, so its limit takes no %")
        if name in SHARE_NAMES and limit > 1:
            raise InputError(f"{name} is a share from 0 to 1; write {number}% for a percentage")
        return cls(name, comparison, limit)

    def __str__(self) -> str:
        return f"{self.name} {self.comparison} {self.limit:g}"

    def check(self, scores: Scores) -> "Check":
        value = scores.as_dict().get(self.name)
        met = value is not None and _COMPARISONS[self.comparison](value, self.limit)
        return Check(str(self), value, met)


class Check(NamedTuple):
    requirement: str
    value: float | None  # None where the score is undefined, which fails
    met: bool
