from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest
from numpy.testing import assert_allclose

from radiofix import allocate_power
from radiofix.errors import BundleError
from radiofix.files.bundle import pack_arrays, read_bundle
from radiofix.power.neural import NET_FILE, PROBES_FILE, PowerNet, shipped_net
from radiofix_training.power.scoring import score
from tests.power.cases import EXAMPLE, constant_net

SHIPPED = read_bundle(files("radiofix_models") / "power")


@pytest.mark.parametrize(("channels", "channel_sets"), [(5, 21), (64, 1)])
def test_the_shipped_net_follows_water_filling(channels, channel_sets):
    scores = score(shipped_net(), channels, channel_sets)
    assert scores.median_kl < 1e-5
    assert scores.mean_rate_loss < 1e-8
    assert scores.fallback_share < 0.002


@pytest.mark.parametrize("channels", [1, 2, 17, 256])
@pytest.mark.parametrize("budget_w", [1e-6, 1, 1e6])
def test_the_shipped_net_serves_any_budget_in_any_order(channels, budget_w):
    rng = np.random.default_rng(1)
    gains = rng.exponential(size=(300, channels))
    request = {"noise_w": 1, "budget_w": budget_w}
    assert allocate_power(power_gains=gains, **request).method.count("neural") >= 290
    level_w, shuffled_w = (
        allocate_power(power_gains=rows, **request, method="neural").water_level_w
        for rows in (gains, rng.permuted(gains, axis=1))
    )
    assert_allclose(level_w, shuffled_w, rtol=1e-5)


def test_a_net_on_amplitudes_is_rescaled_to_the_budget_it_learned():
    request = EXAMPLE | {"method": "neural", "net": constant_net(0.125, "10s")}
    assert_allclose(allocate_power(**request).water_level_w, 8)
    assert_allclose(allocate_power(**request | {"noise_w": 0.1, "budget_w": 4}).water_level_w, 0.8)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        (NET_FILE, b"not a net", "cannot load"),
        (PROBES_FILE, b"not an archive", "cannot replay"),
        (PROBES_FILE, pack_arrays(inputs=np.zeros((1, 2)), outputs=np.ones((1, 1))), "not give"),
    ],
    ids=["net", "probes", "outputs"],
)
def test_a_bundle_that_does_not_replay_is_refused(file, content, message):
    with pytest.raises(BundleError, match=message):
        PowerNet(replace(SHIPPED, files={**SHIPPED.files, file: content}))


def test_a_localiser_is_not_a_power_net(paper_bundle):
    with pytest.raises(BundleError, match="not a power bundle"):
        PowerNet.load(paper_bundle)
