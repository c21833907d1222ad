import numpy as np
import pytest

from radiofix_training.localiser.robust.forgeries import strongest_paths
from tests.localisation.claims import margin, ok, silent
from tests.localiser.training import train_on
from tests.sites import room_csi, room_survey

FRESH = room_survey(1000, seed=1)


def plane_wave(gain, cycles):
    return gain * np.exp(2j * np.pi * cycles * np.arange(16))[:, None] * np.ones((1, 4, 1, 2))


def test_paths_between_the_beams_are_found_strongest_first():
    waves = [plane_wave(1j, 0.113), plane_wave(0.5, -0.271), plane_wave(-0.2, 0.36)]
    (found,) = strongest_paths(sum(waves).astype(np.complex64))
    np.testing.assert_allclose(found, np.concatenate(waves), atol=0.1)


@pytest.fixture(scope="module")
def localiser(tmp_path_factory):
    return train_on(room_survey(3000), tmp_path_factory.mktemp("room"), members=2, epochs=40)


def test_the_room_as_it_was_surveyed_is_trusted(localiser):
    assert ok(localiser.locate(FRESH.csi)).mean() >= 0.95


@pytest.mark.parametrize("strengths", [(0.1, 0.4, 0.3), (1.0, 0.0, 0.3)], ids=["direct", "bounce"])
def test_a_path_blocked_since_the_survey_is_flagged_or_covered(localiser, strengths):
    fixes = localiser.locate(room_csi(FRESH.positions_m, strengths=strengths))
    assert silent(fixes, FRESH.positions_m).mean() <= 0.07 + margin(0.07, len(FRESH))
