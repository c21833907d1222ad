from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from radiofix.errors import SurveyError
from tests.sources.formats import random_csi

CSI = random_csi(3, 64, 100)
POSITIONS_MM = np.array([[-1437, 1155 + 5 * row, 400] for row in range(6)])


@pytest.fixture(autouse=True)
def folder(run_import):
    Path("ula/samples").mkdir(parents=True)
    for number, csi, dtype in zip((0, 1, 4), CSI, (complex, np.complex64, complex), strict=True):
        np.save(f"ula/samples/channel_measurement_{number:06d}.npy", csi.astype(dtype))
    np.save("ula/user_positions.npy", POSITIONS_MM)


def test_each_file_gets_the_position_in_its_row_in_metres(imported):
    survey = imported("ula")
    assert_array_equal(survey.csi, CSI)
    assert_allclose(survey.positions_m, [[-1.437, 1.155], [-1.437, 1.160], [-1.437, 1.175]])


def test_missing_positions_are_named(imported):
    np.save("ula/user_positions.npy", POSITIONS_MM[:4])
    with pytest.raises(SurveyError, match="4 rows, none for sample 4"):
        imported("ula")
    Path("ula/user_positions.npy").unlink()
    with pytest.raises(SurveyError, match=r"user_positions\.npy is missing"):
        imported("ula")


@pytest.mark.parametrize("damage", ["transposed", "cut short"])
def test_a_bad_sample_file_is_named(imported, damage):
    path = Path("ula/samples/channel_measurement_000004.npy")
    np.save(path, CSI[0].T)
    if damage == "cut short":
        path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(SurveyError, match=path.name):
        imported("ula")


def test_an_unknown_folder_is_told_what_the_known_ones_hold(imported):
    with pytest.raises(SurveyError, match=r"KU Leuven folder has samples/.*DeepMIMO v4"):
        imported("ula/samples")
