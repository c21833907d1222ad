"""One survey with every awkwardness: a straight track on a map grid, repeats and empty rows."""

import numpy as np
import pytest
from typer.testing import CliRunner

from radiofix import Localiser
from radiofix.cli import build_app
from radiofix.errors import InputError
from radiofix.files.survey import Survey, write_survey
from tests.localisation.claims import covered, errors_m, margin, ok
from tests.localiser.training import train_on
from tests.sites import ROOM_M, room_csi

GRID_ORIGIN_M = np.array([480_000.0, 5_300_000.22])  # Between two values of float32
PLACES = 200


def track(samples, seed):
    along_m = np.random.default_rng(seed).random(samples) * ROOM_M[0]
    positions_m = np.column_stack([along_m, np.full(samples, 3.0)])
    return Survey(room_csi(positions_m), positions_m + GRID_ORIGIN_M)


UNHEARD = Survey(np.zeros((7, 4, 8, 1), np.complex64), np.tile(GRID_ORIGIN_M - 5, (7, 1)))
SURVEY = Survey.join([track(PLACES, seed=0), UNHEARD, track(PLACES, seed=0)])
FRESH = track(500, seed=1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("track")


@pytest.fixture(scope="module")
def printed(folder):
    write_survey([SURVEY], folder / "survey.npz")
    arguments = ["train", str(folder / "survey.npz"), "--out", str(folder / "track")]
    return CliRunner().invoke(build_app(), [*arguments, "--epochs", "20"], catch_exceptions=False)


@pytest.fixture(scope="module")
def localiser(folder, printed):
    return Localiser.load(folder / "track")


def test_the_command_writes_a_robust_bundle_with_one_file_for_each_member(
    folder, printed, localiser
):
    assert localiser.card.recipe == "robust"
    assert len(list(folder.glob("track/*.onnx"))) == localiser.card.members > 1
    assert localiser.version in printed.stdout


def test_all_zero_rows_are_counted_and_not_learnt_from(printed, localiser):
    assert "7 all-zero samples dropped" in printed.stderr
    assert localiser.card.samples == 2 * PLACES
    assert not localiser.area.holds(UNHEARD.positions_m).any()


def test_fixes_keep_their_centimetres_at_a_northing_of_5300_km(localiser):
    fixes = localiser.locate(FRESH.csi)
    assert np.median(errors_m(fixes, FRESH.positions_m)) < 0.1
    assert ok(fixes).mean() >= 0.85


def test_repeated_rows_do_not_make_the_regions_overconfident(localiser):
    coverage = covered(localiser.locate(FRESH.csi), FRESH.positions_m).mean()
    assert coverage >= 0.95 - margin(0.95, PLACES, len(FRESH))
    with pytest.raises(InputError, match="at most"):
        localiser.locate(FRESH.csi, confidence=1 - 1 / (1.5 * PLACES))


def test_the_papers_recipe_stays_finite_and_on_the_track(tmp_path):
    fixes = train_on(SURVEY, tmp_path, recipe="paper", members=1, epochs=20).locate(FRESH.csi)
    assert np.abs(fixes.position_m - FRESH.positions_m)[:, 1].max() < 0.1
    assert np.isfinite(fixes.region.area_m2).all()
    assert (fixes.total_variance_m2 > 0).all()
