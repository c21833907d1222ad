import csv

import numpy as np
import onnx
import pytest
from typer.testing import CliRunner

from radiofix import allocate_power
from radiofix.cli import build_app
from radiofix.errors import BundleError, InputError
from radiofix.power.neural import NET_FILE, PowerNet
from radiofix_training.papers.li.table import PUBLISHED_KL, effects, table_ii
from radiofix_training.power.fit import train
from radiofix_training.power.recipe import TABLE_II, plan
from radiofix_training.power.scoring import Scores


def radiofix(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)


def level_error(net, channels):
    gains = np.random.default_rng(99).exponential(size=(1000, channels))
    neural, exact = (
        allocate_power(power_gains=gains, noise_w=0.5, budget_w=20, method=method, net=net)
        for method in ("neural", "water_filling")
    )
    return np.median(np.abs(neural.water_level_w / exact.water_level_w - 1))


def test_train_power_writes_a_bundle_that_serves_any_count_up_to_its_own(tmp_path):
    radiofix("train-power", "--out", tmp_path / "mine", "--channels", 16, "--epochs", 3)
    net = PowerNet.load(tmp_path / "mine")
    assert (net.name, net.fits(16), net.fits(17)) == ("mine", True, False)
    assert max(level_error(net, 2), level_error(net, 16)) < 1e-4


def test_a_table_ii_net_has_the_layers_of_its_name_and_learns_lambda():
    trained = train(plan("10p-10s", channels=3, epochs=20), "paper")
    graph = onnx.load_from_string(trained.bundle.files[NET_FILE]).graph
    activations = [node.op_type for node in graph.node if node.op_type in ("Relu", "Sigmoid")]
    kernels = {tuple(weight.dims) for weight in graph.initializer if len(weight.dims) == 2}
    assert (activations, kernels) == (["Relu", "Sigmoid"], {(3, 10), (10, 10), (10, 1)})
    assert level_error(PowerNet(trained.bundle), 3) < 0.02


def test_train_power_refuses_before_training(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(BundleError, match="not a bundle"):
        radiofix("train-power", "--out", tmp_path)
    for option, value, message in (
        ("--architecture", "12x", "10s-10s"),
        ("--channels", 0, "channels must be"),
        ("--budget-w", 10, "serves every budget"),
    ):
        with pytest.raises(InputError, match=message):
            radiofix("train-power", "--out", tmp_path / "new", option, value)


def test_reproduce_writes_the_table_and_the_figures(tmp_path):
    quick = "--seeds", 1, "--epochs", 2, "--channel-sets", 1
    printed = radiofix("reproduce", "power", "--out", tmp_path, *quick).stdout
    assert (tmp_path / "table2.md").read_text() in printed
    rows = list(csv.DictReader((tmp_path / "table2.csv").read_text().splitlines()))
    assert tuple(row["architecture"] for row in rows) == TABLE_II
    assert len({row["median_kl"] for row in rows}) == 8
    assert {path.stem for path in tmp_path.glob("*.png")} == {"fig1c", "fig1d", "fig2"}


@pytest.mark.parametrize(("relu", "narrow", "verdict"), [(4, 2, '" held'), (2, 4, "did not hold")])
def test_the_verdict_follows_the_larger_effect(relu, narrow, verdict):
    kl = {
        name: relu ** ("p" in name) * narrow ** (name in ("5s-5s", "5p-5s", "10s", "10p"))
        for name in PUBLISHED_KL
    }
    assert effects(kl) == pytest.approx((relu, narrow))
    assert verdict in table_ii({name: [Scores(kl[name], 0, 0)] for name in kl}, Scores(0, 0, 0))
