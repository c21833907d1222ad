from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from radiofix.errors import InputError
from radiofix.files.survey import Survey
from radiofix_training.channel.rays import Radio, Rays, csi_from_rays, survey_from_rays

RADIO = Radio(rows=2, columns=3, bandwidth_hz=1e6, fft_size=4, subcarriers=range(4))


def one_user(gain=(2,), delay_s=(0,), azimuth_deg=(0,), zenith_deg=(90,)):
    columns = np.broadcast_arrays([gain], delay_s, np.radians(azimuth_deg), np.radians(zenith_deg))
    return Rays(np.zeros((1, 2)), None, *columns)


def test_a_path_from_broadside_keeps_its_own_phase_at_every_element():
    assert_allclose(csi_from_rays(one_user(gain=[2j]), RADIO), np.full((1, 2, 3, 4), 1j), atol=1e-7)


def test_columns_turn_with_azimuth_and_rows_with_zenith():
    level = csi_from_rays(one_user(azimuth_deg=[30]), RADIO)[0, ..., 0]
    assert_allclose(level, [[1, 1j, -1]] * 2, atol=1e-7)
    raised = csi_from_rays(one_user(zenith_deg=[60]), RADIO)[0, ..., 0]
    assert_allclose(raised, [[1] * 3, [1j] * 3], atol=1e-7)


def test_a_delay_makes_the_phase_fall_with_frequency():
    tones = csi_from_rays(one_user(delay_s=[1e-6]), RADIO)[0, 0, 0]
    assert_allclose(tones, [1, -1j, -1, 1j], atol=1e-7)


def test_turning_the_array_with_the_user_changes_nothing():
    facing_north = csi_from_rays(one_user(azimuth_deg=[110]), replace(RADIO, facing_deg=0))
    assert_allclose(facing_north, csi_from_rays(one_user(azimuth_deg=[20]), RADIO), atol=1e-7)


def test_only_the_strongest_paths_within_the_symbol_count():
    rays = one_user(gain=[0.2, 8, 2, -4], delay_s=[0, 5e-6, 0, 0])
    assert_allclose(csi_from_rays(rays, replace(RADIO, paths=3)), -1, atol=1e-7)


def test_pieces_join_to_the_whole(monkeypatch):
    monkeypatch.setattr("radiofix.files.survey.CHUNK_BYTES", 1000)
    table = np.random.default_rng(0).random((4, 7, 3)) * 1e-6
    rays = Rays(np.arange(14.0).reshape(7, 2), np.arange(7) > 2, *table)
    pieces = list(survey_from_rays([rays], RADIO))
    assert len(pieces) == 4
    survey = Survey.join(pieces)
    assert_allclose(survey.csi, csi_from_rays(rays, RADIO), rtol=1e-6)
    assert_array_equal(survey.positions_m, rays.positions_m)
    assert_array_equal(survey.los, rays.los)


@pytest.mark.parametrize(
    "settings",
    [
        {"rows": 0},
        {"paths": 0},
        {"bandwidth_hz": np.nan},
        {"subcarriers": range(0)},
        {"fft_size": 1},
        {"rows": 10**5, "columns": 10**5},
    ],
)
def test_an_impossible_radio_is_refused(settings):
    with pytest.raises(InputError):
        Radio(**settings)
