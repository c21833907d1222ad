import pytest

from radiofix.power.schema import AllocatePowerResponse

REQUEST = {"amplitudes": [0.5, 0.9, 1.2, 0.7, 1.5], "noise_w": 1.0, "budget_w": 40.0}


def test_the_shipped_net_answers_when_the_models_folder_has_none(client):
    body = {**REQUEST, "uncertainty": {"amplitude_std": [0.15, 0, 0, 0, 0], "samples": 2000}}
    reply = AllocatePowerResponse(**client.post("/allocate-power", json=body).json())
    (allocation,) = reply.allocations
    assert (reply.model, allocation.method) == ("power", "neural")
    assert allocation.water_level_w == pytest.approx(9.683, abs=1e-3)
    assert allocation.uncertainty.water_filling.std_w[0] == pytest.approx(2.27, rel=0.1)


def test_fallbacks_are_counted_by_reason(server):
    before = server.metric("power_fallbacks_total", reason="all_gains_zero")
    server.client.post("/allocate-power", json={**REQUEST, "amplitudes": [[0, 0], [1, 2], [0, 0]]})
    assert server.metric("power_fallbacks_total", reason="all_gains_zero") == before + 2


@pytest.mark.parametrize(
    ("amplitudes", "cause"),
    [
        ([1, True], "amplitudes must hold only numbers"),
        ([[1, 2], [3]], "amplitudes"),
        ([-3, -10, -20], "gains_db"),
        ([1] * 600_000, "split it into several requests"),
    ],
    ids=["boolean", "ragged", "decibels", "too-many"],
)
def test_bad_gains_are_refused_with_the_cause(client, amplitudes, cause):
    reply = client.post("/allocate-power", json={**REQUEST, "amplitudes": amplitudes})
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]
