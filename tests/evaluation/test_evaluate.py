import json
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from rich.progress import Progress
from typer.testing import CliRunner

from radiofix import Localiser
from radiofix.errors import InputError, SurveyError
from radiofix.files import survey as survey_module
from radiofix.files.survey import Survey, SurveyFile, read_survey, write_survey
from radiofix_training.cli.evaluate import app
from radiofix_training.evaluation.evaluate import Evaluation
from radiofix_training.evaluation.metrics import score
from tests.sites import room_survey


def evaluate(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def saved(tmp_path):
    def save(survey, name="survey.npz"):
        write_survey([survey], tmp_path / name)
        return tmp_path / name

    return save


def test_streamed_scores_are_those_of_the_python_call(paper_bundle, room_test_file, monkeypatch):
    monkeypatch.setattr(survey_module, "CHUNK_BYTES", 20_000)
    printed = json.loads(evaluate(paper_bundle, room_test_file, "--json").stdout)
    survey, localiser = read_survey(room_test_file), Localiser.load(paper_bundle)
    for part, scores in [(survey, printed), (survey[~survey.los], printed["by"]["los"]["NLOS"])]:
        expected = score(localiser.locate(part.csi), part.positions_m).as_dict()
        assert {name: scores[name] for name in expected} == pytest.approx(expected, rel=1e-4)
    assert printed["warnings"] == []


def test_the_exit_code_follows_the_requirements_without_tensorflow(paper_bundle, room_test_file):
    assert evaluate(paper_bundle, room_test_file, "--require", "p90_m<5").exit_code == 0
    code = "import sys; sys.modules['tensorflow'] = None; import radiofix.cli as cli; cli.main()"
    limits = ["--require", "p90_m<0.01", "--require", "coverage>50%"]
    command = [sys.executable, "-c", code, "evaluate", paper_bundle, room_test_file, *limits]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "NOT MET: p90_m < 0.01" in result.stdout
    assert "Met: coverage > 0.5" in result.stdout


def test_positions_that_were_trained_on_draw_a_warning_and_their_own_scores(paper_bundle, saved):
    mixed = saved(Survey.join([room_survey(30), room_survey(70, seed=1)]))
    result = evaluate(paper_bundle, mixed, "--json")
    assert "30 of 100 samples are at positions that the model was trained on" in result.stderr
    assert json.loads(result.stdout)["by"]["trained_on"]["new"]["samples"] == 70


def test_the_baseline_searches_the_training_survey_when_given(paper_bundle, room_test_file):
    result = evaluate(paper_bundle, room_test_file, "--json", "--train", room_test_file)
    baseline = json.loads(result.stdout)["baseline"]
    assert (baseline["samples"], baseline["nearest_neighbour"]["rmse_m"]) == (600, 0)


@pytest.mark.parametrize("bundle", ["paper_bundle", "robust_bundle"])
def test_coverage_at_each_confidence_is_that_of_asking_for_it(bundle, room_test_file, request):
    localiser, survey = Localiser.load(request.getfixturevalue(bundle)), read_survey(room_test_file)
    evaluation = Evaluation(localiser, SurveyFile(room_test_file), 0.95, Progress(disable=True))
    assert {0.5, 0.95} <= set(evaluation.covered_at)
    for stated, covered in evaluation.covered_at.items():
        asked = score(localiser.locate(survey.csi, stated), survey.positions_m)
        assert covered.mean() == pytest.approx(asked.coverage, abs=1 / 600)


def test_the_sweeps_make_the_fixes_worse(paper_bundle, room_test_file):
    localiser = Localiser.load(paper_bundle)
    evaluation = Evaluation(localiser, SurveyFile(room_test_file), 0.95, Progress(disable=True))
    for steps in evaluation.sweeps.values():
        mildest, *_, worst = (step.scores().rmse_m for step in steps.values())
        assert mildest == pytest.approx(evaluation.scores.rmse_m, rel=0.05)
        assert worst > 3 * mildest


def test_many_runs_stay_a_bounded_table_that_counts_every_sample(paper_bundle, saved):
    survey = replace(room_survey(150, seed=1), run=np.arange(150).astype("S"))
    runs = json.loads(evaluate(paper_bundle, saved(survey), "--json").stdout)["by"]["run"]
    assert (len(runs), sum(run["samples"] for run in runs.values())) == (101, 150)
    assert "0" in runs


def test_the_report_is_one_file_in_which_a_runs_name_stays_text(paper_bundle, saved, tmp_path):
    survey = room_survey(60, seed=1)
    survey.csi[0] = 0
    runs = np.array(["only silence", "<script>水$", *["day"] * 58])
    report = tmp_path / "report.html"
    path = saved(replace(survey, run=runs, los=None))
    evaluate(paper_bundle, path, "--report", report, "--require", "p90_m<0.01")
    page = report.read_text(encoding="utf-8")
    assert "&lt;script&gt;水$" in page
    assert "<script" not in page
    assert set(re.findall(r'(?:src|href)="(.{14})', page)) == {"data:image/png"}
    assert page.count("<img") == 3 + 4
    for words in ("Not met", "leaving one position out", "leave out 1 of 60 samples"):
        assert words in page


def test_a_survey_of_another_array_is_refused_with_both_shapes(paper_bundle, saved):
    with pytest.raises(SurveyError, match=r"\(8, 4, 1\).*\(4, 8, 1\)"):
        evaluate(paper_bundle, saved(room_survey(4, rows=8, columns=4)))


def test_a_report_never_replaces_the_survey(paper_bundle, room_test_file):
    with pytest.raises(InputError, match="also an input"):
        evaluate(paper_bundle, room_test_file, "--report", room_test_file)
