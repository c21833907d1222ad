"""How error on the amplitudes moves an allocation: Li et al., section III, by Monte Carlo."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from radiofix.arrays import Floats
from radiofix.power.laws import Laws, one_channel_laws
from radiofix.power.neural import PowerNet
from radiofix.power.problem import Problem, floors
from radiofix.power.rate import rate
from radiofix.power.statistics import Spread, kl_divergence, shared_edges, summarise
from radiofix.power.uncertainty import Uncertainty
from radiofix.power.water_filling import Basin, water_fill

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


def _propagate_row(
    problem: Problem, std: Floats, asked: Uncertainty, net: PowerNet | None
) -> Propagation:
    budget_w, caps_w, bins = problem.budget_w, problem.max_power_w, asked.histogram_bins
    draws_w, negative = _draw_allocations(problem, std, asked, net)
    draws_w.sort()
    edges_w = shared_edges(draws_w, bins, budget_w) if bins else None
    optimum = rate(water_fill(problem.floors_w, budget_w, caps_w).power_w, problem.floors_w)[0]
    # The rate is a sum over channels, so its mean needs only each channel's own draws.
    losses = [optimum - rate(draws, problem.floors_w.T).sum() / asked.samples for draws in draws_w]
    laws = None
    if np.count_nonzero(std) == 1:
        laws = one_channel_laws(problem, int(std.argmax()), float(std.max()), bins is not None)
    return Propagation(
        water_filling=summarise(draws_w[0], losses[0], edges_w),
        neural=summarise(draws_w[1], losses[1], edges_w, negative) if net else None,
        kl_divergence=kl_divergence(draws_w[0], draws_w[1], budget_w) if net else None,
        analytic=laws,
    )


def _draw_allocations(
    problem: Problem, std: Floats, asked: Uncertainty, net: PowerNet | None
) -> tuple[Floats, Floats]:
    """Powers, (methods, channels, samples), and how often the net's are negative until clipped."""
    draws_w = np.empty((2 if net else 1, len(std), asked.samples))
    negative = np.zeros(len(std))
    start = 0
    for floors_w in draw_floors(problem, std, asked.samples, np.random.default_rng(asked.seed)):
        block_w = draws_w[:, :, start : start + len(floors_w)]
        block_w[0] = water_fill(floors_w, problem.budget_w, problem.max_power_w).power_w.T
        if net:
            basin = Basin.of(floors_w, problem.budget_w)
            depth_w = net.depth_w(basin)
            block_w[1] = basin.fill(depth_w).power_w.T
            negative += (depth_w < basin.heights_w).sum(axis=0)
        start += len(floors_w)
    return draws_w, negative / asked.samples
