"""`allocate_power`: from channel gains to the powers that carry the most."""

from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from radiofix.arrays import Floats
from radiofix.errors import InputError
from radiofix.power.neural import PowerNet, shipped_net
from radiofix.power.problem import Problem, check_problem
from radiofix.power.propagation import Propagation, propagate
from radiofix.power.rate import rate
from radiofix.power.uncertainty import Uncertainty, check_uncertainty
from radiofix.power.water_filling import Basin, Filling, water_fill

Method = Literal["auto", "neural", "water_filling"]
Solver = Literal["neural", "water_filling"]
Status = Literal["ok", "all_gains_zero"]
FallbackReason = Literal[
    "no_net_loaded",
    "channel_count_outside_net",
    "net_cannot_apply_caps",
    "all_gains_zero",
    "optimality_check_failed",
]


@dataclass(frozen=True)
class Allocations:
    """One allocation for each row of gains; a single list of gains is a batch of one.

    `power_w` is (batch, channels), and the rest have one item per row. The rates cost a good part
    of what the powers do, so are worked out when first read.
    """

    power_w: Floats
    water_level_w: Floats
    fallback_reason: list[FallbackReason | None]
    uncertainty: list[Propagation] | None
    _problem: Problem = field(repr=False)
    _asked: Method = field(repr=False)

    @property
    def status(self) -> list[Status]:
        dead = set(self._problem.dead_rows)
        return ["all_gains_zero" if row in dead else "ok" for row in range(len(self.power_w))]

    @property
    def method(self) -> list[Solver]:
        exact = self._asked == "water_filling"
        return ["water_filling" if exact or why else "neural" for why in self.fallback_reason]

    @cached_property
    def rate_bit_per_s_hz(self) -> Floats:
        return rate(self.power_w, self._problem.floors_w)

    @cached_property
    def rate_loss_bit_per_s_hz(self) -> Floats:
        """Against the optimum: zero unless `neural` was asked for."""
        if self._asked != "neural":
            return np.zeros(len(self.power_w))
        floors_w = self._problem.floors_w
        optimum = rate(water_fill(floors_w, self._problem.budget_w).power_w, floors_w)
        return np.maximum(optimum - self.rate_bit_per_s_hz, 0)

    @cached_property
    def unspent_w(self) -> Floats:
        """What is left of the budget when every channel that can carry anything is full."""
        problem = self._problem
        caps_w = problem.budget_w if problem.max_power_w is None else problem.max_power_w
        capacity_w = (caps_w * np.isfinite(problem.floors_w)).sum(axis=1)
        unspent_w: Floats = np.maximum(problem.budget_w - capacity_w, 0)
        return unspent_w

    def to_dicts(self) -> list[dict[str, Any]]:
        """The `allocations` of the HTTP reply, in plain Python types."""
        propagations = [_plain(propagation) for propagation in self.uncertainty or []]
        columns = {
            "status": self.status,
            "power_w": self.power_w.tolist(),
            "water_level_w": self.water_level_w.tolist(),
            "rate_bit_per_s_hz": self.rate_bit_per_s_hz.tolist(),
            "rate_loss_bit_per_s_hz": self.rate_loss_bit_per_s_hz.tolist(),
            "unspent_w": self.unspent_w.tolist(),
            "method": self.method,
            "fallback_reason": self.fallback_reason,
            "uncertainty": propagations or [None] * len(self.power_w),
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def allocate_power(
    *,
    amplitudes: ArrayLike | None = None,
    power_gains: ArrayLike | None = None,
    gains_db: ArrayLike | None = None,
    noise_w: ArrayLike,
    budget_w: float,
    method: Method = "auto",
    max_power_w: ArrayLike | None = None,
    uncertainty: Uncertainty | Mapping[str, Any] | None = None,
    net: PowerNet | Literal["shipped"] | None = "shipped",
) -> Allocations:
    """Share a power budget among parallel channels.

    Give one of amplitudes (|h|), power_gains (|h|²) and gains_db, as (channels,) or (batch,
    channels). noise_w and max_power_w are one number, one per channel or one per gain. `auto` and
    `water_filling` give the optimum; `neural` gives the net's own answer. Raises InputError.
    """
    if method not in ("auto", "neural", "water_filling"):
        raise InputError("method must be auto, neural or water_filling")
    gains = {"amplitudes": amplitudes, "power_gains": power_gains, "gains_db": gains_db}
    problem = check_problem(gains, noise_w, budget_w, max_power_w)
    floors_w, budget_w, caps_w = problem.floors_w, problem.budget_w, problem.max_power_w
    asked = None if uncertainty is None else check_uncertainty(uncertainty, floors_w.shape)
    net, misfit = _fitting_net(net, problem) if asked or method != "water_filling" else (None, None)

    reasons: list[FallbackReason | None] = [misfit if method == "auto" else None] * len(floors_w)
    if method == "neural":
        filling = _net_alone(problem, net, misfit)
    elif method == "auto" and net:
        filling, reasons = _net_checked(problem, net)
    else:
        filling = water_fill(floors_w, budget_w, caps_w)

    propagations = propagate(problem, asked, net) if asked else None
    return Allocations(filling.power_w, filling.level_w, reasons, propagations, problem, method)


def _fitting_net(
    net: PowerNet | Literal["shipped"] | None, problem: Problem
) -> tuple[PowerNet | None, FallbackReason | None]:
    """The net if it can take the problem, or else why it cannot."""
    if net == "shipped":
        net = shipped_net()
    if net is None:
        return None, "no_net_loaded"
    if not isinstance(net, PowerNet):
        raise InputError("net must be a PowerNet, such as PowerNet.load(path), or None")
    if problem.max_power_w is not None:
        return None, "net_cannot_apply_caps"
    if not net.fits(problem.floors_w.shape[1]):
        return None, "channel_count_outside_net"
    return net, None


def _net_alone(problem: Problem, net: PowerNet | None, misfit: FallbackReason | None) -> Filling:
    if net is None:
        raise InputError(f"method neural cannot answer ({misfit}); use auto or water_filling")
    basin = Basin.of(problem.floors_w, problem.budget_w)
    return basin.fill(net.depth_w(basin))


def _net_checked(problem: Problem, net: PowerNet) -> tuple[Filling, list[FallbackReason | None]]:
    basin = Basin.of(problem.floors_w, problem.budget_w)
    depth_w, optimal = basin.refine(net.depth_w(basin))
    reasons: list[FallbackReason | None] = [None] * len(optimal)
    failed = (~optimal).nonzero()[0].tolist()
    if failed:
        depth_w[failed] = Basin.of(problem.floors_w[failed], problem.budget_w).exact_depth_w()
    for row in failed:
        reasons[row] = "optimality_check_failed"
    for row in problem.dead_rows:
        reasons[row] = "all_gains_zero"
    return basin.fill(depth_w), reasons


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return _plain(vars(value)) if is_dataclass(value) else value
