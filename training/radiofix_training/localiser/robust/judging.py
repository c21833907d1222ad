"""Fitting the judge to the trials: whom to believe, the region's shape, and what to distrust."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from radiofix.arrays import Floats
from radiofix.localisation.calibration import REGION_CUES, RegionShape
from radiofix.localisation.gate import NET_CUES, PLACE_CUES, Gate
from radiofix.localisation.mixture import (
    MEAN,
    as_components,
    covariance,
    determinant,
    squared_distance,
)
from radiofix.localisation.robust import Judge, Verdict, weigh
from radiofix_training.evaluation.metrics import errors_m
from radiofix_training.localiser.robust.trials import Condition, Trials

IMPORTANCE = np.array([1.0, 1.0, 0.5, 0.1, 0.0])  # Of each `Condition`
TAIL = 5.0  # Student's degrees of freedom: a rare gross miss must not set every region's size.
SHRINKAGE = 0.5  # Towards the starting values; this many places' worth of log likelihood
WORTH_SEARCHING = 0.97  # The memory is searched only if that leaves this share of the error.
MOST_TRIALS = 6000  # Fitted on. A few dozen numbers need no more.


def fit_judge(
    trials: Trials, positions_m: Floats, places: int, unit_m2: float, rng: np.random.Generator
) -> Judge:
    """positions_m: the surveyed ones. places: how many different places were tried."""
    useful = np.flatnonzero(IMPORTANCE[trials.condition])
    some = trials.take(rng.permutation(useful)[:MOST_TRIALS])
    site = as_components(positions_m.mean(axis=0), np.cov(positions_m.T) + unit_m2 * np.eye(2))
    fitted = _fit_gate(some, site, places, unit_m2)
    gates = [fitted.model_copy(update={"sharpness": s}) for s in (0.7, 1.0, 1.5, 2.0, 3.0, 5.0)]
    errors = [_typical_error(some, weigh(some.evidence, gate, unit_m2)) for gate in gates]
    nets_alone = _typical_error(some, weigh(some.evidence, None, unit_m2))
    gate = gates[int(np.argmin(errors))] if min(errors) < WORTH_SEARCHING * nets_alone else None
    return Judge(
        unit_m2=unit_m2,
        gate=gate,
        shape=_fit_shape(some, weigh(some.evidence, gate, unit_m2), places, unit_m2),
        worst_misfit=_worst_misfit(weigh(trials.evidence, gate, unit_m2).misfit, trials),
        least_genuine=_least_genuine(trials),
        far_m=0.05 * float(np.hypot(*np.ptp(positions_m, axis=0))),
    )


def relax_judge(judge: Judge, trials: Trials) -> Judge:
    """The same judge, accepting what a new survey shows to be honest."""
    misfit = weigh(trials.evidence, judge.gate, judge.unit_m2).misfit
    worst = max(judge.worst_misfit, _worst_misfit(misfit, trials))
    least = min(judge.least_genuine, _least_genuine(trials))
    return judge.model_copy(update={"worst_misfit": worst, "least_genuine": least})


def _fit_gate(trials: Trials, site: Floats, places: int, unit_m2: float) -> Gate:
    """Maximum likelihood, with the voters as the components of a mixture."""
    nets, *_, places_m, _, cues = trials.evidence
    if places_m is None or cues is None:
        raise ValueError("the trials did not search the memory")
    searches = cues.places.shape[1]

    def gate_of(numbers: Floats) -> Gate:
        odds, log_variance = numbers[2 * NET_CUES :].reshape(2, searches, PLACE_CUES).tolist()
        return Gate(
            net_odds=numbers[:NET_CUES].tolist(),
            place_odds=odds,
            place_log_variance=log_variance,
            site=site.tolist(),
            sharpness=1.0,
        )

    def log_likelihood(numbers: Floats) -> Floats:
        gate = gate_of(numbers)
        votes, log_odds = gate.votes(nets, places_m, cues, unit_m2), gate.log_odds(cues)
        spread_m2 = covariance(votes)
        # Nets that are right but overconfident must not lose the vote: the region allows for it.
        widening = np.exp(cues.nets @ numbers[NET_CUES : 2 * NET_CUES])
        spread_m2[:, 0] = nets.total_m2 * widening[:, None, None]
        densities = _log_density(trials.true_m[:, None] - votes[..., MEAN], spread_m2)
        return np.asarray(logsumexp(log_odds + densities, axis=1) - logsumexp(log_odds, axis=1))

    start = np.zeros(2 * NET_CUES + 2 * searches * PLACE_CUES)
    odds, log_variance = start[2 * NET_CUES :].reshape(2, searches, PLACE_CUES)
    odds[:], log_variance[:] = (0, 0, 1, -1, -0.5, -0.5), (0, 1, 0, 0.3, 0.3, 0)
    return gate_of(_maximise(log_likelihood, start, trials, places))


def _fit_shape(trials: Trials, verdict: Verdict, places: int, unit_m2: float) -> RegionShape:
    error_m = trials.true_m - verdict.moments.mean_m

    def shape_of(numbers: Floats) -> RegionShape:
        return RegionShape(log_scales=numbers.reshape(REGION_CUES, 3).tolist())

    def log_likelihood(numbers: Floats) -> Floats:
        region_m2 = shape_of(numbers).covariance_m2(verdict.moments, verdict.misfit, unit_m2)
        return _log_density(error_m, region_m2)

    start = np.zeros((REGION_CUES, 3))
    # Trials with single nets cannot weigh their disagreement, and already include its effect.
    start[0, 1:] = -1.5, -3
    return shape_of(_maximise(log_likelihood, start.ravel(), trials, places))


def _worst_misfit(misfit: Floats, trials: Trials) -> float:
    """Above nearly every honest sample's misfit, and below that of noise if the array can tell."""
    honest = misfit[trials.condition <= Condition.ORDINARY_RECEIVER]
    noise = misfit[trials.condition == Condition.NOISE]
    surveyed = misfit[trials.condition == Condition.AS_SURVEYED]
    limit = min(np.quantile(honest, 0.99), np.quantile(noise, 0.003))
    return float(max(limit, np.quantile(surveyed, 0.8)))


def _least_genuine(trials: Trials) -> float:
    """Below that of nearly every honest sample, in each condition by itself."""
    honest = np.unique(trials.condition[trials.condition <= Condition.ORDINARY_RECEIVER])
    groups = (trials.evidence.genuine[trials.condition == condition] for condition in honest)
    return float(min(np.quantile(group, 0.01, method="lower") for group in groups))


def _typical_error(trials: Trials, verdict: Verdict) -> float:
    """The geometric mean of the median and the RMS error, so that neither is given up."""
    error_m = errors_m(verdict.moments.mean_m, trials.true_m)
    error_m = error_m[trials.condition == Condition.AS_SURVEYED]
    return float(np.sqrt(np.median(error_m) * np.sqrt(np.mean(error_m**2))))


def _log_density(offset_m: Floats, scale_m2: Floats) -> Floats:
    """Of a Student's t in two dimensions, but for a constant."""
    distance = np.log1p(squared_distance(offset_m, scale_m2) / TAIL)
    density: Floats = -(TAIL / 2 + 1) * distance - np.log(determinant(scale_m2)) / 2
    return density


def _maximise(
    log_likelihood: Callable[[Floats], Floats], start: Floats, trials: Trials, places: int
) -> Floats:
    importance = IMPORTANCE[trials.condition]

    def cost(numbers: Floats) -> float:
        shrinkage = SHRINKAGE * np.sum((numbers - start) ** 2) / places
        return float(shrinkage - np.average(log_likelihood(numbers), weights=importance))

    bounds = [(value - 8, value + 8) for value in start]
    best = minimize(
        cost, start, method="L-BFGS-B", bounds=bounds, options={"maxiter": 60, "ftol": 1e-5}
    )
    return best.x
