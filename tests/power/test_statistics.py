import numpy as np
from numpy.testing import assert_allclose
from scipy.stats import entropy

from radiofix.power.statistics import kl_divergence


def test_kl_follows_its_definition():
    rng = np.random.default_rng(0)
    reference = np.sort(np.r_[np.zeros(1000), rng.gamma(3, size=20_000)])
    other = np.sort(np.r_[np.zeros(1500), rng.gamma(3.3, size=19_500)])
    edges = np.r_[-1, 0, np.quantile(reference[1000:], np.arange(1, 20) / 20), np.inf]
    counts = [np.bincount(np.digitize(draws, edges, True))[1:] for draws in (reference, other)]
    assert counts[0].tolist() == [1000] * 21
    expected = entropy(counts[0] + 0.5, counts[1] + 0.5)
    assert_allclose(kl_divergence(reference[None], other[None], 40), expected, rtol=2e-3)


def test_kl_is_finite_when_one_method_is_always_off_and_the_other_never():
    off, on = np.zeros((1, 100)), np.ones((1, 100))
    expected = 100 / 110.5 * np.log(100.5 / 0.5)
    assert_allclose([kl_divergence(off, on, 1), kl_divergence(on, off, 1)], expected)


def test_rounding_does_not_split_a_power_that_many_draws_share():
    reference = np.minimum(np.linspace(1, 3, 1000), 2)[None]
    for factor in 1 - 1e-7, 1 + 1e-7:
        assert kl_divergence(reference, reference * factor, 2) == 0
