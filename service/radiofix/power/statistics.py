"""What the Monte Carlo draws say of each channel's power.

Draws are (channels, samples), sorted along each channel, which makes every count a bisection.
"""

from dataclasses import dataclass

import numpy as np

from radiofix.arrays import Floats, Ints

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
KL_BINS = 20


@dataclass(frozen=True)
class Histogram:
    edges_w: Floats
    """(channels, bins + 1)"""
    pdf_per_w: Floats
    """(channels, bins): of the positive draws, so its area is 1 - probability_off."""
    cdf: Floats
    """(channels, bins + 1): the share of draws at or below each edge, those that are off too."""


@dataclass(frozen=True)
class Spread:
    """How one method's allocation moves. Every array is (channels,)."""

    mean_w: Floats
    std_w: Floats
    quantiles_w: dict[str, Floats]
    probability_off: Floats
    expected_rate_loss_bit_per_s_hz: float
    """The optimum less the mean rate, on the true gains, of allocations made on the drawn ones."""
    probability_negative: Floats | None
    """Of a net's power before clipping."""
    histogram: Histogram | None


def summarise(
    draws_w: Floats, rate_loss: float, edges_w: Floats | None, negative: Floats | None = None
) -> Spread:
    channels, samples = draws_w.shape
    median_w = draws_w[:, samples // 2]
    offsets_w = draws_w - median_w[:, None]  # So that a constant has no spread from rounding.
    shift_w = offsets_w.mean(axis=1)
    variance_w2 = np.einsum("cs,cs->c", offsets_w, offsets_w) / samples - shift_w**2
    return Spread(
        mean_w=median_w + shift_w,
        std_w=np.sqrt(variance_w2),
        quantiles_w={str(q): draws_w[:, round(q * (samples - 1))].copy() for q in QUANTILES},
        probability_off=_count_up_to(draws_w, np.zeros((channels, 1)))[:, 0] / samples,
        expected_rate_loss_bit_per_s_hz=max(float(rate_loss), 0.0),
        probability_negative=negative,
        histogram=None if edges_w is None else _histogram(draws_w, edges_w),
    )


def shared_edges(draws_w: Floats, bins: int, budget_w: float) -> Floats:
    """Equal bins, (channels, bins + 1), that span draws of (methods, channels, samples)."""
    margin_w = 1e-9 * budget_w  # Gives a constant a bin of some width.
    low_w = np.maximum(draws_w[..., 0].min(axis=0) - margin_w, 0)
    high_w = draws_w[..., -1].max(axis=0) + margin_w
    return np.linspace(low_w, high_w, bins + 1, axis=1)


def kl_divergence(reference_w: Floats, other_w: Floats, budget_w: float) -> Floats:
    """KL(reference ‖ other) in nats, (channels,).

    One bin is for zero and KL_BINS hold equal shares of the reference's positive draws. Half a
    count is added to each.
    """
    channels, samples = reference_w.shape
    off = _count_up_to(reference_w, np.zeros((channels, 1)))
    ranks = off + ((samples - off) * np.arange(1, KL_BINS) - 1) // KL_BINS
    # Many draws can share one power, such as the whole budget. An edge goes halfway to the next
    # different draw, so that rounding decides nothing.
    below_w = np.take_along_axis(reference_w, ranks, axis=1)
    following = _count_up_to(reference_w, below_w + 1e-12 * budget_w)
    above_w = np.take_along_axis(reference_w, np.minimum(following, samples - 1), axis=1)
    inner_w = np.where(following < samples, (below_w + above_w) / 2, np.inf)
    edges_w = np.pad(inner_w, ((0, 0), (1, 1)), constant_values=(0, np.inf))
    p, q = (
        (np.diff(_count_up_to(draws, edges_w), prepend=0) + 0.5) / (samples + (KL_BINS + 1) / 2)
        for draws in (reference_w, other_w)
    )
    nats: Floats = np.maximum((p * np.log(p / q)).sum(axis=1), 0)
    return nats


def _histogram(draws_w: Floats, edges_w: Floats) -> Histogram:
    cdf = _count_up_to(draws_w, edges_w) / draws_w.shape[1]
    return Histogram(edges_w, np.diff(cdf) / np.diff(edges_w), cdf)


def _count_up_to(draws_w: Floats, edges_w: Floats) -> Ints:
    pairs = zip(draws_w, edges_w, strict=True)
    return np.array([draws.searchsorted(edges, side="right") for draws, edges in pairs])
