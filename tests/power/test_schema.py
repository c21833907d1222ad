import json
from importlib.resources import files

import pytest
from pydantic import ValidationError

from radiofix.power.neural import shipped_net
from radiofix.power.schema import SMALL_WORK, AllocatePowerRequest, AllocatePowerResponse
from tests.power.cases import EXAMPLE

SHIPPED = sorted((files("radiofix_models") / "examples").glob("allocate-power*.json"))
BODIES = [json.loads(path.read_text()) for path in SHIPPED]


@pytest.mark.parametrize("body", BODIES + AllocatePowerRequest.model_json_schema()["examples"])
def test_every_example_gets_a_reply_of_the_declared_form(body):
    allocations = AllocatePowerRequest.model_validate(body).allocate(shipped_net()).to_dicts()
    reply = AllocatePowerResponse.model_validate({"allocations": allocations}, strict=True)
    assert reply.model_dump()["allocations"] == allocations


@pytest.mark.parametrize(
    "changes",
    [
        {"amplitudes": [1, True]},
        {"amplitudes": ["2"] * 10_000},
        {"amplitudes": [[1], 1]},
        {"amplitudes": 1},
        {"noise_w": "1"},
        {"budget_w": True},
        {"budget": 1},
        {"uncertainty": {"amplitude_std": 0.1, "samples": 1.5}},
        {"uncertainty": {"amplitude_std": 0.1, "draws": 1}},
    ],
)
def test_a_wrong_type_gets_one_error_that_names_the_field(changes):
    with pytest.raises(ValidationError) as raised:
        AllocatePowerRequest.model_validate(EXAMPLE | changes)
    (error,) = raised.value.errors()
    assert error["loc"][0] in changes


@pytest.mark.parametrize(
    ("changes", "small"),
    [
        ({}, True),
        ({"amplitudes": []}, True),
        ({"amplitudes": [1] * 3300}, True),
        ({"amplitudes": [[1]] * 1000}, False),
        ({"uncertainty": {"amplitude_std": 0.1, "samples": 1}}, False),
    ],
)
def test_work_tells_small_requests_from_large(changes, small):
    assert (AllocatePowerRequest.model_validate(EXAMPLE | changes).work <= SMALL_WORK) == small
