"""The law of one channel's power when only its amplitude is uncertain, without sampling.

Power rises with |x|, so the power's CDF at y(x) is the folded Gaussian's CDF at |x|, and its
density follows from the Jacobian. Li et al., eq. (2), holds the level fixed. In the exact law the
k other channels that are on, and not full, share each watt that this one gives up.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from radiofix.arrays import Floats
from radiofix.power.problem import Problem, floors
from radiofix.power.water_filling import water_fill

_SPAN_IN_STD = 6.0
_QUADRATURE_POINTS = 513
_CURVE_POINTS = 129

_Response = Callable[[Floats], tuple[Floats, Floats]]
"""From the channel's floors to its power, and the power it gains for each watt its floor sinks."""


@dataclass(frozen=True)
class Curve:
    """The continuous part of a law, at rising powers."""

    power_w: Floats
    pdf_per_w: Floats
    cdf: Floats


@dataclass(frozen=True)
class Law:
    probability_off: float
    mean_w: float
    std_w: float
    curve: Curve | None


@dataclass(frozen=True)
class Laws:
    channel: int
    """Counted from 0."""
    fixed_level: Law
    exact: Law


@dataclass(frozen=True)
class _Amplitude:
    """|x| for Gaussian x. The paper drops the negative branch, which also has a positive gain."""

    mean: float
    std: float

    def cdf(self, values: Floats) -> Floats:
        erfc = np.vectorize(math.erfc, otypes=[float])
        scale = self.std * math.sqrt(2)
        share: Floats = erfc((self.mean - values) / scale) - erfc((self.mean + values) / scale)
        return share / 2

    def pdf(self, values: Floats) -> Floats:
        branches = (np.stack([values, -values]) - self.mean) / self.std
        density: Floats = np.exp(-(branches**2) / 2).sum(axis=0)
        return density / (self.std * math.sqrt(2 * math.pi))


def one_channel_laws(problem: Problem, channel: int, std: float, with_curves: bool) -> Laws:
    """Both laws for a problem of one row."""
    budget_w, caps_w = problem.budget_w, problem.max_power_w
    cap_w = math.inf if caps_w is None else float(caps_w[0, channel])
    level_w = float(water_fill(problem.floors_w, budget_w, caps_w).level_w[0])
    others = np.arange(problem.floors_w.shape[1]) != channel

    def fixed_level(floors_w: Floats) -> tuple[Floats, Floats]:
        return np.clip(level_w - floors_w, 0, cap_w), np.ones_like(floors_w)

    def exact(floors_w: Floats) -> tuple[Floats, Floats]:
        rows_w = np.where(others, problem.floors_w, floors_w[:, None])
        power_w = water_fill(rows_w, budget_w, caps_w).power_w
        free = others & (power_w > 0) & (power_w < (np.inf if caps_w is None else caps_w))
        sharing = free.sum(axis=1)
        return power_w[:, channel], sharing / (sharing + 1)

    # The channel turns on when its floor sinks below the level of the others alone. If they cannot
    # take the whole budget, it is always on.
    alone = water_fill(np.where(others, problem.floors_w, np.inf), budget_w, caps_w)
    spare = alone.power_w.sum() < budget_w * (1 - 1e-12)
    amplitude = _Amplitude(math.sqrt(problem.power_gains[0, channel]), std)
    noise_w = problem.noise_w[0, channel]
    laws = (
        _law(amplitude, noise_w, response, on_below_w if cap_w else 0.0, cap_w, with_curves)
        for response, on_below_w in (
            (fixed_level, level_w),
            (exact, math.inf if spare else float(alone.level_w[0])),
        )
    )
    return Laws(channel, *laws)


def _law(
    amplitude: _Amplitude,
    noise_w: Floats,
    response: _Response,
    on_below_w: float,
    cap_w: float,
    with_curve: bool,
) -> Law:
    # sqrt(N0 λ), as eq. (1) implies. The paper's text prints sqrt(N0 / λ).
    cut_off = math.sqrt(noise_w) / math.sqrt(on_below_w) if on_below_w else math.inf
    scores = np.linspace(-_SPAN_IN_STD, _SPAN_IN_STD, _QUADRATURE_POINTS)
    weights = np.exp(-(scores**2) / 2)
    power_w, _ = response(floors((amplitude.mean + amplitude.std * scores) ** 2, noise_w))
    unit_w = float(power_w.max()) or 1.0  # At a fixed level, a square could overflow.
    mean = np.average(power_w / unit_w, weights=weights)
    return Law(
        probability_off=float(amplitude.cdf(np.array(cut_off))),
        mean_w=unit_w * float(mean),
        std_w=unit_w * math.sqrt(np.average((power_w / unit_w - mean) ** 2, weights=weights)),
        curve=_curve(amplitude, noise_w, response, cut_off, cap_w) if with_curve else None,
    )


def _curve(
    amplitude: _Amplitude, noise_w: Floats, response: _Response, cut_off: float, cap_w: float
) -> Curve:
    reach = _SPAN_IN_STD * amplitude.std
    last = amplitude.mean + reach
    values = np.linspace(min(max(cut_off, amplitude.mean - reach), last), last, _CURVE_POINTS)
    floors_w = floors(values**2, noise_w)
    power_w, slope = response(floors_w)
    with np.errstate(all="ignore"):  # Where many amplitudes give one power there is no density.
        pdf_per_w = amplitude.pdf(values) * values / (2 * floors_w * slope)
    kept = np.isfinite(pdf_per_w) & (values >= cut_off) & (power_w < cap_w)
    return Curve(power_w[kept], pdf_per_w[kept], amplitude.cdf(values[kept]))
