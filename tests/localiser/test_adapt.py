import numpy as np
import pytest

from radiofix import Localiser
from radiofix.errors import BundleError, SurveyError
from radiofix.files.bundle import read_bundle
from radiofix.files.session import Session
from radiofix.files.survey import Survey, write_survey
from radiofix_training.evaluation.metrics import score
from radiofix_training.localiser.adapt.adapt import adapt
from radiofix_training.localiser.adapt.tuning import read_weights
from radiofix_training.localiser.frame import Frame
from radiofix_training.localiser.robust.member import export_member
from tests.localisation.claims import margin
from tests.sites import room_survey

DRIFT = np.exp(1j * np.random.default_rng(0).normal(0, 0.7, (4, 8, 1))).astype(np.complex64)


def test_a_few_samples_undo_a_drift_of_the_antennas_phases(robust_bundle, tmp_path):
    new, fresh = room_survey(200, seed=7), room_survey(1000, seed=8)
    write_survey([Survey(new.csi * DRIFT, new.positions_m)], tmp_path / "new.npz")
    adapted = adapt(robust_bundle, tmp_path / "new.npz", tmp_path / "adapted")

    localiser = Localiser.load(tmp_path / "adapted")
    steady = score(Localiser.load(robust_bundle).locate(fresh.csi), fresh.positions_m)
    after = score(localiser.locate(fresh.csi * DRIFT), fresh.positions_m)
    assert adapted.corrected_phases
    assert adapted.before["ok_share"] < 0.05
    assert adapted.before["rmse_m"] > 5 * adapted.after["rmse_m"]
    assert after.rmse_m < 1.25 * steady.rmse_m
    assert after.ok_share > 0.95
    assert after.coverage > 0.95 - margin(0.95, len(fresh), len(new))
    assert localiser.was_trained_on(new.positions_m).all()
    assert localiser.was_trained_on(room_survey(3000).positions_m).all()


def test_weights_read_from_a_member_make_the_same_net(robust_bundle):
    member, localiser = (
        read_bundle(robust_bundle).file("member-00.onnx"),
        Localiser.load(robust_bundle),
    )
    weights = read_weights(member)
    features = np.random.default_rng(0).random((8, len(weights[0])), np.float32)
    frame = Frame(np.zeros(2), np.full(2, localiser.card.method.scale_m))
    again = export_member(weights, frame, features)
    np.testing.assert_allclose(Session(again)(features), Session(member)(features), 1e-5, 1e-6)


def test_a_paper_bundle_is_refused(paper_bundle, room_test_file, tmp_path):
    with pytest.raises(BundleError, match="only robust bundles"):
        adapt(paper_bundle, room_test_file, tmp_path / "adapted")


def test_a_survey_of_another_array_is_refused(robust_bundle, tmp_path):
    write_survey([room_survey(50, rows=8, columns=4)], tmp_path / "new.npz")
    with pytest.raises(SurveyError, match=r"\(8, 4, 1\).*\(4, 8, 1\)"):
        adapt(robust_bundle, tmp_path / "new.npz", tmp_path / "adapted")
    assert not (tmp_path / "adapted").exists()
