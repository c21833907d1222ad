"""Measuring what fixes claim, with room for the luck of the draw."""

import math

import numpy as np

STANDARD_ERRORS = 3.5


def margin(share, *sample_sizes):
    """How far a measured share may stray by chance, given each sample that had a hand in it."""
    return STANDARD_ERRORS * math.sqrt(share * (1 - share) * sum(1 / n for n in sample_sizes))


def errors_m(fixes, true_m):
    return np.hypot(*(fixes.position_m - true_m).T)


def covered(fixes, true_m):
    return fixes.region.holds(true_m - fixes.position_m)


def ok(fixes):
    return np.array(fixes.status) == "ok"


def silent(fixes, true_m):
    """The fixes that are `ok` and yet outside their region."""
    return ok(fixes) & ~covered(fixes, true_m)


def giving(fixes, reason):
    return np.array([reason in reasons for reasons in fixes.reasons])
