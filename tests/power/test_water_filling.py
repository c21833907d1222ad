import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from radiofix import allocate_power
from radiofix.power.water_filling import Basin, water_fill
from tests.power.cases import rational_water_fill

exact_methods = pytest.mark.parametrize("method", ["auto", "water_filling"])
watts = (
    st.integers(1, 6).map(float) | st.floats(0.01, 100) | st.floats(-30, 30).map(lambda e: 10**e)
)


def on_floors(floors_w, budget_w, **options):
    gains = np.ones(len(floors_w))
    return allocate_power(power_gains=gains, noise_w=floors_w, budget_w=budget_w, **options)


@exact_methods
@pytest.mark.parametrize(
    ("floors_w", "budget_w", "expected_w", "level_w"),
    [([1, 4, 6, 3], 10, [5, 2, 0, 3], 6), ([5, 4, 3, 6], 5, [2 / 3, 5 / 3, 8 / 3, 0], 17 / 3)],
)
def test_known_allocations(method, floors_w, budget_w, expected_w, level_w):
    result = on_floors(floors_w, budget_w, method=method)
    assert_allclose(result.power_w[0], expected_w, rtol=1e-14)
    assert_allclose(result.water_level_w, level_w)


@exact_methods
@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(watts, min_size=1, max_size=12), watts)
def test_it_agrees_with_rational_arithmetic(method, floors_w, budget_w):
    power_w = on_floors(floors_w, budget_w, method=method).power_w[0]
    assert_allclose(power_w, rational_water_fill(floors_w, budget_w), rtol=0, atol=1e-12 * budget_w)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.tuples(watts, watts | st.just(0.0)), min_size=1, max_size=12), watts)
def test_under_caps_it_agrees_with_rational_arithmetic(channels, budget_w):
    floors_w, caps_w = zip(*channels, strict=True)
    result = on_floors(floors_w, budget_w, max_power_w=caps_w)
    expected_w = rational_water_fill(floors_w, budget_w, caps_w)
    assert_allclose(result.power_w[0], expected_w, rtol=0, atol=1e-12 * budget_w)
    assert (result.power_w[0] <= caps_w).all()
    assert_allclose(result.power_w.sum() + result.unspent_w, budget_w, rtol=1e-12)


@pytest.mark.parametrize("cap_w", [None, 1.2])
def test_a_general_optimiser_finds_the_same_powers_and_rate(cap_w):
    gains = np.random.default_rng(0).exponential(size=8)
    best = minimize(
        lambda power_w: -np.log2(1 + gains * power_w).sum(),
        np.full(8, 0.75),
        bounds=[(0, cap_w)] * 8,
        constraints={"type": "eq", "fun": lambda power_w: power_w.sum() - 6},
        tol=1e-13,
    )
    result = allocate_power(power_gains=gains, noise_w=1, budget_w=6, max_power_w=cap_w)
    assert_allclose(result.power_w[0], best.x, atol=1e-5)
    assert_allclose(result.rate_bit_per_s_hz, -best.fun)


@pytest.mark.parametrize("cap_w", [None, 0.7])
@pytest.mark.parametrize("others_w", [1.0, 1.1, 1.9999999999, 1e18])
def test_the_most_channels_spend_the_budget_and_ties_share_equally(others_w, cap_w):
    power_w = on_floors([1.0] + [others_w] * 8191, 1, max_power_w=cap_w).power_w[0]
    assert_allclose(power_w.sum(), 1, rtol=1e-12)
    assert len(set(power_w[1:])) == 1


def test_caps_below_the_budget_leave_power_unspent():
    result = allocate_power(power_gains=[1, 0.5, 0], noise_w=1, budget_w=10, max_power_w=[2, 3, 9])
    assert result.power_w.tolist() == [[2, 3, 0]]
    assert (result.unspent_w, result.water_level_w) == (5, 5)


def test_a_level_one_percent_high_overspends_by_more_than_one_percent():
    floors_w = 1 / np.random.default_rng(0).exponential(size=(1000, 5))
    level_w = water_fill(floors_w, 40).level_w[:, None]
    assert (np.maximum(1.01 * level_w - floors_w, 0).sum(axis=1) > 1.01 * 40).all()


@pytest.mark.parametrize(("guess_w", "optimal"), [(2, False), (3.5, True), (4.9, True), (9, False)])
def test_the_check_rejects_too_few_channels_and_too_many(guess_w, optimal):
    basin = Basin.of(np.array([[1.0, 4, 6, 3]]), 7)
    assert basin.refine(np.array([[guess_w]]))[1] == optimal
