import json
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from numpy.testing import assert_allclose, assert_array_equal

from radiofix.errors import SurveyError

# Two rows of three users, then a second grid with three rows of two.
POSITIONS_M = np.float32(
    [[x, y, 2] for y in (0, 1) for x in (0, 1, 2)] + [[x, y, 2] for y in (5, 6, 7) for x in (8, 9)]
)
WIDEBAND = "--array 2x3 --fft-size 8 --subcarriers 0:8 --bandwidth-hz 10e6"


def user_paths(station, user):
    """(8, paths), strongest first, in the order of a v3 file's rows."""
    rng, count = np.random.default_rng([station, user]), user % 4
    low, high = [-180, 0, -120, -180, 0, -180, 0, 0], [180, 1e-6, -80, 180, 180, 180, 180, 0]
    paths = rng.uniform(low, high, (count, 8)).T.astype(np.float32)
    paths[7, :1] = user % 2
    return paths[:, np.argsort(-paths[2])]


def expected_csi(station, users=range(12), most_paths=5):
    """The sum that DeepMIMO's generator makes, a term at a time."""
    csi = np.zeros((len(users), 2, 3, 8), complex)
    for sample, row, column, k in np.ndindex(csi.shape):
        paths = user_paths(station, users[sample]).T[:most_paths].astype(float)
        for phase, delay, power, _, _, azimuth, zenith, _ in paths[paths[:, 1] < 8 / 10e6]:
            phase, azimuth, zenith = np.radians([phase, azimuth, zenith])
            steer = np.pi * (column * np.sin(zenith) * np.sin(azimuth) + row * np.cos(zenith))
            angle = phase + steer - 2 * np.pi * k * delay * 10e6 / 8
            csi[sample, row, column, k] += np.sqrt(10 ** (power / 10) / 8) * np.exp(1j * angle)
    return csi


def write_v3(folder):
    grids = [[1.0, 2, 3], [3, 5, 2]]
    scipy.io.savemat(folder / "params.mat", {"transmit_power": 0.0, "user_grids": grids})
    for station in (2, 3):
        for first, end in ((0, 4), (4, 5), (5, 10), (10, 12)):
            cells = np.array([{"p": user_paths(station, user)} for user in range(first, end)])
            places = np.pad(POSITIONS_M[first:end], ((0, 0), (0, 2)))
            path = folder / f"BS{station}_UE_{first}-{end}.mat"
            scipy.io.savemat(path, {"channels": cells, "rx_locs": places})


def write_v4(folder):
    sets = [{"id": number, "is_tx": number > 1, "num_points": 1} for number in range(5)]
    named = {f"txrx_set_{found['id']}": found for found in sets}
    (folder / "params.json").write_text(json.dumps({"txrx_sets": named}))
    for station in (2, 3):
        table = np.full((8, 12, 3), np.nan, np.float32)
        for user in range(12):
            table[:, user, : user % 4] = user_paths(station, user)
        keys = ("phase", "delay", "power", "aoa_az", "aoa_el", "aod_az", "aod_el")
        arrays = dict(zip(keys, table, strict=False), inter=1 - table[7], rx_pos=POSITIONS_M)
        for receivers, users in enumerate((slice(6), slice(6, 12), slice(1))):
            for key, values in arrays.items():
                stem = folder / f"{key}_t{station + 1:03d}_tx000_r{receivers:03d}"
                if station == 2:
                    scipy.io.savemat(f"{stem}.mat", {key: values[users]})
                else:
                    np.savez(stem, **{key: values[users]})


@pytest.fixture(params=[write_v3, write_v4], autouse=True)
def scenario(request, tmp_path):
    (tmp_path / "city").mkdir()
    request.param(tmp_path / "city")


def test_channels_match_the_generators_sum(imported):
    survey = imported(f"city --station 3 {WIDEBAND}")
    assert_allclose(survey.csi, expected_csi(3), rtol=1e-5)
    assert_array_equal(survey.positions_m, POSITIONS_M[:, :2])
    assert survey.los.tolist() == [False, True] * 6


def test_rows_count_from_one_across_grids_and_files(imported):
    survey = imported(f"city --station 2 --rows 2-4 --paths 2 {WIDEBAND}")
    assert_allclose(survey.csi, expected_csi(2, range(3, 10), most_paths=2), rtol=1e-5)
    assert_array_equal(survey.positions_m, POSITIONS_M[3:10, :2])


def test_stations_stack_in_the_order_given(imported):
    survey = imported(f"city --station 3 --station 2 {WIDEBAND} --shape 12x8")
    expected = np.concatenate([expected_csi(3), expected_csi(2)], axis=1).reshape(12, 12, 8)
    assert_allclose(survey.csi, expected, rtol=1e-5)


def test_the_default_radio_is_the_papers(run_import):
    assert (
        "12 samples of 8 rows × 16 columns × 1 subcarrier to out.npz. 3 are all zero"
        in run_import("city --station 2")
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", r"stations \[2, 3\]; choose with --station"),
        ("--station 1", r"stations \[2, 3\]"),
        ("--station 2 --rows 4-6", "the scenario has 1-5"),
        ("--station 2 --rows 0-2", "the scenario has 1-5"),
        ("--station 2 --csi H", "--csi does not apply"),
    ],
)
def test_a_choice_that_the_folder_cannot_meet_is_refused(run_import, options, message):
    with pytest.raises(SurveyError, match=message):
        run_import(f"city {options}")


def test_a_missing_file_is_noticed(run_import):
    for name in ("BS2_UE_5-10.mat", "delay_t003_tx000_r001.mat"):
        Path("city", name).unlink(missing_ok=True)
    with pytest.raises(SurveyError, match=r"user 5 and on is missing|lacks delay_t003_tx000_r001"):
        run_import("city --station 2")
