"""The examples in the pages on surveys, importing and simulating."""

from pathlib import Path

import numpy as np
import pytest
import scipy.io
from numpy.testing import assert_array_equal

from radiofix.errors import RadiofixError
from radiofix.files.survey import read_survey
from tests.pages import commands, run_python, run_radiofix
from tests.sources.formats import random_csi

IMPORTS = {words[1]: words for words in commands("docs/import.md")}


def test_the_survey_page_writes_inspects_and_locates_a_survey(clone):
    run_python("docs/surveys.md")
    inspected, _, located = map(run_radiofix, commands("docs/surveys.md"))
    assert "100 distinct" in inspected
    assert "100 unreliable" in located  # The page's CSI is noise.


@pytest.mark.parametrize("source", IMPORTS)
def test_each_import_command_gets_as_far_as_its_source(source, clone):
    Path("r_Position.hdf5").touch()
    with pytest.raises(RadiofixError, match=f"{source} does not exist"):
        run_radiofix(IMPORTS[source])


def test_the_matlab_example_reads_a_planar_array(clone):
    csi, positions_m = random_csi(5, 8, 16), np.arange(15.0).reshape(5, 3)
    scipy.io.savemat("drive.mat", {"H": csi.transpose(1, 2, 0), "UE_pos": positions_m.T})
    assert "5 samples of 8 rows × 16 columns × 1 subcarrier " in run_radiofix(IMPORTS["drive.mat"])
    survey = read_survey(Path("survey.npz"))
    assert_array_equal(survey.csi[..., 0], csi)
    assert_array_equal(survey.positions_m, positions_m[:, :2])


@pytest.mark.parametrize(
    ("shape", "reading", "doubtful"),
    [
        ((8, 16), "8 antennas × 16 subcarriers", True),
        ((8,), "8 antennas × 1 subcarrier", False),
        ((2, 4, 3), "2 rows × 4 columns × 3 subcarriers", False),
    ],
)
def test_a_plain_matlab_import_says_how_it_read_the_axes(shape, reading, doubtful, clone):
    positions_m = np.arange(10.0).reshape(5, 2)
    scipy.io.savemat("capture.mat", {"csi": random_csi(5, *shape), "positions": positions_m})
    printed = run_radiofix(IMPORTS["capture.mat"])
    assert f"5 samples of {reading} to" in printed
    assert ("--axes samples,rows,columns" in printed) == doubtful


@pytest.mark.system
def test_the_drive_passes_through_the_screens_shadow():
    assert run_python("docs/simulate.md")["survey"].los.tolist() == [True, False, True]
