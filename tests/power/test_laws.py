import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import trapezoid
from scipy.stats import norm

from radiofix import allocate_power
from tests.power.cases import EXAMPLE, diagnose


def test_the_documented_figures():
    laws = diagnose(samples=1).analytic
    assert round(laws.exact.probability_off, 4) == 0.0913
    assert round(laws.exact.std_w, 2) == 2.27
    assert round(laws.fixed_level.probability_off, 4) == 0.1168


def test_the_cut_off_as_printed_would_turn_a_working_channel_off():
    result = allocate_power(**EXAMPLE)
    assert norm.cdf(np.sqrt(result.water_level_w[0]), 0.5, 0.15) == pytest.approx(1)
    assert result.power_w[0, 0] > 5


def test_the_fixed_level_law_is_equation_2_with_both_branches():
    level_w = allocate_power(**EXAMPLE).water_level_w[0]
    curve = diagnose([0.6, 0, 0, 0, 0], samples=1, bins=1).analytic.fixed_level.curve
    ratio = 1 / (level_w - curve.power_w)
    branches = norm.pdf(np.sqrt(ratio), 0.5, 0.6) + norm.pdf(-np.sqrt(ratio), 0.5, 0.6)
    assert_allclose(curve.pdf_per_w, ratio**1.5 / 2 * branches)


@pytest.mark.parametrize(
    ("std", "changes"),
    [
        ([0.15, 0, 0, 0, 0], {}),
        ([0, 0, 0.8, 0, 0], {"budget_w": 1, "noise_w": [1, 2, 1, 0.5, 3]}),
        ([0.3, 0, 0, 0, 0], {"max_power_w": [7, 9, 9, 20, 9]}),
        ([0.3, 0, 0, 0, 0], {"max_power_w": 9}),
        ([0.3, 0, 0, 0, 0], {"max_power_w": [0, 20, 20, 20, 20]}),
        ([0.5, 0], {"amplitudes": [0, 1]}),
        ([0.5], {"amplitudes": [1]}),
    ],
)
def test_the_exact_law_matches_monte_carlo(std, changes):
    result = diagnose(std, samples=100_000, bins=1000, net=None, **changes)
    law, drawn, channel = result.analytic.exact, result.water_filling, result.analytic.channel
    assert law.probability_off == pytest.approx(drawn.probability_off[channel], abs=0.005)
    assert law.mean_w == pytest.approx(drawn.mean_w[channel], rel=0.01)
    assert law.std_w == pytest.approx(drawn.std_w[channel], rel=0.01, abs=1e-9)
    curve, histogram = law.curve, drawn.histogram
    assert (np.diff(curve.power_w) > 0).all()
    inside = slice(1, -1)  # The histogram smears the masses at the two ends.
    cdf = np.interp(curve.power_w, histogram.edges_w[channel], histogram.cdf[channel])
    assert_allclose(curve.cdf[inside], cdf[inside], atol=0.01)
    area = trapezoid(curve.pdf_per_w, curve.power_w)
    assert area == pytest.approx(np.diff(curve.cdf).sum(), abs=0.02)


def test_a_fixed_level_far_above_the_budget_has_a_finite_spread():
    laws = diagnose([1, 0], samples=1, amplitudes=[0, 1e-150]).analytic
    assert laws.fixed_level.mean_w == pytest.approx(1e300, rel=0.02)
    assert np.isfinite(laws.fixed_level.std_w)
