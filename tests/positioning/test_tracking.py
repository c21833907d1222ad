import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radiofix.errors import InputError
from radiofix.localisation.fixes import Reason
from radiofix.localisation.track_state import TrackState
from radiofix.localisation.tracking import track
from radiofix_training.evaluation.metrics import score
from tests.positioning.fixes import make_fixes

TIMES_S = np.arange(100) / 10
WALK_M = TIMES_S[:, None] * [1.0, 0.5]


@pytest.mark.parametrize("speed_m_per_s", [0, 1.4, 30, 90])
def test_a_noisy_drive_is_smoothed_and_covered_at_any_speed(speed_m_per_s):
    times_s = np.arange(400) / 10
    true_m = [600_000, 5_300_000] + speed_m_per_s * times_s[:, None] * [0.6, -0.8]
    noisy = make_fixes(true_m + np.random.default_rng(0).normal(0, 0.5, true_m.shape), 0.25)
    fixes, velocity_m_per_s, _ = track(noisy, 1.8e9 + times_s)
    assert score(fixes, true_m).rmse_m < 0.6 * score(noisy, true_m).rmse_m
    assert score(fixes, true_m).coverage > 0.92
    expected = speed_m_per_s * np.array([0.6, -0.8])
    assert velocity_m_per_s[50:].mean(axis=0) == pytest.approx(expected, abs=0.1)


def test_one_fix_repeated_at_a_standstill_is_not_averaged_away():
    still = make_fixes(np.zeros((300, 2)))
    assert (
        track(still, np.arange(300) / 100).fixes.region.area_m2[-1] > 0.9 * still.region.area_m2[0]
    )


def test_an_outlier_is_gated_and_said_to_be():
    seen_m = WALK_M.copy()
    seen_m[50] += 20
    fixes = track(make_fixes(seen_m, 0.04), TIMES_S).fixes
    assert fixes.position_m[40:] == pytest.approx(WALK_M[40:], abs=0.02)
    assert fixes.reasons[49:52] == [[], ["coasting", "track_unconfirmed"], []]


def test_a_gap_is_coasted_with_a_growing_region():
    flags = np.where((TIMES_S >= 5) & (TIMES_S < 8), Reason.NO_SIGNAL, 0)
    fixes = track(make_fixes(WALK_M, 0.04, flags), TIMES_S).fixes
    assert fixes.reasons[50:81] == [["coasting"]] * 30 + [[]]
    assert (np.diff(fixes.region.area_m2[49:80]) > 0).all()
    assert (np.diff(fixes.total_variance_m2[49:80], axis=0) > 0).all()
    assert fixes.position_m[79] == pytest.approx(WALK_M[79], abs=0.05)


@pytest.mark.parametrize("at", [1, 50])
def test_a_jump_is_followed_within_a_few_fixes_and_is_never_ok_at_the_old_place(at):
    true_m = WALK_M + (np.arange(100) >= at)[:, None] * [0, 40]
    fixes = track(make_fixes(true_m, 0.04), TIMES_S).fixes
    assert set(fixes.status[at + 4 :]) == {"ok"}
    assert score(fixes, true_m).silent_share == 0


def test_unreliable_fixes_never_make_an_ok_one_or_move_the_track_to_a_far_place():
    assert set(track(make_fixes(WALK_M, 0.04, Reason.UNLIKE_SURVEY), TIMES_S).fixes.status) == {
        "unreliable"
    }
    fooled = (TIMES_S >= 5) & (TIMES_S < 6)
    seen = make_fixes(WALK_M + 30 * fooled[:, None], 0.04, fooled * Reason.UNLIKE_SURVEY)
    fixes = track(seen, TIMES_S).fixes
    assert fixes.position_m[40:] == pytest.approx(WALK_M[40:], abs=0.05)
    assert (fixes.flags > 0).tolist() == fooled.tolist()


@pytest.mark.parametrize("before", [[Reason.UNLIKE_SURVEY], [0] * 9 + [Reason.UNLIKE_SURVEY] * 20])
def test_an_ok_fix_owes_nothing_to_a_track_that_rests_on_unreliable_ones(before):
    seen = make_fixes([[0, 0]] * len(before) + [[0.4, 0.4]], 0.04, [*before, 0])
    assert track(seen, TIMES_S[: len(seen)]).fixes.position_m[-1] == pytest.approx([0.4, 0.4])


def test_a_track_unheard_for_long_is_dropped():
    state = track(make_fixes(WALK_M, 0.04), TIMES_S).state
    silent = make_fixes([0, 0], flags=Reason.NO_SIGNAL)
    assert track(silent, 1e6, state).fixes.status == ["no_signal"]
    fixes = track(make_fixes([-7, 3]), 1e6, state).fixes
    assert (fixes.status, fixes.position_m[0].tolist()) == (["ok"], pytest.approx([-7, 3]))


STEPS = st.tuples(
    st.floats(-6, 2).map(lambda power: 10**power),
    st.sampled_from([0, 0.01, 5, 3000]),
    st.floats(-8, 6).map(lambda power: 10**power),
    st.sampled_from([1, 1e-6]),
    st.sampled_from([0, 0, 0, Reason.NO_SIGNAL, Reason.UNLIKE_SURVEY]),
)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(STEPS, min_size=2, max_size=12))
def test_every_state_that_is_given_out_is_taken_back_and_changes_nothing(steps):
    gaps_s, x_m, variance_m2, thinness, flags = map(np.array, zip(*steps, strict=True))
    shapes = np.ones((2, 2)) + thinness[:, None, None] * np.eye(2)
    seen = make_fixes(x_m[:, None] * [1, -1], variance_m2[:, None, None] * shapes, flags)
    times_s, state = np.cumsum(gaps_s), None
    whole = track(seen, times_s)
    for row, time_s in enumerate(times_s):
        fixes, _, state = track(seen[row : row + 1], time_s, state)
        assert fixes.status == ["no_signal"] or 0 < fixes.region.area_m2[0] < np.inf
    assert state == whole.state


@pytest.mark.parametrize(
    ("times_s", "cause"),
    [([1, 1], "must increase"), ([2, 1], "1.0 follows 2.0"), ([0, 1.8e12], "in seconds")],
)
def test_times_that_cannot_be_are_refused(times_s, cause):
    with pytest.raises(InputError, match=cause):
        track(make_fixes(WALK_M[:2]), times_s)


def test_any_damage_to_a_state_is_found():
    state = track(make_fixes([0, 0]), 0).state
    altered = [
        state[:i] + "AB"[state[i] == "A"] + state[i + 1 :] for i in range(0, len(state) - 4, 7)
    ]
    for damaged in ["", "é", "null", state[:-4], state + state, *altered]:
        with pytest.raises(InputError, match="state is damaged"):
            track(make_fixes([0, 0]), 1, damaged)


def test_impossible_numbers_under_a_good_checksum_are_refused():
    state = TrackState.decode(track(make_fixes([0, 0]), 0).state)
    leader, belief = state.leader, state.leader.belief
    for forged in [
        leader._replace(time_s=5.0),
        leader._replace(belief=belief._replace(means=belief.means * np.nan)),
        leader._replace(belief=belief._replace(weights=0 * belief.weights)),
        leader._replace(belief=belief._replace(covariances=-belief.covariances)),
    ]:
        with pytest.raises(InputError, match="state is damaged"):
            track(make_fixes([0, 0]), 9, state._replace(leader=forged).encode())
