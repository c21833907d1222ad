import numpy as np
import pytest
from numpy.testing import assert_allclose

from radiofix import allocate_power
from tests.power.cases import EXAMPLE, constant_net, diagnose


def test_the_documented_figures():
    result = diagnose(samples=400_000)
    for spread in result.water_filling, result.neural:
        assert_allclose(spread.probability_off, [0.0913, 0, 0, 0, 0], atol=0.0015)
        assert_allclose(spread.std_w, [2.27] + [0.568] * 4, rtol=0.006)
    assert result.kl_divergence.max() < 1e-4


@pytest.mark.parametrize("method", ["water_filling", "neural"])
def test_the_statistics_are_those_of_allocating_on_each_draw(method):
    net, amplitudes = constant_net(0.11, "10s"), np.array(EXAMPLE["amplitudes"])
    drawn = np.abs(amplitudes + 0.3 * np.random.default_rng(7).standard_normal((10_001, 5)))
    each = allocate_power(**EXAMPLE | {"amplitudes": drawn}, method=method, net=net)
    spread = getattr(diagnose(0.3, samples=10_001, seed=7, bins=12, net=net), method)

    assert_allclose(spread.mean_w, each.power_w.mean(axis=0))
    assert_allclose(spread.std_w, each.power_w.std(axis=0))
    assert_allclose(spread.probability_off, (each.power_w == 0).mean(axis=0))
    for share, quantile_w in spread.quantiles_w.items():
        assert_allclose(quantile_w, np.quantile(each.power_w, float(share), axis=0))
    achieved = np.log2(1 + amplitudes**2 * each.power_w).sum(axis=1).mean()
    optimum = allocate_power(**EXAMPLE).rate_bit_per_s_hz
    assert_allclose(spread.expected_rate_loss_bit_per_s_hz, optimum - achieved)
    for channel, power_w in enumerate(each.power_w.T):
        edges_w = spread.histogram.edges_w[channel]
        counts, _ = np.histogram(power_w[power_w > 0], edges_w)
        assert_allclose(spread.histogram.pdf_per_w[channel], counts / 10_001 / np.diff(edges_w))
        assert_allclose(spread.histogram.cdf[channel, [0, -1]], [(power_w == 0).mean(), 1])
    if method == "neural":
        negative = each.water_level_w[:, None] < 1 / drawn**2
        assert_allclose(spread.probability_negative, negative.mean(axis=0))


def test_the_seed_decides_the_draws():
    first, again, other = (diagnose(samples=99, seed=seed).neural.mean_w for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).all()


def test_no_error_means_no_spread():
    result = diagnose(0, samples=1000)
    assert result.water_filling.std_w.tolist() == [0] * 5
    assert_allclose(result.water_filling.mean_w, allocate_power(**EXAMPLE).power_w[0])
    assert result.kl_divergence.tolist() == [0] * 5
    assert result.analytic is None


def test_draws_keep_to_the_caps():
    spread = diagnose(0.3, samples=2000, bins=5, max_power_w=8.5).water_filling
    assert_allclose(spread.histogram.edges_w[:, -1], 8.5, rtol=1e-6)
