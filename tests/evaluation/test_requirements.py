import numpy as np
import pytest

from radiofix.errors import InputError
from radiofix.localisation.fixes import Reason
from radiofix_training.evaluation.metrics import score
from radiofix_training.evaluation.requirements import Requirement
from tests.positioning.fixes import make_fixes


@pytest.mark.parametrize(
    ("text", "met"),
    [
        ("p90_m<0.5", False),
        (" P90_m <= .5 ", True),
        ("rmse_m>4e-1", True),
        ("coverage>=92%", True),
        ("ok_share>0", False),
        ("coverage_ok<=1", False),  # Undefined: no fix is ok.
    ],
)
def test_a_requirement_is_checked_against_the_scores(text, met):
    scores = score(make_fixes([0, 0], flags=Reason.UNLIKE_SURVEY), np.array([[0.5, 0]]))
    assert Requirement.parse(text).check(scores).met is met


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("p90_m", "in quotes"),
        ("p90_m<nan", "cannot read"),
        ("p90_m<0,5", "cannot read"),
        ("p90<1", "choose from .*p90_m"),
        ("silent_share<7", "write 7%"),
        ("rmse_m<5%", "not a share"),
    ],
)
def test_an_unclear_requirement_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Requirement.parse(text)
