"""The examples of docs/evaluate.md."""

import shutil

from tests.pages import commands, run_python, run_radiofix


def test_the_shipped_model_meets_the_limits_shown_and_gets_a_report(clone):
    (words,) = commands("docs/evaluate.md")
    assert "p90_m" in run_radiofix(words)
    assert "outdoor on survey-test.npz" in (clone / "report.html").read_text(encoding="utf-8")


def test_a_survey_is_scored_from_python(paper_bundle, room_test_file, clone):
    shutil.copytree(paper_bundle, "site")
    shutil.copy(room_test_file, "test.npz")
    assert run_python("docs/evaluate.md")["scores"].samples == 600
