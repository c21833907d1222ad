"""What holds for any recipe, shown on the paper's, which are the quickest to train."""

import shutil
import time
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from radiofix.cli import build_app
from radiofix.errors import BundleError, SurveyError
from radiofix.files.bundle import read_bundle
from radiofix.files.survey import write_survey
from radiofix_training.localiser.paper import PaperJob
from tests.localisation.claims import errors_m
from tests.localiser.training import train_on
from tests.sites import room_survey

SURVEY = room_survey(200)
PAPER = {"recipe": "paper", "members": 2, "epochs": 2}


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    return train_on(SURVEY, tmp_path_factory.mktemp("paper"), **PAPER)


def test_the_papers_members_disagree_and_its_fixes_are_never_unreliable(paper):
    fixes = paper.locate(np.concatenate([SURVEY.csi, SURVEY.csi.conj()]))
    assert (paper.card.recipe, paper.card.members, paper.card.epochs) == ("paper", 2, 2)
    assert (fixes.model_variance_m2 > 0).all()
    assert set(fixes.status) == {"ok"}


def test_served_dropout_learns_and_has_model_variance_but_no_randomness(tmp_path):
    localiser = train_on(SURVEY, tmp_path, recipe="paper-dropout", members=3, epochs=150)
    fixes = localiser.locate(SURVEY.csi)
    assert len(list(tmp_path.glob("site/*.onnx"))) == 3
    assert (fixes.model_variance_m2 > 1e-9).all()
    assert localiser.locate(SURVEY.csi).to_dicts() == fixes.to_dicts()
    guess_m = np.hypot(*(SURVEY.positions_m - SURVEY.positions_m.mean(axis=0)).T)
    assert np.median(errors_m(fixes, SURVEY.positions_m)) < 0.75 * np.median(guess_m)


def test_an_interrupted_run_leaves_the_old_bundle_and_resumes_to_the_same_new_one(
    paper, paper_bundle, tmp_path, monkeypatch
):
    shutil.copytree(paper_bundle, tmp_path / "site")
    really_train, started = PaperJob.__call__, []

    def interrupted_once(job, epoch_done):
        started.append(net := job.seed[1])
        if net == 0 or started.count(net) > 1:
            return really_train(job, epoch_done)
        deadline = time.monotonic() + 120
        while not any(tmp_path.glob(".site*/*.npz")) and time.monotonic() < deadline:
            time.sleep(0.05)
        raise KeyboardInterrupt

    monkeypatch.setattr(PaperJob, "__call__", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        train_on(SURVEY, tmp_path, **PAPER)
    assert read_bundle(tmp_path / "site").version == read_bundle(paper_bundle).version

    assert train_on(SURVEY, tmp_path, **PAPER).version == paper.version
    assert sorted(started) == [0, 1, 1]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["site", "survey.npz"]


def with_row(values, row, value):
    changed = values.copy()
    changed[row] = value
    return changed


UNUSABLE = {
    "19 different positions": SURVEY[np.arange(190) % 19],
    "1 different position": replace(SURVEY, positions_m=np.ones((200, 2))),
    "200 samples are all zero": replace(SURVEY, csi=0 * SURVEY.csi),
    "csi .* NaN or infinite at sample 7": replace(SURVEY, csi=with_row(SURVEY.csi, 7, np.nan)),
    "check its units": replace(SURVEY, csi=with_row(SURVEY.csi, 7, 1e30)),
    "look like degrees": replace(SURVEY, positions_m=SURVEY.positions_m / 111e3 + [16.4, 48.2]),
    "positions .* NaN": replace(SURVEY, positions_m=with_row(SURVEY.positions_m, 7, np.nan)),
    r"position \[0.0, 0.0\] is": replace(
        SURVEY, positions_m=with_row(SURVEY.positions_m + 5e6, 7, 0)
    ),
}


@pytest.mark.parametrize("cause", UNUSABLE)
def test_an_unusable_survey_gets_a_message_and_leaves_the_old_bundle(paper_bundle, tmp_path, cause):
    shutil.copytree(paper_bundle, tmp_path / "site")
    with pytest.raises(SurveyError, match=cause):
        train_on(UNUSABLE[cause], tmp_path)
    assert read_bundle(tmp_path / "site").version == read_bundle(paper_bundle).version


def test_a_destination_that_is_no_bundle_is_refused_before_any_training(tmp_path, capsys):
    (tmp_path / "site").write_text("notes")
    with pytest.raises(BundleError, match="not a bundle"):
        train_on(SURVEY, tmp_path)
    assert "Training" not in capsys.readouterr().err
    assert (tmp_path / "site").read_text() == "notes"


def test_replacing_an_anchored_bundle_says_that_the_anchor_is_gone(paper_bundle, tmp_path):
    survey, site = tmp_path / "survey.npz", tmp_path / "site"
    write_survey([SURVEY], survey)
    anchoring = ["anchor", paper_bundle, "--latitude", 48, "--longitude", 16, "--out", site]
    training = ["train", survey, "--out", site, "--recipe", "paper", "--members", 1, "--epochs", 1]
    printed = [
        CliRunner().invoke(build_app(), list(map(str, words)), catch_exceptions=False).stdout
        for words in (anchoring, training, training)
    ]
    assert ["had an anchor" in text for text in printed] == [False, True, False]


def test_a_survey_too_small_to_vouch_for_8_bits_keeps_its_nets_as_trained(paper):
    assert "int8_layers" not in paper.card.scores
