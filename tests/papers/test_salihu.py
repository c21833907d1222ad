import csv
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from radiofix import Localiser
from radiofix.cli import build_app
from radiofix.errors import SurveyError
from radiofix.files.bundle import read_bundle
from radiofix.files.survey import write_survey
from radiofix.localisation.fixes import Fixes
from radiofix.localisation.region import Region
from radiofix_training.localiser.options import Options
from radiofix_training.papers.salihu import claims
from radiofix_training.papers.salihu.runs import Run, bundle_name, first, run_recipe
from radiofix_training.papers.salihu.scene import Scene
from tests.sites import room_survey


@pytest.fixture(scope="module")
def room_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("salihu") / "room.npz"
    write_survey([room_survey(2000)], path)
    return path


@pytest.fixture(scope="module")
def scene(room_file):
    return Scene.read("room", room_file, None, seed=0)


def answers(scene, error_m, data_m2=1.0, model_m2=1.0):
    """Fixes that lie `error_m` east of the truth."""
    ones, east = np.ones(len(scene.test)), np.array([1.0, 0.0])
    error_m, data_m2, model_m2 = (np.outer(ones * v, east) for v in (error_m, data_m2, model_m2))
    region = Region(0.95, ones, ones, ones)
    return Fixes(scene.test.positions_m + error_m, data_m2, model_m2, region, 0 * ones.astype(int))


def test_no_test_user_and_nobody_in_the_square_is_trained_on(scene):
    trained_m, tested_m = scene.training.positions_m, scene.test.positions_m
    assert not set(map(tuple, trained_m)) & set(map(tuple, tested_m))
    square_m = tested_m[scene.out_of_set]
    inside = (trained_m >= square_m.min(axis=0)) & (trained_m <= square_m.max(axis=0))
    assert not inside.all(axis=1).any()
    assert scene.los[scene.out_of_set].all()
    assert scene.out_of_set.mean() == pytest.approx(0.05, abs=0.03)


def test_thinning_keeps_the_test_users(scene, room_file):
    thin = Scene.read("room", room_file, 300, seed=0)
    assert len(thin.training) == 300
    np.testing.assert_array_equal(thin.test.positions_m, scene.test.positions_m)


@pytest.mark.parametrize(
    ("survey", "message"),
    [(replace(room_survey(200), los=None), "marked by `los`"), (room_survey(10), "too few")],
)
def test_a_survey_that_cannot_test_the_claims_is_refused(survey, message, tmp_path):
    write_survey([survey], tmp_path / "survey.npz")
    with pytest.raises(SurveyError, match=message):
        Scene.read("room", tmp_path / "survey.npz", None, seed=0)


def test_one_member_has_no_model_variance_and_all_are_the_served_ensemble(scene, paper_bundle):
    bundle, csi = read_bundle(paper_bundle), scene.test.csi
    assert not first(1, bundle).locate(csi).model_variance_m2.any()
    served = Localiser.load(paper_bundle).locate(csi)
    np.testing.assert_array_equal(first(2, bundle).locate(csi).position_m, served.position_m)


def test_auroc_counts_pairs_and_halves_ties():
    assert claims.auroc(np.array([2.0, 4.0]), np.array([1.0, 2.0, 3.0])) == pytest.approx(4.5 / 6)


def test_error_is_compared_outside_the_square(scene):
    good, bad = answers(scene, np.where(scene.out_of_set, 100, 1)), answers(scene, 2)
    assert claims.error_falls(Run(scene, {1: bad, 2: good})) == (True, "2.00 m to 1.00 m")
    assert not claims.error_falls(Run(scene, {1: good, 2: bad})).held
    better, worse = Run(scene, {2: good}), Run(scene, {2: bad})
    assert claims.beats(better, worse, "rmse_m").held
    assert not claims.beats(worse, better, "rmse_m").held


def test_removal_is_judged_by_variance_and_not_by_the_oracle(scene):
    error_m = np.where(np.arange(len(scene.test)) % 10, 1.0, 100.0)
    aware, misled = (Run(scene, {2: answers(scene, error_m, error_m**p)}) for p in (2, -2))
    assert claims.removal_cuts_error(aware) == (True, "97% (oracle 97%)")
    assert not claims.removal_cuts_error(misled).held


def test_each_variance_must_find_its_own_group(scene):
    nlos_m2, square_m2 = 1.0 + ~scene.los, 1.0 + scene.out_of_set
    right = Run(scene, {2: answers(scene, 1, nlos_m2, square_m2)})
    swapped = Run(scene, {2: answers(scene, 1, square_m2, nlos_m2)})
    for claim in claims.data_variance_finds_nlos, claims.model_variance_finds_out_of_set:
        assert claim(right).held
        assert not claim(swapped).held


def test_the_command_draws_everything_and_a_rerun_trains_nothing(room_file, tmp_path):
    arguments = ["reproduce", "localisation", "--out", tmp_path, "--no-robust"]
    arguments += ["--outdoor", room_file, "--indoor", room_file, "--users", 200, 200]
    arguments += ["--members", 2, "--epochs", 1]
    printed = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    assert (tmp_path / "claims.md").read_text() in printed.stdout
    drawn = {path.stem for path in tmp_path.glob("*.png")}
    assert drawn == {"fig2", "fig3", "fig4-outdoor", "fig4-indoor"}
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text().splitlines()))
    assert [row["members"] for row in rows] == ["1", "2"] * 4

    bundles, options = tmp_path / "bundles", Options("paper-dropout", members=2, epochs=1)
    written = {path: path.stat().st_mtime_ns for path in bundles.glob("*/*")}
    scene = Scene.read("indoor", room_file, 200, seed=0)
    dropout = run_recipe(scene, options, bundles)
    assert dropout.fixes.model_variance_m2.all()
    assert not any(b"MatMulInteger" in path.read_bytes() for path in written)
    assert {path: path.stat().st_mtime_ns for path in bundles.glob("*/*")} == written


def test_other_samples_or_options_do_not_reuse_a_bundle(scene):
    thin = replace(scene, training=scene.training[:100])
    changed = [Options("paper"), Options(members=2), Options(epochs=2), Options(seed=1)]
    names = [bundle_name(scene, options) for options in (Options(), *changed)]
    assert len({*names, bundle_name(thin, Options())}) == 6
