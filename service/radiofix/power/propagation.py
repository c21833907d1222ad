"""How error on the amplitudes moves an allocation: Li et al., section III, by Monte Carlo."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from radiofix.arrays import Floats
from radiofix.power.laws import Laws, one_channel_laws
from radiofix.power.neural import PowerNet
from radiofix.power.problem import Problem, floors
from radiofix.power.statistics import Spread, kl_divergence, shared_edges, summarise
from radiofix.power.uncertainty import Uncertainty
from radiofix.power.water_filling import Basin, rate, water_fill

_GAINS_PER_BLOCK = 32_768  # Small enough to stay in the cache and to let other threads run.


@dataclass(frozen=True)
class Propagation:
    """The diagnostics of one allocation. The net's parts are None where no net fits."""

    water_filling: Spread
    neural: Spread | None
    kl_divergence: Floats | None
    """(channels,): KL(water-filling ‖ neural) in nats."""
    analytic: Laws | None
    """Given when exactly one channel is uncertain."""


def propagate(problem: Problem, asked: Uncertainty, net: PowerNet | None) -> list[Propagation]:
    """Each row starts from the seed, so its answer is the same alone as in any batch."""
    stds = np.asarray(asked.amplitude_std)
    return [_propagate_row(problem.row(row), std, asked, net) for row, std in enumerate(stds)]


def draw_floors(
    problem: Problem, std: Floats, samples: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """Blocks, (draws, channels), of the floors of a one-row problem with noisy amplitudes."""
    uncertain = np.flatnonzero(std)
    amplitudes = np.sqrt(problem.power_gains[0, uncertain])
    block = max(_GAINS_PER_BLOCK // len(std), 1)
    for start in range(0, samples, block):
        draws = min(block, samples - start)
        drawn = rng.standard_normal((draws, len(uncertain))) * std[uncertain] + amplitudes
        # NumPy is quick only along the axis that is contiguous, so that is made the longer one.
        floors_w = np.empty((draws, len(std)), order="F" if draws > len(std) else "C")
        floors_w[:] = problem.floors_w
        floors_w[:, uncertain] = floors(np.square(drawn), problem.noise_w[0, uncertain])
        yield floors_w


class _Tally:
    """One method's allocations, gathered block by block."""

    def __init__(self, problem: Problem, samples: int) -> None:
        self.draws_w = np.empty((problem.floors_w.shape[1], samples))
        self.mean_rate = 0.0
        self._true_floors_w = problem.floors_w
        self._filled = 0

    def add(self, power_w: Floats) -> None:
        self.draws_w[:, self._filled : self._filled + len(power_w)] = power_w.T
        self._filled += len(power_w)
        self.mean_rate += float(rate(power_w, self._true_floors_w).sum()) / self.draws_w.shape[1]


def _propagate_row(
    problem: Problem, std: Floats, asked: Uncertainty, net: PowerNet | None
) -> Propagation:
    budget_w, caps_w, bins = problem.budget_w, problem.max_power_w, asked.histogram_bins
    exact, neural = _Tally(problem, asked.samples), _Tally(problem, asked.samples)
    negative = np.zeros(len(std))
    for floors_w in draw_floors(problem, std, asked.samples, np.random.default_rng(asked.seed)):
        exact.add(water_fill(floors_w, budget_w, caps_w).power_w)
        if net:
            basin = Basin.of(floors_w, budget_w)
            depth_w = net.depth_w(basin)
            neural.add(basin.fill(depth_w).power_w)
            negative += (depth_w < basin.heights_w).sum(axis=0)

    draws_w = [exact.draws_w, neural.draws_w] if net else [exact.draws_w]
    for draws in draws_w:
        draws.sort(axis=1)
    edges_w = shared_edges(draws_w, bins, budget_w) if bins else None
    optimum_w = water_fill(problem.floors_w, budget_w, caps_w).power_w
    optimum = float(rate(optimum_w, problem.floors_w)[0])
    spread = summarise(exact.draws_w, optimum - exact.mean_rate, edges_w)
    laws = None
    if np.count_nonzero(std) == 1:
        laws = one_channel_laws(problem, int(std.argmax()), float(std.max()), bins is not None)
    if not net:
        return Propagation(spread, None, None, laws)
    return Propagation(
        spread,
        summarise(neural.draws_w, optimum - neural.mean_rate, edges_w, negative / asked.samples),
        kl_divergence(exact.draws_w, neural.draws_w, budget_w),
        laws,
    )
