"""Members in 8 bits against the members as trained, both run from their ONNX files."""

from dataclasses import replace

import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator
from typer.testing import CliRunner

from radiofix import Localiser
from radiofix.cli import build_app
from radiofix.files.session import Session
from radiofix.files.survey import write_survey
from radiofix.localisation.ensemble import INPUT, open_ensemble
from radiofix.localisation.mixture import MEAN, VARIANCE, heaviest
from radiofix.progress import progress_bars
from radiofix_training.channel.impairments import add_noise, change_gain
from radiofix_training.evaluation.metrics import score
from radiofix_training.localiser.compact import choice
from radiofix_training.localiser.compact.forms import Form, compact_forms, likely_features
from radiofix_training.localiser.compact.layers import balanced
from radiofix_training.localiser.compact.rounding import ROWS_AT_ONCE, round_kernel
from radiofix_training.localiser.frame import Frame
from radiofix_training.localiser.paper import export_head
from tests.sites import room_survey

SURVEY, UNSEEN = room_survey(3000), room_survey(1000, seed=1)


def constants(member):
    """In the order in which the nodes use them."""
    graph = onnx.load_from_string(member).graph
    named = {constant.name: numpy_helper.to_array(constant) for constant in graph.initializer}
    return [named[name] for node in graph.node for name in node.input if name in named]


@pytest.fixture(scope="module")
def localiser(paper_bundle):
    return Localiser.load(paper_bundle)


@pytest.fixture(scope="module")
def features(localiser):
    return localiser.card.method.features


@pytest.fixture(scope="module")
def trained(paper_bundle):
    return [path.read_bytes() for path in sorted(paper_bundle.glob("member-*.onnx"))]


@pytest.fixture(scope="module")
def forms(trained, features):
    likely = likely_features(features(SURVEY.csi), np.random.default_rng(0))
    head = export_head(Frame.around(SURVEY.positions_m))
    nets = [[values for values in constants(member) if values.size >= 15] for member in trained]
    return list(compact_forms(nets, head, likely, progress_bars()))


def answers(files, features):
    """Each member's mean and variance."""
    votes = heaviest(open_ensemble(files)(features))
    return votes[..., MEAN], votes[..., VARIANCE]


def typical_m(offsets_m):
    return np.median(np.linalg.norm(offsets_m, axis=-1))


RECEIVERS = {
    "as surveyed": UNSEEN.csi,
    "noisy": add_noise(UNSEEN.csi, 15, np.random.default_rng(0)),
    "weak": change_gain(UNSEEN.csi, -30),
    "strong": change_gain(UNSEEN.csi, 6),
    "another array": UNSEEN.csi.conj(),
}


@pytest.mark.parametrize("receiver", RECEIVERS)
def test_each_member_answers_as_it_did_on_and_off_the_survey(forms, trained, features, receiver):
    heard = features(RECEIVERS[receiver])
    mean_m, variance_m2 = answers(trained, heard)
    error_m = typical_m(mean_m + SURVEY.positions_m.min(axis=0) - UNSEEN.positions_m[:, None])
    for form in forms:
        compact_m, compact_m2 = answers(form.files, heard)
        assert typical_m(compact_m - mean_m) < 0.1 * error_m
        assert np.median(np.abs(compact_m2 / variance_m2 - 1)) < 0.1


def test_each_later_form_is_closer(forms, trained, features):
    mean_m, _ = answers(trained, features(UNSEEN.csi))
    moved_m = [typical_m(answers(form.files, features(UNSEEN.csi))[0] - mean_m) for form in forms]
    assert [form.int8_layers for form in forms] == [4, 3, 2]
    assert moved_m[0] > moved_m[1] > moved_m[2] > 0


def test_an_answer_does_not_depend_on_what_it_is_batched_with(forms, features):
    gains_db = np.linspace(-60, 60, 100)
    batch, ensemble = (
        features(change_gain(UNSEEN.csi[:100], gains_db)),
        open_ensemble(forms[0].files),
    )
    alone = np.concatenate([ensemble(sample[None]) for sample in batch])
    np.testing.assert_allclose(ensemble(batch), alone, 1e-4, 1e-5)


def test_the_file_means_the_same_to_the_standards_own_evaluator(forms, features):
    member, batch = forms[0].files[0], features(UNSEEN.csi[:100])
    model = onnx.version_converter.convert_version(onnx.load_from_string(member), 19)
    (expected,) = ReferenceEvaluator(model).run(None, {INPUT: batch})
    same = np.isclose(Session(member)(batch), expected, 1e-4, 1e-5).all(axis=(1, 2))
    assert same.mean() > 0.9  # It rescales in float64, so now and then a tie falls the other way.


def test_no_pair_of_products_can_saturate_16_bits(forms):
    kernels = [c for c in constants(forms[0].files[0]) if c.dtype == np.int8 and c.ndim == 2]
    assert len(kernels) == 4
    assert max(2 * 255 * np.abs(kernel.astype(int)).max() for kernel in kernels) < 2**15


@pytest.mark.parametrize("size", [0, 1e-38, 1e30])
def test_any_finite_input_gives_a_finite_answer(forms, features, size):
    mixtures = open_ensemble(forms[0].files)(features(size * np.sign(UNSEEN.csi[:5])))
    assert np.isfinite(mixtures).all()
    assert (mixtures[..., VARIANCE] > 0).all()


def test_balancing_drops_a_silent_unit_and_splits_a_loud_one_but_computes_the_same():
    rng = np.random.default_rng(0)
    inputs, first, last = rng.normal(size=(500, 6)), rng.normal(size=(6, 20)), np.ones((20, 3))
    bias = np.r_[-100.0, np.zeros(19)]
    last[1] = 8
    kernel, kept_bias, following, _ = balanced([first, bias, last, np.zeros(3)], inputs, 0.1)
    assert (kept_bias == 0).all()
    assert (kernel[0] == first[0, 1]).sum() > 1
    expected = np.maximum(inputs @ first + bias, 0) @ last
    np.testing.assert_allclose(np.maximum(inputs @ kernel, 0) @ following, expected)


@pytest.mark.parametrize("rows", [40, ROWS_AT_ONCE + 40])
def test_rounding_for_the_inputs_beats_rounding_to_the_nearest(rows):
    rng = np.random.default_rng(0)
    inputs = 30 * rng.normal(size=(2000, 8)) @ rng.normal(size=(8, rows))
    kernel = rng.normal(size=(rows, 10))
    whole, step = round_kernel(kernel, inputs)
    ours, nearest = (inputs @ (each * step - kernel) for each in (whole, np.rint(kernel / step)))
    assert (whole == np.rint(whole)).all()
    assert ours.std() < 0.7 * nearest.std()


@pytest.mark.parametrize(
    ("name", "factor", "kept"),
    [
        ("rmse_m", 1.009, True),
        ("rmse_m", 1.011, False),
        ("rmse_m", 0.989, False),
        ("coverage", 0.998, True),
        ("coverage", 0.99, False),
        ("median_m", 1.06, False),
        ("median_area_m2", 1.06, False),
    ],
)
def test_a_form_that_changes_a_score_gives_way_to_the_next(localiser, name, factor, kept):
    before = score(localiser.locate(UNSEEN.csi), UNSEEN.positions_m)
    scores = {b"quick": replace(before, **{name: factor * getattr(before, name)}), b"mild": before}
    forms = [Form(4, [b"quick"]), Form(2, [b"mild"])]
    files, record = choice.first_alike(forms, lambda files: scores[files[0]], before)
    assert (files, record["int8_layers"]) == (([b"quick"], 4) if kept else ([b"mild"], 2))
    assert record["as_trained_rmse_m"] == before.rmse_m


def train(folder, *options):
    write_survey([SURVEY], folder / "survey.npz")
    words = ["train", folder / "survey.npz", "--out", folder / "site", "--recipe", "paper"]
    words += ["--members", 1, "--epochs", 5, *options]
    printed = CliRunner().invoke(build_app(), list(map(str, words)), catch_exceptions=False).stdout
    return printed, Localiser.load(folder / "site")


def test_training_compacts_unless_told_not_to_or_a_score_would_change(tmp_path, monkeypatch):
    printed, compact = train(tmp_path)
    assert f"{compact.card.scores['int8_layers']:.0f} layers of each net are in 8 bits" in printed
    assert b"QLinearMatMul" in (tmp_path / "site/member-00.onnx").read_bytes()

    _, as_trained = train(tmp_path, "--no-compact")
    assert b"QLinearMatMul" not in (tmp_path / "site/member-00.onnx").read_bytes()
    assert compact.card.scores["as_trained_rmse_m"] == as_trained.card.scores["rmse_m"]
    assert compact.version != as_trained.version

    monkeypatch.setitem(choice.TOLERANCES, "rmse_m", 0)
    printed, refused = train(tmp_path)
    assert "as trained" in printed
    assert refused.version == as_trained.version
