import numpy as np
import pytest

from tests.api.servers import csi_json
from tests.sites import room_csi

TIMES_S = np.arange(30) / 10
PATH_M = [4.0, 3.0] + TIMES_S[:, None] * [3.0, 1.0]
CSI = room_csi(PATH_M)


@pytest.fixture
def post(keyed_server):
    def send(path, status=200, **body):
        reply = keyed_server.client.post(path, json=body)
        assert reply.status_code == status, reply.text
        return reply.json()

    return send


def heard(csi, model="room-paper"):
    return {"model": model, "csi": csi_json(csi)}


def numbers(fix):
    return [*fix["position_m"], *fix["variance_m2"]["total"], *fix["region"].values()]


@pytest.mark.parametrize("model", ["room-paper", "room"])
@pytest.mark.parametrize("confidence", [0.5, 0.95])
def test_one_measurement_however_often_it_is_sent_is_its_own_fix(post, model, confidence):
    one = heard(CSI[0], model)
    (alone,) = post("/localise", **one, confidence=confidence)["fixes"]
    for copies in (1, 3):
        reply = post("/fuse", measurements=[one] * copies, confidence=confidence)
        assert numbers(reply["fixes"][0]) == pytest.approx(numbers(alone), rel=1e-4)
    (first,) = post("/track", **one, time_s=0, confidence=confidence)["fixes"]
    assert numbers(first) == pytest.approx(numbers(alone), rel=1e-4)


def test_a_silent_station_is_left_out_and_its_anchor_still_places_the_fix(post):
    reply = post("/fuse", measurements=[heard(0 * CSI[0], "vienna"), heard(CSI[0])])
    assert reply["used"] == [False, True]
    assert [model["model"] for model in reply["models"]] == ["vienna", "room-paper"]
    assert reply["fixes"][0]["wgs84"]["latitude_deg"] == pytest.approx(48.2, abs=1e-3)


def test_batches_are_fused_row_by_row(post):
    patchy = CSI[:2] * np.array([1, 0]).reshape(2, 1, 1, 1)
    reply = post("/fuse", measurements=[heard(CSI[:2]), heard(patchy)], max_error_m=0.001)
    assert reply["used"] == [[True, True], [True, False]]
    assert [fix["reasons"] for fix in reply["fixes"]] == [["region_too_large"]] * 2


@pytest.mark.parametrize(
    ("measurements", "cause"),
    [
        ([], "measurements"),
        ([heard(CSI[0])] * 33, "at most 32"),
        ([heard(CSI[0]), heard(CSI[0].T)], "measurements.1: csi has shape"),
        ([heard(CSI[0]), heard(CSI[:2])], "[1, 2] samples"),
        ([heard(CSI[0], "vienna"), heard(CSI[0], "naples")], "different anchors"),
    ],
)
def test_what_cannot_be_fused_is_a_422(post, measurements, cause):
    assert cause in post("/fuse", 422, measurements=measurements)["detail"]


def test_a_trajectory_is_the_same_in_one_request_as_in_many(post):
    whole = post("/track", **heard(CSI), time_s=TIMES_S.tolist())["fixes"]
    assert whole[-1]["velocity_m_per_s"] == pytest.approx([3, 1], abs=1)
    state = None
    for csi, time_s, expected in zip(CSI, TIMES_S.tolist(), whole, strict=True):
        reply = post("/track", **heard(csi), time_s=time_s, state=state)
        state = reply["state"]
        assert reply["fixes"][0]["position_m"] == pytest.approx(expected["position_m"], abs=1e-3)


def test_silence_before_any_fix_has_no_position_or_velocity(post):
    reply = post("/track", **heard(0 * CSI[0], "vienna"), time_s=0)
    assert {key for key, value in reply["fixes"][0].items() if value} == {"status"}
    (fix,) = post("/track", **heard(CSI[0], "vienna"), time_s=1, state=reply["state"])["fixes"]
    assert (fix["status"], fix["location_estimate"]["confidence"]) == ("ok", 95)


def test_bad_times_and_a_damaged_state_are_422s(post):
    one = heard(CSI[0])
    state = post("/track", **one, time_s=5)["state"]
    for fields, cause in [
        ({"time_s": 4, "state": state}, "4.0 follows 5.0"),
        ({"time_s": [6, 7]}, "2 values for 1 samples"),
        ({"time_s": "6"}, "time_s"),
        ({"time_s": 6, "state": state[:-8]}, "state is damaged"),
        ({"time_s": 6, "state": {"x": 1}}, "state"),
    ]:
        assert cause in post("/track", 422, **one, **fields)["detail"]
