import math

import numpy as np
import pytest

from radiofix.errors import InputError
from radiofix.localisation.fixes import Reason
from radiofix_training.evaluation.metrics import confidence_curves, score
from tests.positioning.fixes import make_fixes


def test_a_case_worked_by_hand():
    # Unit variance: the 95% region is a circle of radius 2.448 m.
    flags = [0, 0, Reason.UNLIKE_SURVEY, Reason.UNLIKE_SURVEY, Reason.NO_SIGNAL]
    true_m = np.array([[1.0, 0], [0, 3], [3, 4], [0, 1], [99, 99]])
    scores = score(make_fixes(np.zeros((5, 2)), flags=flags), true_m)
    assert (scores.samples, scores.no_signal, scores.rmse_m, scores.median_m) == (4, 1, 3, 2)
    assert (scores.coverage, scores.ok_share) == (0.5, 0.5)
    assert (scores.coverage_ok, scores.silent_share) == (0.5, 0.25)
    assert scores.median_area_m2 == pytest.approx(math.pi * 2.448**2, 1e-3)


def test_gaussian_errors_have_rayleigh_percentiles_and_the_stated_coverage():
    true_m = np.random.default_rng(0).normal(size=(20_000, 2))
    scores = score(make_fixes(np.zeros_like(true_m)), true_m).as_dict()
    assert scores["coverage"] == pytest.approx(0.95, abs=3 * math.sqrt(0.95 * 0.05 / 20_000))
    for rank in (50, 67, 80, 90, 95, 99):
        rayleigh_m = math.sqrt(-2 * math.log(1 - rank / 100))
        assert scores[f"p{rank}_m"] == pytest.approx(rayleigh_m, rel=0.02)


def test_auco_is_confidence_minus_oracle_and_zero_for_a_perfect_ranking():
    error_m = np.array([3.0, 4.0])
    assert confidence_curves(error_m, error_m).auco_m == 0
    backwards = confidence_curves(error_m, 1 / error_m, steps=2)
    assert backwards.oracle_rmse_m == pytest.approx([12.5**0.5, 3])
    assert backwards.confidence_rmse_m == pytest.approx([12.5**0.5, 4])
    assert backwards.auco_m == pytest.approx(0.5)


def test_equal_variances_gain_nothing_from_the_order_of_the_file():
    curves = confidence_curves(np.arange(10.0), np.ones(10))
    assert curves.confidence_rmse_m == pytest.approx(curves.confidence_rmse_m[0])


def test_with_no_ok_fix_every_number_given_is_finite():
    scores = score(make_fixes([0, 0], flags=Reason.UNLIKE_SURVEY), np.ones((1, 2))).as_dict()
    assert "coverage_ok" not in scores
    assert np.isfinite(list(scores.values())).all()


def test_silence_alone_cannot_be_scored():
    with pytest.raises(InputError, match="all zeros"):
        score(make_fixes([0, 0], flags=Reason.NO_SIGNAL), np.ones((1, 2)))
