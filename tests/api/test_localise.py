import json
import shutil

import numpy as np
import pytest

from radiofix import Localiser
from radiofix.api.routes.feedback import FeedbackResponse
from radiofix.api.routes.localise import LocaliseResponse
from tests.api.bundles import write_variant
from tests.api.servers import csi_json, numbers, same_fixes, serving


def test_a_reply_is_what_the_library_gives_and_names_its_version(client, survey, paper_bundle):
    localiser = Localiser.load(paper_bundle)
    reply = client.post("/localise", json={"csi": csi_json(survey.csi), "confidence": 0.9}).json()
    assert (reply["model"], reply["version"]) == ("room-paper", localiser.version)
    assert numbers(reply["fixes"]) == same_fixes(localiser.locate(survey.csi, 0.9).to_dicts())


def test_the_robust_recipe_gives_its_reasons_and_refuses_what_it_cannot_vouch_for(client, survey):
    body = {"model": "room", "csi": csi_json(survey.csi[0]), "max_error_m": 1e-6, "modes": True}
    (fix,) = LocaliseResponse(**client.post("/localise", json=body).json()).fixes
    assert fix.status == "unreliable"
    assert "region_too_large" in fix.reasons
    assert fix.modes
    refused = client.post("/localise", json={**body, "confidence": 1 - 1e-9})
    assert refused.status_code == 422
    assert "confidence" in refused.json()["detail"]


@pytest.mark.parametrize("shape", [(4, 8, 1), (4, 8), (32,), (1, 32), (1, 4, 8, 1)])
def test_every_way_of_writing_a_sample_gives_the_same_fix(client, survey, shape):
    fixes = [
        client.post("/localise", json={"csi": csi_json(csi)}).json()["fixes"]
        for csi in (survey.csi[0], survey.csi[0].reshape(shape))
    ]
    assert fixes[0] == fixes[1]


@pytest.mark.parametrize("content_type", ["application/x-www-form-urlencoded", "text/plain"])
def test_json_is_read_however_it_is_labelled_and_laid_out(client, survey, content_type):
    body = "\ufeff" + json.dumps({"csi": csi_json(survey.csi[:2])}, indent=2).replace("\n", "\r\n")
    reply = client.post("/localise", content=body, headers={"Content-Type": content_type})
    assert len(reply.json()["fixes"]) == 2


def test_silence_is_no_signal_and_leaves_its_neighbour_alone(client, survey):
    csi = np.stack([np.zeros_like(survey.csi[0]), survey.csi[0]])
    silent, heard = client.post("/localise", json={"csi": csi_json(csi)}).json()["fixes"]
    assert (silent["status"], silent["position_m"], silent["region"]) == ("no_signal", None, None)
    assert heard["status"] == "ok"


@pytest.mark.parametrize("model", ["room", "room-paper"])
@pytest.mark.parametrize("scale", [1e-300, 1e-30, 1e14, 1e30, 1e39])
def test_extreme_csi_gives_finite_numbers_or_a_refusal(client, model, scale):
    csi = csi_json(np.full(32, scale * (1 + 1j)))
    reply = client.post("/localise", json={"model": model, "csi": csi})
    assert reply.status_code == (422 if scale > 1e15 else 200)
    heard = [fix for fix in reply.json().get("fixes", ()) if fix["status"] != "no_signal"]
    assert np.isfinite(numbers(heard)).all()


def test_feedback_scores_each_fix_and_feeds_the_metrics(server, survey):
    csi, truth_m = survey.csi[:40].copy(), survey.positions_m[:40].copy()
    csi[0], truth_m[1] = 0, truth_m[1] + 1000
    before = {
        covered: server.metric("feedback_fixes_total", covered=covered)
        for covered in ("true", "false")
    }
    body = {"csi": csi_json(csi), "position_m": truth_m.tolist()}
    silent, *heard = FeedbackResponse(**server.client.post("/feedback", json=body).json()).fixes
    assert (silent.error_m, silent.covered) == (None, None)
    error_m = np.linalg.norm([fix.position_m for fix in heard] - truth_m[1:], axis=1)
    assert [fix.error_m for fix in heard] == pytest.approx(error_m)
    covered = sum(fix.covered for fix in heard)
    assert covered > 25
    assert not heard[0].covered
    assert server.metric("feedback_fixes_total", covered="true") - before["true"] == covered
    assert server.metric("feedback_fixes_total", covered="false") - before["false"] == 39 - covered


def test_feedback_needs_a_position_for_each_sample(client, survey):
    reply = client.post("/feedback", json={"csi": csi_json(survey.csi[:3]), "position_m": [1, 2]})
    assert reply.status_code == 422
    assert reply.json()["detail"] == "position_m has 1 positions but csi has 3 samples"
    reply = client.post("/feedback", json={"csi": csi_json(survey.csi[0]), "position_m": [1e99, 2]})
    assert reply.json()["detail"].startswith("position_m: Input should be [x, y], each within")


def test_with_several_localisers_a_request_names_one_and_may_get_map_coordinates(
    tmp_path, paper_bundle, survey
):
    shutil.copytree(paper_bundle, tmp_path / "plain")
    write_variant(paper_bundle, tmp_path / "mapped", anchor={"latitude_deg": 5, "longitude_deg": 6})
    body = {"csi": csi_json(survey.csi[0])}
    with serving(tmp_path, "--models", tmp_path) as server:
        unnamed = server.client.post("/localise", json=body)
        (fix,) = server.client.post("/localise", json={**body, "model": "mapped"}).json()["fixes"]
    assert unnamed.status_code == 422
    assert "mapped, plain" in unnamed.json()["detail"]
    assert fix["wgs84"] == pytest.approx({"latitude_deg": 5, "longitude_deg": 6}, abs=1e-3)
