"""A linear array with 16 subcarriers, surveyed on two days with a clock that is not locked."""

import numpy as np
import pytest

from radiofix.files.survey import Survey
from radiofix_training.channel.impairments import add_noise, delay, turn_phase
from tests.localisation.claims import covered, errors_m, margin, ok
from tests.localiser.training import train_on
from tests.sites import room_survey


def measured(samples, seed):
    rng, exact = np.random.default_rng(seed), room_survey(samples, seed, rows=1, subcarriers=16)
    csi = add_noise(delay(turn_phase(exact.csi[:, 0], rng), rng.uniform(-3, 3, samples)), 30, rng)
    return Survey(csi, exact.positions_m, run=rng.choice(["monday", "friday"], samples))


FRESH = measured(1000, seed=1)


@pytest.fixture(scope="module")
def localiser(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wideband")
    return train_on(measured(2600, seed=0), folder, members=1, epochs=10)


def test_fresh_positions_are_found_trusted_and_covered(localiser):
    fixes = localiser.locate(FRESH.csi)
    chance = margin(0.95, len(FRESH), localiser.card.method.calibration.positions)
    assert localiser.card.csi_shape == (8, 16)
    assert np.median(errors_m(fixes, FRESH.positions_m)) < 1.0
    assert ok(fixes).mean() >= 0.85
    assert covered(fixes, FRESH.positions_m).mean() >= 0.95 - chance


@pytest.mark.parametrize("taps", [0.37, -5.5])
def test_a_timing_offset_changes_nothing(localiser, taps):
    on_time, late = localiser.locate(FRESH.csi), localiser.locate(delay(FRESH.csi, taps))
    np.testing.assert_allclose(late.position_m, on_time.position_m, atol=0.01)
    assert late.reasons == on_time.reasons
