"""The default recipe's promises, measured at positions that its bundle never saw."""

import numpy as np
import pytest

from radiofix import Localiser
from radiofix.errors import InputError
from radiofix_training.channel.impairments import add_noise, change_gain, kill_antennas, turn_phase
from tests.localisation.claims import covered, errors_m, giving, margin, ok, silent
from tests.sites import ROOM_M, room_csi, room_survey

FRESH = room_survey(2000, seed=2)
CSI, TRUE_M = FRESH.csi, FRESH.positions_m


@pytest.fixture(scope="module")
def localiser(robust_bundle):
    return Localiser.load(robust_bundle)


@pytest.fixture(scope="module")
def clean(localiser):
    return localiser.locate(CSI)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def chance(localiser, share):
    return margin(share, len(FRESH), localiser.card.method.calibration.positions)


def test_fixes_are_accurate_and_trusted_and_their_regions_small(clean):
    assert np.median(errors_m(clean, TRUE_M)) < 0.3
    assert ok(clean).mean() >= 0.95
    assert np.median(clean.region.area_m2) < ROOM_M.prod() / 100


def test_a_common_phase_changes_nothing(localiser, clean, rng):
    turned = localiser.locate(turn_phase(CSI, rng))
    np.testing.assert_allclose(turned.position_m, clean.position_m, atol=1e-3)
    np.testing.assert_allclose(turned.region.area_m2, clean.region.area_m2, rtol=0.01)
    assert turned.reasons == clean.reasons


@pytest.mark.parametrize("confidence", [0.5, 0.8, 0.95, 0.99])
def test_regions_hold_the_truth_as_often_as_they_say(localiser, confidence):
    coverage = covered(localiser.locate(CSI, confidence), TRUE_M).mean()
    assert coverage >= confidence - chance(localiser, confidence)
    # They may err on the safe side, since they also allow for a receiver worse than the survey's.
    assert 1 - coverage >= (1 - confidence) / 3 - chance(localiser, confidence)


def test_a_confidence_beyond_the_calibration_is_refused_with_the_highest_on_offer(localiser):
    with pytest.raises(InputError, match="at most") as refusal:
        localiser.locate(CSI[0], confidence=0.9999)
    highest = float(str(refusal.value).split()[-1])
    assert 0.95 <= highest <= 1 - 1 / localiser.card.samples
    assert localiser.locate(CSI[0], highest).region.confidence == highest


ORDINARY_FAULTS = {
    "gain error": lambda rng: change_gain(CSI, rng.uniform(-3, 3, len(CSI))),
    "noise": lambda rng: add_noise(CSI, 20, rng),
    "a dead antenna": lambda rng: kill_antennas(CSI, 1 / 32, rng),
}


@pytest.mark.parametrize("fault", ORDINARY_FAULTS)
def test_an_ordinary_receiver_still_gets_good_fixes(localiser, rng, fault):
    fixes = localiser.locate(ORDINARY_FAULTS[fault](rng))
    assert np.median(errors_m(fixes, TRUE_M)) < 0.6
    assert ok(fixes).mean() >= 0.85
    assert silent(fixes, TRUE_M).mean() <= 0.07 + chance(localiser, 0.07)


GRAVE_FAULTS = {
    "conjugated": lambda _: CSI.conj(),
    "antennas shuffled": lambda rng: CSI.reshape(len(CSI), -1)[:, rng.permutation(32)],
    "three dead antennas": lambda rng: kill_antennas(CSI, 3 / 32, rng),
    "a quarter of the antennas dead": lambda rng: kill_antennas(CSI, 0.25, rng),
    "as much noise as signal": lambda rng: add_noise(CSI, 0, rng),
    "8 dB too strong": lambda _: change_gain(CSI, 8),
    "8 dB too weak": lambda _: change_gain(CSI, -8),
}


@pytest.mark.parametrize("fault", GRAVE_FAULTS)
def test_a_failing_receiver_is_flagged_or_covered(localiser, rng, fault):
    fixes = localiser.locate(GRAVE_FAULTS[fault](rng))
    assert silent(fixes, TRUE_M).mean() <= 0.07 + chance(localiser, 0.07)


def test_pure_noise_at_a_plausible_level_is_unlike_the_survey(localiser, rng):
    noise = change_gain(add_noise(CSI, -80, rng), -80)
    assert giving(localiser.locate(noise), "unlike_survey").mean() >= 0.99


@pytest.mark.parametrize("scale", [1e-30, 1e-3, 1e3, 1e12])
def test_csi_in_other_units_is_unlike_the_survey(localiser, scale):
    fixes = localiser.locate(CSI[:100] * scale)
    assert (giving(fixes, "unlike_survey") & giving(fixes, "level_outside_survey")).all()


def test_a_transmitter_beyond_the_survey_is_flagged_or_covered(localiser):
    beyond_m = TRUE_M * [0.5, 1] + [ROOM_M[0] + 3, 0]
    fixes = localiser.locate(room_csi(beyond_m))
    assert silent(fixes, beyond_m).mean() <= 0.03 + chance(localiser, 0.03)


def test_exactly_the_fixes_outside_the_surveyed_area_say_so(localiser, rng):
    around_m = rng.uniform([-3, -1], ROOM_M + 3, (1000, 2))
    fixes = localiser.locate(room_csi(around_m))
    outside = giving(fixes, "outside_surveyed_area")
    assert outside.any()
    np.testing.assert_array_equal(outside, ~localiser.area.holds(fixes.position_m))
