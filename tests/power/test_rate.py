import numpy as np
import pytest
from numpy.testing import assert_allclose

from radiofix.power.rate import rate


@pytest.mark.parametrize("channels", [1, 24, 25, 8192])
def test_the_rate_keeps_its_digits_at_any_snr(channels):
    scales = 10.0 ** np.array([-200, -17, -9, -5, -2, 0, 3, 12, 14, 200])[:, None]
    snr = scales * np.random.default_rng(0).exponential(size=channels)
    expected = np.log1p(snr).sum(axis=1) / np.log(2)
    assert_allclose(rate(2 * snr, np.full((10, 1), 2.0)), expected, rtol=1e-10)
