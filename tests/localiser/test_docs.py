"""The examples of docs/bundles.md and the README's request, on the shipped models."""

from importlib.resources import files
from pathlib import Path

import numpy as np
import orjson
import pytest

from radiofix import Localiser
from radiofix.files.survey import read_survey
from radiofix_training.evaluation.metrics import score
from tests.localisation.claims import margin
from tests.pages import blocks, commands, run_python, run_radiofix

MODELS = Path(files("radiofix_models"))


def test_the_python_example_runs(capsys):
    run_python("docs/bundles.md")
    assert capsys.readouterr().out.startswith("ok [")


def test_the_inspect_example_gives_the_version(clone):
    assert Localiser.load(MODELS / "outdoor").version in run_radiofix(
        commands("docs/bundles.md")[0]
    )


def test_the_readme_shows_what_the_shipped_model_answers():
    (shown,) = blocks("README.md", "json")
    reply, csi = orjson.loads(shown), orjson.loads((MODELS / "examples/outdoor.json").read_bytes())
    localiser = Localiser.load(MODELS / "outdoor")
    fixes = localiser.locate(np.array(csi["csi"]["real"]) + 1j * np.array(csi["csi"]["imag"]))
    assert reply["version"] == localiser.version
    assert reply["fixes"][0]["position_m"] == pytest.approx(fixes.position_m[0], abs=0.01)


def test_the_shipped_model_holds_the_truth_as_often_as_it_says():
    unseen = read_survey(MODELS / "examples/survey-test.npz")
    scores = score(Localiser.load(MODELS / "outdoor").locate(unseen.csi), unseen.positions_m)
    assert scores.coverage == pytest.approx(0.95, abs=margin(0.95, len(unseen)))


def test_the_shipped_models_stay_within_25_mb():
    assert sum(path.stat().st_size for path in MODELS.rglob("*") if path.is_file()) < 25e6
