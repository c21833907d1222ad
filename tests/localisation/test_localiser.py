"""What holds for a bundle of any recipe."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from radiofix import Localiser
from radiofix.errors import BundleError, InputError
from radiofix.files.bundle import pack_arrays, read_bundle, write_bundle
from radiofix.localisation.localiser import BLOCK, PROBES_FILE
from tests.localisation.claims import errors_m, giving
from tests.sites import ROOM_M, room_survey

FRESH = room_survey(BLOCK + 44, seed=1)


@pytest.fixture(scope="module", params=["paper_bundle", "robust_bundle"])
def path(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def localiser(path):
    return Localiser.load(path)


def numbers(fixes):
    return np.column_stack([fixes.position_m, fixes.total_variance_m2, *fixes.region[1:3]])


def test_a_stored_bundle_still_locates(localiser):
    guess_m = np.hypot(*(FRESH.positions_m - ROOM_M / 2).T)
    error_m = errors_m(localiser.locate(FRESH.csi), FRESH.positions_m)
    assert np.median(error_m) < np.median(guess_m) / 4


def test_a_sample_gets_the_same_fix_alone_as_in_a_batch(localiser):
    together = localiser.locate(FRESH.csi)
    for row in (0, 1, BLOCK - 1, BLOCK, len(FRESH) - 1):
        alone = localiser.locate(FRESH.csi[row])
        np.testing.assert_allclose(numbers(alone)[0], numbers(together)[row], 5e-3, 1e-4)
        assert alone.reasons == [together.reasons[row]]


def test_threads_do_not_disturb_each_other_or_the_callers_array(localiser):
    csi = FRESH.csi.copy()
    batches = np.array_split(csi, 12)
    with ThreadPoolExecutor(4) as threads:
        at_once = [fixes.to_dicts() for fixes in threads.map(localiser.locate, batches)]
    assert at_once == [localiser.locate(batch).to_dicts() for batch in batches]
    np.testing.assert_array_equal(csi, FRESH.csi)


def test_all_zero_csi_has_no_signal_and_leaves_its_neighbours_alone(localiser):
    csi = FRESH.csi[:3] * np.array([1, 0, 1]).reshape(3, 1, 1, 1)
    first, empty, last = localiser.locate(csi, max_error_m=1e-9, modes=True).to_dicts()
    nothing = dict.fromkeys(["position_m", "variance_m2", "region", "modes"])
    assert empty == {"status": "no_signal", "reasons": [], **nothing}
    expected_m = localiser.locate(FRESH.csi[:3:2]).position_m
    np.testing.assert_allclose([first["position_m"], last["position_m"]], expected_m, atol=1e-3)


@pytest.mark.parametrize("size", [1e-44, 1e-30, 1e15])
def test_extreme_csi_gives_a_finite_fix(localiser, size):
    one_antenna = np.eye(1, 32)[0]
    shapes = [FRESH.csi[0].ravel() / np.abs(FRESH.csi[0]).max() / 2, np.ones(32), one_antenna]
    fixes = localiser.locate(np.array(shapes, complex) * size, modes=True)
    assert np.isfinite(numbers(fixes)).all()
    assert (fixes.region.semi_minor_m > 0).all()
    assert "null" not in json.dumps(fixes.to_dicts(), allow_nan=False)


def test_csi_too_large_to_compute_with_is_refused(localiser):
    with pytest.raises(InputError, match="beyond"):
        localiser.locate(np.full(32, 1e30 + 0j))


def test_confidence_scales_the_region_and_nothing_else(localiser):
    half, most = (localiser.locate(FRESH.csi, confidence) for confidence in (0.5, 0.99))
    scale = localiser.radius(0.99) / localiser.radius(0.5)
    assert scale > 1
    np.testing.assert_allclose(numbers(most), numbers(half) * [1, 1, 1, 1, scale, scale], 1e-6)


def test_a_higher_confidence_never_gives_a_smaller_region(localiser):
    radii = [localiser.radius(confidence) for confidence in np.linspace(0.001, 0.99, 1000)]
    assert radii == sorted(radii)


@pytest.mark.parametrize("value", [0, 1, 95, -0.5, np.nan])
def test_a_confidence_that_is_no_probability_is_refused(localiser, value):
    with pytest.raises(InputError, match="confidence"):
        localiser.locate(FRESH.csi[0], confidence=value)


@pytest.mark.parametrize("value", [0, -1, np.nan])
def test_a_limit_that_is_no_distance_is_refused(localiser, value):
    with pytest.raises(InputError, match="max_error_m"):
        localiser.locate(FRESH.csi[0], max_error_m=value)


def test_exactly_the_regions_that_reach_beyond_max_error_are_flagged(localiser):
    reach_m = localiser.locate(FRESH.csi).region.semi_major_m
    fixes = localiser.locate(FRESH.csi, max_error_m=np.median(reach_m))
    too_large = giving(fixes, "region_too_large")
    np.testing.assert_array_equal(too_large, reach_m > np.median(reach_m))
    assert set(np.array(fixes.status)[too_large]) == {"unreliable"}


def test_modes_come_on_request_with_the_heaviest_first(localiser):
    assert "modes" not in localiser.locate(FRESH.csi[0]).to_dicts()[0]
    fixes = localiser.locate(FRESH.csi, modes=True)
    for modes in fixes.modes:
        weights = [mode.weight for mode in modes]
        assert weights == sorted(weights, reverse=True)
        assert 0.9 < sum(weights) < 1 + 1e-6
    heaviest_m = np.array([modes[0].position_m for modes in fixes.modes])
    assert np.median(errors_m(fixes, heaviest_m) / fixes.region.semi_major_m) < 0.5


def test_it_knows_the_positions_that_it_was_trained_on(localiser):
    assert localiser.was_trained_on(room_survey(3000).positions_m).all()
    assert not localiser.was_trained_on(FRESH.positions_m).any()


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("position_m", lambda recorded: recorded + 1),
        ("position_m", lambda recorded: recorded * np.nan),
        ("total_variance_m2", lambda recorded: recorded * 2),
        ("semi_major_m", lambda recorded: recorded * 2),
        ("csi", lambda recorded: recorded[::-1]),
    ],
)
def test_a_bundle_that_does_not_repeat_its_probes_is_refused(path, tmp_path, name, change):
    bundle = read_bundle(path)
    probes = bundle.arrays(PROBES_FILE)
    altered = pack_arrays(**probes | {name: change(probes[name])})
    write_bundle(replace(bundle, files={**bundle.files, PROBES_FILE: altered}), tmp_path)
    with pytest.raises(BundleError, match="probes"):
        Localiser.load(tmp_path)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"origin_m": [100, 100]}, "probes"),
        ({"members": 1}, "probes"),
        ({"members": 33}, "lacks member"),
        ({"cell_m": -1}, "cell_m"),
    ],
)
def test_a_bundle_whose_card_was_edited_is_refused(path, tmp_path, changes, cause):
    bundle = read_bundle(path)
    write_bundle(replace(bundle, card={**bundle.card, **changes}), tmp_path)
    with pytest.raises(BundleError, match=cause):
        Localiser.load(tmp_path)
