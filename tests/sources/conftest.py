import shlex

import pytest
from typer.testing import CliRunner

from radiofix.files.survey import read_survey
from radiofix_training.cli import import_


@pytest.fixture
def run_import(tmp_path, monkeypatch):
    """Run `radiofix import ARGUMENTS --out out.npz` in the test's folder, and return its output."""
    monkeypatch.chdir(tmp_path)

    def run(arguments):
        words = ["--out", "out.npz", *shlex.split(arguments)]
        result = CliRunner().invoke(import_.app, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run


@pytest.fixture
def imported(run_import, tmp_path):
    """The survey that `radiofix import ARGUMENTS` writes."""

    def run(arguments):
        run_import(arguments)
        return read_survey(tmp_path / "out.npz")

    return run


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    """So that even these small files are read in several pieces."""
    monkeypatch.setattr("radiofix.files.survey.CHUNK_BYTES", 1500)
    monkeypatch.setattr("radiofix.files.raw_arrays._MAPPED_BYTES", 500)
    monkeypatch.setattr("radiofix_training.sources.csv_table.CELLS_PER_BATCH", 20)
