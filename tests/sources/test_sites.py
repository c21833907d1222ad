from dataclasses import replace

import pytest
from typer.testing import CliRunner

from radiofix.errors import InputError, RadiofixError
from radiofix_training.cli.simulate import app
from radiofix_training.sources.simulation.llvm import check_llvm, newest_llvm
from radiofix_training.sources.simulation.scenes import INDOOR, OUTDOOR


def test_the_street_has_the_papers_401_rows_of_181_users():
    grid_m = OUTDOOR.grid_m().reshape(401, 181, 2)
    assert grid_m[0, :2].tolist() == [[0, 0], [0.2, 0]]
    assert grid_m[-1, -1].tolist() == [36, 80]


def test_no_user_stands_in_a_wall_or_a_cabinet():
    grid_m = replace(INDOOR, x_m=(5.25, 7.75), y_m=(6.5, 6.5), spacing_m=0.25).grid_m()
    assert grid_m[:, 0].tolist() == [5.25, 6.25, 6.5, 6.75, 7, 7.25, 7.75]


def test_the_newest_llvm_is_chosen(tmp_path):
    assert newest_llvm(tmp_path) is None
    (tmp_path / "x86_64-linux-gnu").mkdir()
    for name in ("libLLVM-15.so", "libLLVM-19.so", "libLLVM-14.so", "libLLVM-15.so.1"):
        (tmp_path / "x86_64-linux-gnu" / name).touch()
    assert newest_llvm(tmp_path).name == "libLLVM-19.so"


@pytest.mark.parametrize(("version", "found"), [(15, "version 15"), (None, "none could be loaded")])
def test_an_llvm_that_would_abort_is_refused_with_the_cure(version, found):
    with pytest.raises(RadiofixError, match=f"{found}.*apt install libllvm19"):
        check_llvm(version)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("street", "give outdoor, indoor or an .xml"),
        ("own.xml", "needs --station-m X Y Z and --area-m"),
        ("indoor --station 2", "has only 1"),
        ("indoor --station-m 1 1 nan", "finite"),
        ("indoor --station-m 5.7 6.5 1", "inside"),
        ("indoor --user-height-m 0", "no user"),
        ("outdoor --spacing-m 0", "above zero"),
        ("outdoor --spacing-m 1e-300", "more than 10,000,000 users"),
        ("outdoor --area-m 5 0 0 5", "from low to high"),
        ("outdoor --array 16", "such as 8x16"),
        ("outdoor --subcarriers 0:2000", "between 0 and 1023"),
        ("outdoor --map plan.doc", r"must end in \.png"),
    ],
)
def test_bad_options_are_refused_before_tracing(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.xml").touch()
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(app, [*arguments.split(), "--out", "s.npz"], catch_exceptions=False)
