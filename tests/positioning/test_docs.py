"""The Python examples of docs/positioning.md and docs/evaluate.md."""

import re
import shutil
from pathlib import Path

import numpy as np

from radiofix import Localiser
from radiofix_training.evaluation.metrics import score
from tests.sites import room_csi


def run_example(page, **names):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.+?)```", text, re.DOTALL)[1], names)
    return names


def test_fused_fixes_can_be_tracked(paper_bundle, robust_bundle):
    times_s = np.arange(40) / 10
    true_m = [3, 5] + times_s[:, None] * [3, 0.5]
    north, south, csi = (
        Localiser.load(paper_bundle),
        Localiser.load(robust_bundle),
        room_csi(true_m),
    )
    names = run_example(
        "positioning.md", north=north, south=south, north_csi=csi, south_csi=csi, times_s=times_s
    )
    assert score(names["tracked"], true_m).rmse_m < score(north.locate(csi), true_m).rmse_m
    assert len(names["replies"]) == 40


def test_a_survey_is_scored_from_python(paper_bundle, room_test_file, tmp_path, monkeypatch):
    shutil.copytree(paper_bundle, tmp_path / "site")
    shutil.copy(room_test_file, tmp_path / "test.npz")
    monkeypatch.chdir(tmp_path)
    assert run_example("evaluate.md")["scores"].samples == 600
