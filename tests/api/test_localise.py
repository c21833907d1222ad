import numpy as np
import pytest

from radiofix import Localiser
from tests.api.servers import csi_json


def numbers(fixes):
    return np.array(
        [
            [*fix["position_m"], *fix["variance_m2"]["total"], *fix["region"].values()]
            for fix in fixes
        ]
    )


def test_a_reply_is_what_the_library_gives_and_names_its_version(client, survey, paper_bundle):
    localiser = Localiser.load(paper_bundle)
    reply = client.post("/localise", json={"csi": csi_json(survey.csi), "confidence": 0.9}).json()
    assert (reply["model"], reply["version"]) == ("room-paper", localiser.version)
    expected = localiser.locate(survey.csi, 0.9).to_dicts()
    assert numbers(reply["fixes"]) == pytest.approx(numbers(expected), rel=1e-3, abs=1e-4)
