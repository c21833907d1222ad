import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from radiofix import allocate_power
from radiofix.errors import InputError
from tests.power.cases import EXAMPLE, constant_net

every_method = pytest.mark.parametrize("method", ["auto", "neural", "water_filling"])


def test_the_documented_request():
    (reply,) = allocate_power(**EXAMPLE).to_dicts()
    assert round(reply["water_level_w"], 3) == 9.683
    assert round(reply["rate_bit_per_s_hz"], 2) == 14.74
    assert (reply["method"], reply["fallback_reason"], reply["status"]) == ("neural", None, "ok")


@every_method
def test_units_and_scale_do_not_change_the_answer(method):
    amplitudes = np.array(EXAMPLE["amplitudes"])
    expected_w = allocate_power(**EXAMPLE, method=method).power_w
    for form in (
        {"power_gains": amplitudes**2, "noise_w": 1},
        {"gains_db": 20 * np.log10(amplitudes) - 150, "noise_w": 1e-15},
        {"power_gains": amplitudes**2 * 1e-15, "noise_w": [1e-15] * 5},
    ):
        assert_allclose(allocate_power(**form, budget_w=40, method=method).power_w, expected_w)


@every_method
def test_zero_gains_get_nothing_and_a_row_of_them_says_so(method):
    gains = [[1, 0.5, 0], [0, -0.0, 0], [2, 1e-320, 2]]
    result = allocate_power(power_gains=gains, noise_w=1, budget_w=1, method=method)
    assert_allclose(result.power_w, [[1, 0, 0], [0, 0, 0], [0.5, 0, 0.5]], atol=1e-12)
    assert result.status == ["ok", "all_gains_zero", "ok"]
    assert result.unspent_w.tolist() == [0, 1, 0]
    assert result.water_level_w[1] == result.rate_bit_per_s_hz[1] == 0
    assert result.fallback_reason[1] == ("all_gains_zero" if method == "auto" else None)


@pytest.mark.parametrize(
    ("output", "architecture"),
    [(0.3, "unrolled"), (5.0, "unrolled"), (0.1, "10s"), (0.0, "10s"), (-1.0, "10s")],
)
def test_auto_is_optimal_however_bad_the_net_and_neural_owns_up(output, architecture):
    gains = np.random.default_rng(0).exponential(size=(500, 5))
    gains[::7, 2] = 0
    request = {"power_gains": gains, "noise_w": 1, "budget_w": 40}
    net = constant_net(output, architecture)
    exact = allocate_power(**request, method="water_filling")
    auto = allocate_power(**request, net=net)
    assert_allclose(auto.power_w, exact.power_w, atol=1e-12)
    assert set(zip(auto.method, auto.fallback_reason, strict=True)) - {("neural", None)} == {
        ("water_filling", "optimality_check_failed")
    }
    neural = allocate_power(**request, method="neural", net=net)
    rates = np.log2(1 + gains * neural.power_w).sum(axis=1)
    assert_allclose(neural.power_w.sum(axis=1), 40)
    assert (neural.power_w[gains == 0] == 0).all()
    assert_allclose(neural.rate_loss_bit_per_s_hz, exact.rate_bit_per_s_hz - rates, atol=1e-12)
    assert neural.rate_loss_bit_per_s_hz.max() > 0.01


def test_neural_is_the_nets_level_clipped_and_rescaled():
    net = constant_net(0.125, "10s", channels=3)
    result = allocate_power(
        power_gains=[1, 1 / 5, 1 / 9], noise_w=1, budget_w=40, method="neural", net=net
    )
    assert_allclose(result.water_level_w, 8)
    assert_allclose(result.power_w, [[28, 12, 0]])


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"net": None}, "no_net_loaded"),
        ({"amplitudes": np.ones(3300)}, "channel_count_outside_net"),
        ({"max_power_w": 9}, "net_cannot_apply_caps"),
    ],
)
def test_where_no_net_fits_auto_says_why_and_neural_refuses(changes, reason):
    result = allocate_power(**EXAMPLE | changes, uncertainty={"amplitude_std": 0.1, "samples": 9})
    assert (result.method, result.fallback_reason) == (["water_filling"], [reason])
    assert result.uncertainty[0].neural is result.uncertainty[0].kl_divergence is None
    with pytest.raises(InputError, match=reason):
        allocate_power(**EXAMPLE | changes, method="neural")


@pytest.mark.parametrize("caps_w", [None, [[9, 9, 9], [1, 2, 3], [30, 1, 30]]])
def test_a_row_gets_the_same_answer_alone_as_in_a_batch(caps_w):
    gains, noise_w = np.random.default_rng(0).exponential(size=(2, 3, 3))
    shared = {"budget_w": 12, "uncertainty": {"amplitude_std": [0, 0.2, 0], "samples": 100}}
    batch = allocate_power(power_gains=gains, noise_w=noise_w, max_power_w=caps_w, **shared)
    for row, reply in enumerate(batch.to_dicts()):
        own = {"noise_w": noise_w[row], "max_power_w": caps_w and caps_w[row]}
        assert allocate_power(power_gains=gains[row], **own, **shared).to_dicts() == [reply]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"amplitudes": None}, "exactly one of"),
        ({"gains_db": [1]}, "exactly one of"),
        ({"amplitudes": None, "power_gains": [-3, -10, -20]}, "power_gains .* send gains_db"),
        ({"amplitudes": None, "gains_db": [4000]}, "gains_db must be finite and at most 1000"),
        ({"amplitudes": None, "gains_db": [-4000]}, "gains_db is too weak"),
        ({"amplitudes": [1e-200, 0]}, "amplitudes is too weak"),
        ({"amplitudes": []}, "at least one channel"),
        ({"amplitudes": [[]]}, "at least one channel"),
        ({"amplitudes": [[[1]]]}, "batch of such lists"),
        ({"amplitudes": [[1, 2], [3]]}, "rows of different lengths"),
        ({"amplitudes": [1, np.nan]}, "amplitudes must be finite"),
        ({"amplitudes": ["2"]}, "only real numbers"),
        ({"amplitudes": [1j]}, "magnitudes"),
        ({"amplitudes": np.ones(8193)}, "8,193 channels; the limit is 8,192"),
        ({"amplitudes": np.ones((100_001, 1))}, "rows; the limit"),
        ({"amplitudes": np.ones((513, 8192))}, "values; the limit"),
        ({"noise_w": [1, 1]}, r"noise_w has shape \(2,\).* 5 channels"),
        ({"noise_w": -90}, "noise_w must be positive.*not dB"),
        ({"noise_w": [1, 1, 0, 1, 1]}, "noise_w must be positive"),
        ({"budget_w": 0}, "budget_w must be positive"),
        ({"budget_w": np.inf}, "budget_w must be positive"),
        ({"budget_w": [40]}, "budget_w must be one number"),
        ({"max_power_w": -1}, "max_power_w must be zero or positive"),
        ({"method": "exact"}, "method must be"),
        ({"net": "mine"}, "PowerNet.load"),
        ({"uncertainty": {}}, "needs amplitude_std"),
        ({"uncertainty": {"amplitude_std": [0.1]}}, "uncertainty.amplitude_std has shape"),
        ({"uncertainty": {"amplitude_std": -1}}, "uncertainty.amplitude_std must be"),
        ({"uncertainty": {"amplitude_std": 1, "samples": 0}}, "uncertainty.samples"),
        ({"uncertainty": {"amplitude_std": 1, "samples": 2_000_001}}, "limit is 10,000,000"),
        ({"uncertainty": {"amplitude_std": 1, "seed": -1}}, "uncertainty.seed"),
        ({"uncertainty": {"amplitude_std": 1, "histogram_bins": 1001}}, "histogram_bins"),
        ({"uncertainty": {"amplitude_std": 1}, "amplitudes": np.ones((257, 1))}, "at most 256"),
    ],
)
def test_bad_input_gets_a_short_message(changes, message):
    with pytest.raises(InputError, match=message) as error:
        allocate_power(**EXAMPLE | changes)
    assert len(str(error.value)) < 200


legal = st.sampled_from([1e-100, 1e-50, 1e-15, 0.5, 1, 1e15, 1e50])
watts = legal | st.just(1e100)
anything = watts | st.sampled_from([0, 5e-324, 1e-320, 1e-300, 1e-160, 1000, 1e308])


@settings(derandomize=True, deadline=None, max_examples=600)
@given(
    field=st.sampled_from(["amplitudes", "power_gains", "gains_db"]),
    gains=st.lists(anything, min_size=3, max_size=3),
    noise_w=st.lists(watts, min_size=3, max_size=3),
    budget_w=watts,
    caps_w=st.none() | st.lists(watts | st.just(0), min_size=3, max_size=3),
    std=st.tuples(legal, st.just(0), legal | st.just(0)),
    method=st.sampled_from(["auto", "neural", "water_filling"]),
    net=st.sampled_from(["shipped", constant_net(1e-44, "10s", 3), constant_net(-1.0, "10s", 3)]),
)
def test_finite_numbers_give_finite_numbers_or_a_message(
    field, gains, noise_w, budget_w, caps_w, std, method, net
):
    with suppress(InputError):
        result = allocate_power(
            **{field: -np.array(gains) if field == "gains_db" else gains},
            noise_w=noise_w,
            budget_w=budget_w,
            max_power_w=caps_w,
            method=method,
            net=net,
            uncertainty={"amplitude_std": std, "samples": 30, "histogram_bins": 4},
        )
        json.dumps(result.to_dicts(), allow_nan=False)
        assert result.power_w.min() >= 0
        assert_allclose(result.power_w.sum() + result.unspent_w, budget_w, rtol=1e-9)
