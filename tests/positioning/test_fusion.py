import itertools

import numpy as np
import pytest

from radiofix.errors import InputError
from radiofix.localisation.fixes import Reason
from radiofix.localisation.fusion import fuse
from radiofix_training.evaluation.metrics import score
from tests.positioning.fixes import make_fixes

TILTED = np.array([[2.0, 1.0], [1.0, 2.0]])


def test_stations_are_weighed_by_inverse_variance_along_each_axis():
    sure_of_x, sure_of_y = make_fixes([0, 0], np.diag([1, 9])), make_fixes([1, 1], np.diag([9, 1]))
    fixes, used = fuse([sure_of_x, sure_of_y])
    assert fixes.position_m[0] == pytest.approx([0.1, 0.9])
    assert used.all()
    assert fixes.region.area_m2 < sure_of_x.region.area_m2 / 2
    assert fixes.data_variance_m2 == pytest.approx(3 * fixes.model_variance_m2)


def test_a_repeated_measurement_changes_nothing():
    one, other = make_fixes([0, 0], TILTED), make_fixes([1, 2], 3.0)
    for once, repeated in [([one], [one] * 5), ([one, other], [one, other, one, one])]:
        expected, found = fuse(once).fixes, fuse(repeated).fixes
        assert found.position_m == pytest.approx(expected.position_m)
        assert found.region.covariance_m2 == pytest.approx(expected.region.covariance_m2)


def test_more_measurements_from_one_station_neither_shrink_the_region_nor_outvote_another():
    again = [make_fixes([0.1 * n, 0]) for n in range(3)]
    assert fuse(again, "aaa").fixes.region.area_m2 == pytest.approx(again[0].region.area_m2)
    assert fuse([*again, make_fixes([50, 0])], "aaab").fixes.reasons == [["stations_disagree"]]


@pytest.mark.parametrize("flag", [Reason.NO_SIGNAL, Reason.UNLIKE_SURVEY])
def test_a_flagged_station_is_left_out_however_sure_it_is(flag):
    fixes, used = fuse([make_fixes([0.5, 0], 1e-4, flag), make_fixes([1, 1])])
    assert (used.tolist(), fixes.status) == ([[False, True]], ["ok"])
    assert fixes.position_m[0] == pytest.approx([1, 1])


def test_unreliable_stations_that_agree_are_still_unreliable():
    flags = [Reason.UNLIKE_SURVEY, Reason.COMPETING_MODES, Reason.NO_SIGNAL]
    fixes, used = fuse([make_fixes([n, 0], flags=flag) for n, flag in enumerate(flags)])
    assert fixes.reasons == [["unlike_survey", "competing_modes"]]
    assert used.tolist() == [[True, True, False]]


def test_silence_from_all_is_no_signal():
    fixes, used = fuse([make_fixes([0, 0], flags=Reason.NO_SIGNAL)] * 2)
    assert (fixes.status, fixes.to_dicts()[0]["position_m"], used.any()) == (
        ["no_signal"],
        None,
        False,
    )


def test_two_that_agree_outvote_a_surer_third_in_any_order():
    heard = [make_fixes([0, 0]), make_fixes([1, 0]), make_fixes([30, 0], 0.01)]
    for order in itertools.permutations(range(3)):
        fixes, used = fuse([heard[index] for index in order])
        assert (used[0].tolist(), fixes.status) == ([index < 2 for index in order], ["ok"])
        assert fixes.position_m[0] == pytest.approx([0.5, 0])


@pytest.mark.parametrize("bystanders", [[], [make_fixes([5, 0], 1000.0)]])
def test_an_even_dispute_is_unreliable_with_a_region_that_holds_both_sides(bystanders):
    fixes, used = fuse([make_fixes([0, 0]), make_fixes([30, 0], 2.0), *bystanders])
    assert (fixes.reasons, used[0, :2].tolist()) == ([["stations_disagree"]], [True, False])
    assert fixes.region.holds([30, 0] - fixes.position_m)


@pytest.mark.parametrize("correlation", [0, 0.5])
def test_correlated_errors_are_still_covered(correlation):
    rng = np.random.default_rng(0)
    common, *own = rng.normal(size=(4, 4000, 2))
    heard = [make_fixes(correlation**0.5 * common + (1 - correlation) ** 0.5 * e) for e in own]
    scores = score(fuse(heard).fixes, np.zeros((4000, 2)))
    assert scores.coverage > 0.95 - 3 * (0.95 * 0.05 / 4000) ** 0.5
    assert scores.rmse_m == pytest.approx((2 * (1 + 2 * correlation) / 3) ** 0.5, rel=0.03)


def test_map_grid_coordinates_cost_no_precision():
    origin_m = np.array([600_000.0, 5_300_000.0])
    thin_m2 = np.array([[1, 0.999999], [0.999999, 1]]) * 1e-4
    near, far = (
        fuse([make_fixes(at_m, thin_m2), make_fixes(at_m + 0.01, 1e-4)]).fixes.position_m - at_m
        for at_m in (0 * origin_m, origin_m)
    )
    assert far == pytest.approx(near, abs=1e-6)


def test_batches_of_different_lengths_are_refused():
    with pytest.raises(InputError, match="one batch size"):
        fuse([make_fixes([0, 0]), make_fixes([[0, 0], [1, 1]])])


def test_an_unreliable_station_settles_which_side_of_a_dispute_is_given():
    witness = make_fixes([29, 0], 4.0, Reason.UNLIKE_SURVEY)
    fixes, used = fuse([make_fixes([0, 0]), make_fixes([30, 0], 2.0), witness])
    assert (fixes.reasons, used.tolist()) == ([["stations_disagree"]], [[False, True, False]])


def test_stations_that_barely_agree_get_a_wider_region():
    close, apart = (fuse([make_fixes([0, 0]), make_fixes([x_m, 0])]).fixes for x_m in (1, 6))
    assert apart.status == ["ok"]
    assert apart.region.area_m2 == pytest.approx(9 * close.region.area_m2)


def test_a_good_station_stays_ok_against_one_unreliable_station_but_not_against_two():
    good, objectors = (
        make_fixes([0, 0]),
        [make_fixes([x, 0], 1.0, Reason.UNLIKE_SURVEY) for x in (30, 31)],
    )
    assert fuse([good, objectors[0]]).fixes.status == ["ok"]
    fixes, used = fuse([good, *objectors])
    assert (fixes.reasons, used.tolist()) == ([["stations_disagree"]], [[True, False, False]])
