"""Figs. 1c, 1d and 2."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radiofix.arrays import Floats
from radiofix.power.allocation import allocate_power
from radiofix.power.neural import PowerNet
from radiofix.power.problem import check_problem
from radiofix.power.propagation import draw_floors
from radiofix.power.uncertainty import Uncertainty
from radiofix.power.water_filling import Basin
from radiofix_training.power.recipe import PAPER_BUDGET_W
from radiofix_training.power.scoring import AMPLITUDE_STD, SAMPLES, first_channel_error

AMPLITUDES = [0.5, 0.9, 1.2, 0.7, 1.5]
"""The paper does not give its channels. These make the first one weak enough to turn off."""

_BINS = 60
_ERROR = first_channel_error(len(AMPLITUDES))
_WATER: dict[str, Any] = {"fill": True, "color": "0.82", "label": "water-filling"}


def figure_1c(net: PowerNet) -> Figure:
    """Error on one channel moves the power of all."""
    diagnostics = _diagnostics(net)
    figure = Figure(figsize=(13, 3.2), layout="constrained")
    figure.suptitle(
        f"Fig. 1c. Power in each channel, with error of {AMPLITUDE_STD} on |h| of channel 1"
    )
    panels = figure.subplots(1, len(AMPLITUDES))
    for channel, panel in enumerate(panels):
        _draw_pdf(panel, diagnostics["water_filling"], channel, **_WATER)
        _draw_pdf(panel, diagnostics["neural"], channel, label=net.name)
        panel.set(title=f"Channel {channel + 1}, |h| = {AMPLITUDES[channel]}", xlabel="Power (W)")
    panels[0].set(ylabel="Density (1/W)")
    panels[0].legend(frameon=False, loc="upper left")
    return figure


def figure_1d(nets: Sequence[PowerNet]) -> Figure:
    """Channel 1's law: the nets before and after clipping, beside water-filling and theory."""
    diagnostics = [_diagnostics(net) for net in nets]
    figure = Figure(figsize=(13, 4), layout="constrained")
    figure.suptitle("Fig. 1d. Power in channel 1")
    unclipped, pdf, cdf = figure.subplots(1, 3)
    water = diagnostics[0]["water_filling"]
    _draw_pdf(pdf, water, 0, **_WATER)
    cdf.fill_between(water["histogram"]["edges_w"][0], water["histogram"]["cdf"][0], color="0.82")
    edges_w = np.linspace(-15, 10, 101)
    for net, neural in zip(nets, (each["neural"] for each in diagnostics), strict=True):
        counts, _ = np.histogram(_unclipped_w(net), edges_w)
        label = f"{net.name}: {neural['probability_negative'][0]:.1%} negative"
        unclipped.stairs(counts / SAMPLES / np.diff(edges_w), edges_w, label=label)
        _draw_pdf(pdf, neural, 0, label=net.name)
        cdf.plot(neural["histogram"]["edges_w"][0], neural["histogram"]["cdf"][0], linewidth=1)
    for key, name, style in ("exact", "exact law", "k-"), ("fixed_level", "eq. (2)", "k--"):
        law = diagnostics[0]["analytic"][key]
        power_w, label = law["curve"]["power_w"], f"{name}: off {law['probability_off']:.1%}"
        pdf.plot(power_w, law["curve"]["pdf_per_w"], style, linewidth=1, label=name)
        cdf.plot(power_w, law["curve"]["cdf"], style, linewidth=1, label=label)
    unclipped.axvline(0, color="0.5", linewidth=0.5)
    unclipped.set(title="(i) The nets, unclipped", ylabel="Density (1/W)")
    pdf.set(title="(ii) Clipped and rescaled, where on", ylabel="Density (1/W)")
    cdf.set(title="(iii) CDF", ylabel="Probability", ylim=(0, 1.02))
    for panel in unclipped, pdf, cdf:
        panel.set(xlabel="Power (W)")
        panel.legend(frameon=False, loc="upper left")
    return figure


def figure_2(losses: Mapping[str, Sequence[Floats]]) -> Figure:
    """losses: for each architecture and seed, (epochs, 3) as `train` gives them."""
    figure = Figure(figsize=(13, 5.5), layout="constrained")
    figure.suptitle(
        "Fig. 2. Training and testing: the median over seeds, and the test loss's range"
    )
    figure.supxlabel("Epoch")
    figure.supylabel("Mean squared error of λ, over its variance")
    panels = figure.subplots(2, 4, sharex=True, sharey=True).ravel()
    for panel, (name, seeds) in zip(panels, losses.items(), strict=True):
        curves = np.stack(seeds)
        epochs, test = np.arange(1, curves.shape[1] + 1), curves[..., 2]
        panel.fill_between(epochs, test.min(axis=0), test.max(axis=0), color="0.85")
        parts = ["training", "validation", "test"]
        panel.loglog(epochs, np.median(curves, axis=0), linewidth=0.8, label=parts)
        panel.set(title=f"{name}: test {np.median(test[:, -1]):.2g}")
    panels[0].legend(frameon=False)
    return figure


def _diagnostics(net: PowerNet) -> Any:
    uncertainty = Uncertainty(_ERROR, SAMPLES, histogram_bins=_BINS)
    allocations = allocate_power(
        amplitudes=AMPLITUDES, noise_w=1, budget_w=PAPER_BUDGET_W, uncertainty=uncertainty, net=net
    )
    return allocations.to_dicts()[0]["uncertainty"]


def _unclipped_w(net: PowerNet) -> Floats:
    """Channel 1's 1/λ - N0/|h|², on the same draws as `_diagnostics`."""
    problem = check_problem({"amplitudes": AMPLITUDES}, 1, PAPER_BUDGET_W, None)
    blocks = draw_floors(problem, np.array(_ERROR), SAMPLES, np.random.default_rng(0))
    basin = Basin.of(np.concatenate(list(blocks)), PAPER_BUDGET_W)
    return (net.depth_w(basin) - basin.heights_w)[:, 0]


def _draw_pdf(panel: Axes, spread: Any, channel: int, **style: Any) -> None:
    histogram = spread["histogram"]
    panel.stairs(histogram["pdf_per_w"][channel], histogram["edges_w"][channel], **style)
