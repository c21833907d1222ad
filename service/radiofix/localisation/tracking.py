"""A track through a transmitter's fixes. The caller keeps the state between calls."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from radiofix.arrays import Floats
from radiofix.errors import InputError
from radiofix.localisation.derived import derived_fixes, variance_ratios
from radiofix.localisation.fixes import Fixes, Reason
from radiofix.localisation.motion import Belief
from radiofix.localisation.track_state import LATEST_TIME_S, Hypothesis, TrackState

GATE = 20.0  # The squared Mahalanobis distance beyond which a fix is not of this track
FIXES_TO_TAKE_OVER = 3
UNRELIABLE_DOUBT = 9.0  # Multiplies the covariance of an unreliable fix
LOST_AFTER_S = 60.0

LASTING_WHEN_MOVING, LASTING_WHEN_STILL = 0.1, 0.9
"""The share of a fix's variance that averaging cannot remove. A localiser errs the same way at
nearby places, and exactly the same way at one place."""
CREEPING_M_PER_S = 0.5


class Track(NamedTuple):
    fixes: Fixes
    velocity_m_per_s: Floats  # (batch, 2)
    state: str


class _Fix(NamedTuple):
    time_s: float
    position_m: Floats
    covariance_m2: Floats
    ratios: Floats
    flags: int


def track(fixes: Fixes, time_s: ArrayLike, state: str | None = None) -> Track:
    """Filter one transmitter's fixes, one for each time. Each answer uses only earlier fixes.

    state: that of the previous call's `Track`, to carry on from it.
    """
    now = TrackState() if state is None else TrackState.decode(state)
    times_s = _checked_times(time_s, len(fixes), now.time_s)
    columns = (fixes.position_m, fixes.region.covariance_m2, variance_ratios(fixes))
    motion = np.full((len(fixes), 4), np.nan)
    covariance_m2, ratios = np.full((2, len(fixes), 2, 2), np.nan)
    flags = np.empty(len(fixes), np.int64)
    for row, fix in enumerate(map(_Fix, times_s.tolist(), *columns, fixes.flags.tolist())):
        now, flags[row] = _step(now, fix)
        if now.leader is not None:
            mean, covariance = _predicted(now.leader, fix.time_s).moments()
            motion[row], covariance_m2[row] = mean, covariance[:2, :2] + now.leader.lasting_m2
            ratios[row] = now.leader.ratios
    filtered = derived_fixes(motion[:, :2], covariance_m2, ratios, flags, fixes.region.confidence)
    return Track(filtered, motion[:, 2:], now.encode())


def _checked_times(time_s: ArrayLike, samples: int, after_s: float) -> Floats:
    times_s = np.atleast_1d(np.asarray(time_s, np.float64))
    if times_s.shape != (samples,):
        raise InputError(f"time_s has {times_s.size} values for {samples} samples; send one each")
    if not (np.abs(times_s) <= LATEST_TIME_S).all():
        raise InputError(f"time_s must be in seconds, and within ±{LATEST_TIME_S:g}")
    before_s = np.append(after_s, times_s[:-1])
    if (late := times_s <= before_s).any():
        index = late.argmax()
        raise InputError(
            f"time_s must increase, but {times_s[index]} follows "
            f"{before_s[index]}{'' if index else ', the last time in state'}"
        )
    return times_s


def _step(state: TrackState, fix: _Fix) -> tuple[TrackState, int]:
    """The state after one fix, and the flags of the answer."""
    leader, rival = (
        None if known is None or fix.time_s - known.time_s > LOST_AFTER_S else known
        for known in (state.leader, state.rival)
    )
    if fix.flags & Reason.NO_SIGNAL:
        return TrackState(fix.time_s, leader, rival), Reason.COASTING if leader else fix.flags
    if leader is None or (leader.support <= 0 and not fix.flags):
        return TrackState(fix.time_s, _started(fix)), fix.flags
    followed, likelihood = _followed(leader, fix)
    challenger, rival_likelihood = _followed(rival, fix) if rival and not fix.flags else (None, 0)
    if followed and likelihood >= rival_likelihood:
        return TrackState(fix.time_s, followed, rival if fix.flags else None), fix.flags
    if fix.flags:
        return TrackState(fix.time_s, leader, rival), fix.flags | Reason.COASTING
    # An outlier or a jump: only the next few fixes can tell which.
    rival = challenger or _started(fix)
    if rival.support >= FIXES_TO_TAKE_OVER:
        return TrackState(fix.time_s, rival), 0
    return TrackState(fix.time_s, leader, rival), Reason.COASTING | Reason.TRACK_UNCONFIRMED


def _started(fix: _Fix) -> Hypothesis:
    belief = Belief.start(fix.position_m, fix.covariance_m2)
    return Hypothesis(fix.time_s, int(not fix.flags), np.zeros((2, 2)), fix.ratios, belief)


def _followed(known: Hypothesis, fix: _Fix) -> tuple[Hypothesis | None, float]:
    """The hypothesis after the fix and the fix's likelihood; None and 0 outside the gate."""
    covariance_m2 = fix.covariance_m2 * (UNRELIABLE_DOUBT if fix.flags else 1)
    update = _predicted(known, fix.time_s).given(fix.position_m, covariance_m2)
    if update.squared_distance > GATE:
        return None, 0
    lasting_m2 = _lasting_m2(update.belief, fix.covariance_m2)
    # Once a run of unreliable fixes outweighs one good fix, the next good one starts afresh.
    support = min(known.support, 1) - 1 / UNRELIABLE_DOUBT if fix.flags else known.support + 1
    followed = Hypothesis(fix.time_s, support, lasting_m2, fix.ratios, update.belief)
    return followed, update.likelihood


def _predicted(known: Hypothesis, time_s: float) -> Belief:
    return known.belief if time_s == known.time_s else known.belief.after(time_s - known.time_s)


def _lasting_m2(belief: Belief, fix_m2: Floats) -> Floats:
    """The filters take errors as independent: give back this much of what they averaged away."""
    velocity = belief.weights @ belief.means[:, 2:]
    stillness = 1 / (1 + (velocity @ velocity / CREEPING_M_PER_S**2) ** 2)
    lasting = LASTING_WHEN_MOVING + (LASTING_WHEN_STILL - LASTING_WHEN_MOVING) * stillness
    own_m2 = belief.weights @ (belief.covariances[:, 0, 0] + belief.covariances[:, 1, 1])
    lasting_m2: Floats = lasting * max(0, 1 - own_m2 / fix_m2.trace()) * fix_m2
    return lasting_m2
