"""The Python example of docs/positioning.md."""

import numpy as np

from radiofix import Localiser
from radiofix_training.evaluation.metrics import score
from tests.pages import run_python
from tests.sites import room_csi


def test_fused_fixes_can_be_tracked(paper_bundle, robust_bundle):
    times_s = np.arange(40) / 10
    true_m = [3, 5] + times_s[:, None] * [3, 0.5]
    north, south = Localiser.load(paper_bundle), Localiser.load(robust_bundle)
    csi = room_csi(true_m)
    given = {"north": north, "south": south, "north_csi": csi, "south_csi": csi, "times_s": times_s}
    names = run_python("docs/positioning.md", **given)
    assert score(names["tracked"], true_m).rmse_m < score(north.locate(csi), true_m).rmse_m
    assert len(names["replies"]) == 40
