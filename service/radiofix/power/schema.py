"""The JSON of `POST /allocate-power`. This checks types; `allocate_power` checks values."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from radiofix.fields import expecting
from radiofix.power.allocation import (
    Allocations,
    FallbackReason,
    Method,
    Solver,
    Status,
    allocate_power,
)
from radiofix.power.neural import PowerNet
from radiofix.power.problem import MAX_CHANNELS
from radiofix.power.uncertainty import MAX_DRAWN_GAINS, Uncertainty, drawn_gains

SMALL_WORK = 4096
"""A request with no more `work` than this takes about a millisecond at most."""

_WORK_PER_ROW = 16
_WORK_PER_PROPAGATION = 2 * SMALL_WORK


_Row = Annotated[list[float], Field(fail_fast=True)]
_Rows = Annotated[list[_Row], Field(fail_fast=True)]
_FIRST_MATCH = Field(union_mode="left_to_right")
_Gains = Annotated[
    _Row | _Rows, _FIRST_MATCH, expecting("a list of numbers or a list of such lists")
]
_PerChannel = Annotated[
    float | _Row | _Rows,
    _FIRST_MATCH,
    expecting("a number, a list of numbers or a list of such lists"),
]


class UncertaintyRequest(BaseModel):
    """Independent Gaussian error on the amplitudes |h|, whichever way the gains are given."""

    model_config = ConfigDict(strict=True, extra="forbid")

    amplitude_std: _PerChannel = Field(description="One number, one per channel or one per gain.")
    samples: int = Field(
        Uncertainty.samples,
        description=f"Draws. Channels x batch x samples is at most {MAX_DRAWN_GAINS:,}.",
    )
    seed: int = Uncertainty.seed
    histogram_bins: int | None = Field(None, description="Adds each channel's PDF and CDF.")


class AllocatePowerRequest(BaseModel):
    """Give exactly one of `amplitudes`, `power_gains` and `gains_db`. Nested lists are a batch."""

    model_config = ConfigDict(
        strict=True,
        extra="forbid",
        json_schema_extra={
            "examples": [
                {
                    "amplitudes": [0.5, 0.9, 1.2, 0.7, 1.5],
                    "noise_w": 1.0,
                    "budget_w": 40.0,
                    "method": "auto",
                    "uncertainty": {"amplitude_std": [0.15, 0, 0, 0, 0], "samples": 50000},
                }
            ]
        },
    )

    model: str | None = Field(None, description="The name of a power bundle.")
    amplitudes: _Gains | None = Field(None, description=f"|h| of up to {MAX_CHANNELS:,} channels.")
    power_gains: _Gains | None = Field(None, description="|h|², linear.")
    gains_db: _Gains | None = Field(None, description="10 log10 |h|².")
    noise_w: _PerChannel = Field(description="One number, one per channel or one per gain.")
    budget_w: float = Field(description="The power to share, in each row of a batch.")
    method: Method = Field("auto", description="`auto` and `water_filling` give the optimum.")
    max_power_w: _PerChannel | None = Field(None, description="A cap on each channel's power.")
    uncertainty: UncertaintyRequest | None = None

    @property
    def work(self) -> int:
        """Roughly the number of gains to solve for, found without reading them."""
        gains = self.amplitudes or self.power_gains or self.gains_db or [0.0]
        batch, channels = (
            (len(gains), len(gains[0])) if isinstance(gains[0], list) else (1, len(gains))
        )
        if self.uncertainty:
            return batch * (drawn_gains(channels, self.uncertainty.samples) + _WORK_PER_PROPAGATION)
        return batch * (channels + _WORK_PER_ROW)

    def allocate(self, net: PowerNet | None) -> Allocations:
        """Answer the request with the net that `model` names. Raises InputError."""
        return allocate_power(
            amplitudes=self.amplitudes,
            power_gains=self.power_gains,
            gains_db=self.gains_db,
            noise_w=self.noise_w,
            budget_w=self.budget_w,
            method=self.method,
            max_power_w=self.max_power_w,
            uncertainty=dict(self.uncertainty) if self.uncertainty else None,
            net=net,
        )


class _Reply(BaseModel):
    model_config = ConfigDict(extra="forbid")


class PowerHistogram(_Reply):
    """One row per channel. Both methods have the same edges."""

    edges_w: list[list[float]]
    pdf_per_w: list[list[float]] = Field(description="Its area is 1 - probability_off.")
    cdf: list[list[float]] = Field(description="The share of draws at or below each edge.")


class PowerSpread(_Reply):
    """How one method's allocation moves. Each list has one number per channel."""

    mean_w: list[float]
    std_w: list[float]
    quantiles_w: dict[str, list[float]] = Field(description="By probability, 0.05 to 0.95.")
    probability_off: list[float]
    expected_rate_loss_bit_per_s_hz: float = Field(
        description="From allocating on the drawn gains when the given ones are true."
    )
    probability_negative: list[float] | None = Field(description="Of the net, before clipping.")
    histogram: PowerHistogram | None


class PowerCurve(_Reply):
    power_w: list[float]
    pdf_per_w: list[float]
    cdf: list[float]


class PowerLaw(_Reply):
    probability_off: float
    mean_w: float
    std_w: float
    curve: PowerCurve | None = Field(description="Given with `histogram_bins`.")


class PowerLaws(_Reply):
    """The law of the one uncertain channel's power, found without sampling."""

    channel: int = Field(description="Counted from 0.")
    fixed_level: PowerLaw = Field(description="Li et al., eq. (2), corrected.")
    exact: PowerLaw


class PowerUncertainty(_Reply):
    water_filling: PowerSpread
    neural: PowerSpread | None = Field(description="Null where no net fits the request.")
    kl_divergence: list[float] | None = Field(description="KL(water-filling ‖ neural), in nats.")
    analytic: PowerLaws | None = Field(description="Given when exactly one channel is uncertain.")


class Allocation(_Reply):
    status: Status
    power_w: list[float]
    water_level_w: float = Field(description="With method `neural`, the net's own prediction.")
    rate_bit_per_s_hz: float
    rate_loss_bit_per_s_hz: float = Field(description="Against the optimum.")
    unspent_w: float = Field(description="What caps or zero gains leave of the budget.")
    method: Solver
    fallback_reason: FallbackReason | None = Field(description="Why `auto` did without the net.")
    uncertainty: PowerUncertainty | None


class AllocatePowerResponse(_Reply):
    model: str | None = Field(None, description="The power bundle that was offered the request.")
    version: str | None = None
    allocations: list[Allocation]
