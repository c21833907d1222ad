"""A site with an annex, far from the room, whose channels are those of the room's west end."""

import numpy as np
import pytest

from radiofix.files.survey import Survey
from tests.localisation.claims import errors_m, giving, margin, ok, silent
from tests.localiser.training import train_on
from tests.sites import room_survey

WEST_END_M, TO_ANNEX_M = 6.0, np.array([0.0, 30.0])


def site(samples, seed):
    room, twin = room_survey(samples, seed), room_survey(samples, seed + 100)
    twin = twin[twin.positions_m[:, 0] < WEST_END_M]
    return Survey.join(
        [Survey(room.csi, room.positions_m), Survey(twin.csi, twin.positions_m + TO_ANNEX_M)]
    )


SURVEY, FRESH = site(2400, seed=0), site(1000, seed=1)
TWINNED = FRESH[FRESH.positions_m[:, 0] < WEST_END_M - 1]
UNIQUE = FRESH[FRESH.positions_m[:, 0] > WEST_END_M + 1]
OPTIONS = {"members": 1, "epochs": 20}


@pytest.fixture(scope="module")
def localiser(tmp_path_factory):
    return train_on(SURVEY, tmp_path_factory.mktemp("twins"), **OPTIONS)


def test_a_channel_that_two_places_share_gives_competing_modes(localiser):
    fixes = localiser.locate(TWINNED.csi)
    assert giving(fixes, "competing_modes").mean() >= 0.75
    assert silent(fixes, TWINNED.positions_m).mean() <= 0.05 + margin(0.05, len(TWINNED))


def test_the_modes_name_both_places(localiser):
    in_room_m = TWINNED.positions_m % [np.inf, TO_ANNEX_M[1]]
    listed = localiser.locate(TWINNED.csi, modes=True).modes
    for places_m in (in_room_m, in_room_m + TO_ANNEX_M):
        found = [
            any(np.hypot(*(mode.position_m - place_m)) < 2 for mode in modes)
            for modes, place_m in zip(listed, places_m, strict=True)
        ]
        assert np.mean(found) >= 0.75


def test_the_rest_of_the_site_is_still_found_and_trusted(localiser):
    fixes = localiser.locate(UNIQUE.csi)
    assert ok(fixes).mean() >= 0.9
    assert np.median(errors_m(fixes, UNIQUE.positions_m)) < 1.0


def test_a_seed_reproduces_the_bundle(localiser, tmp_path):
    assert train_on(SURVEY, tmp_path, **OPTIONS).version == localiser.version
