"""The examples in the pages on surveys, importing and simulating."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from radiofix.cli import build_app
from radiofix.errors import RadiofixError

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line)[1:] for line in lines if line.startswith("radiofix ")]


def test_the_survey_page_writes_a_survey_and_inspects_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks("surveys.md", "python")[0], {})
    result = CliRunner().invoke(build_app(), commands("surveys.md")[0], catch_exceptions=False)
    assert "100 distinct" in result.output


@pytest.mark.parametrize("words", commands("import.md"), ids=lambda words: words[1])
def test_each_import_command_gets_as_far_as_its_source(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("r_Position.hdf5").touch()
    with pytest.raises(RadiofixError, match=f"{words[1]} does not exist"):
        CliRunner().invoke(build_app(), words, catch_exceptions=False)


@pytest.mark.system
def test_the_drive_passes_through_the_screens_shadow():
    names = {}
    exec(blocks("simulate.md", "python")[0], names)
    assert names["survey"].los.tolist() == [True, False, True]
