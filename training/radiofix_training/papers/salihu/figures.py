"""Figs. 2, 3 and 4."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from radiofix.arrays import Floats
from radiofix.localisation.card import Recipe
from radiofix_training.evaluation.figures import COLOURS
from radiofix_training.papers.salihu.runs import LABELS, Run, Runs

_COLOURS = dict(zip(LABELS, COLOURS, strict=False))
_PLAIN = StrMethodFormatter("{x:g}")


def figure_2(scenes: Mapping[str, Runs]) -> Figure:
    figure = Figure(figsize=(11, 7), layout="constrained")
    figure.suptitle("Fig. 2. Localisation error")
    shares = np.linspace(0.005, 1, 200)
    for (name, runs), (cdf, sizes) in zip(scenes.items(), figure.subplots(2, 2), strict=True):
        for recipe, run in runs.items():
            error_m = np.quantile(run.in_set().error_m, shares)
            cdf.plot(error_m, shares, color=_COLOURS[recipe], label=_label(recipe, run))
        cdf.set(title=f"{name}: CDF", xlabel="Error (m)", ylabel="Share of users", xscale="log")
        cdf.xaxis.set_major_formatter(_PLAIN)
        cdf.yaxis.set_major_formatter(PercentFormatter(1))
        _draw_against_members(sizes, runs, "rmse_m")
        sizes.set(title=f"{name}: RMSE against S", ylabel="RMSE (m)")
    return _with_legends(figure)


def figure_3(scenes: Mapping[str, Runs]) -> Figure:
    figure = Figure(figsize=(13, 7), layout="constrained")
    figure.suptitle("Fig. 3. Removing users by total variance (confidence) and by error (oracle)")
    for (name, runs), panels in zip(scenes.items(), figure.subplots(2, 3), strict=True):
        curves, gap, sizes = panels
        for recipe, run in runs.items():
            removed, confidence_m, oracle_m = run.in_set().curves()
            colour, label = _COLOURS[recipe], _label(recipe, run)
            curves.plot(removed, confidence_m, color=colour, label=label)
            curves.plot(removed, oracle_m, "--", color=colour)
            gap.plot(removed, confidence_m - oracle_m, color=colour, label=label)
        curves.set(title=f"{name}: confidence, and oracle dashed", ylabel="RMSE left (m)")
        gap.set(title=f"{name}: confidence minus oracle", ylabel="Difference (m)")
        for panel in curves, gap:
            panel.set(xlabel="Share removed", ylim=(0, None))
            panel.xaxis.set_major_formatter(PercentFormatter(1))
        _draw_against_members(sizes, runs, "auco_m")
        sizes.set(title=f"{name}: AUCO against S", ylabel="AUCO (m)")
    return _with_legends(figure)


def figure_4(runs: Runs) -> Figure:
    """One scene's test users at their true positions: a row of maps for each recipe."""
    scene = runs["paper"].scene
    true_m = scene.test.positions_m
    figure = Figure(figsize=(11, 3.6 * len(runs)), layout="compressed")
    figure.suptitle(f"Fig. 4, {scene.name}. Lighter is larger; the green square was not surveyed")
    square_m = true_m[scene.out_of_set]
    corner_m, sides_m = square_m.min(axis=0), np.ptp(square_m, axis=0)
    grid = figure.subplots(len(runs), 4, sharex=True, sharey=True)
    for (recipe, run), (sight, *panels) in zip(runs.items(), grid, strict=True):
        sight.scatter(*true_m.T, s=6, c=np.where(scene.los, "0.85", "0.35"), linewidths=0)
        sight.set(title="NLOS in dark", ylabel=f"{_label(recipe, run)}\ny (m)")
        layers_m = _layers_m(run)
        low_m, high_m = np.percentile(list(layers_m.values()), [2, 99])
        scale = LogNorm(low_m, high_m, clip=True)
        for panel, (title, layer_m) in zip(panels, layers_m.items(), strict=True):
            dots = panel.scatter(*true_m.T, s=6, c=layer_m, norm=scale, cmap="magma", linewidths=0)
            panel.set(title=title)
        figure.colorbar(dots, ax=panels, label="m", format=_PLAIN).minorticks_off()
        for panel in sight, *panels:
            panel.add_patch(Rectangle(tuple(corner_m), *sides_m, fill=False, color="lime"))
            panel.set(aspect="equal", xmargin=0, ymargin=0)
    for panel in grid[-1]:
        panel.set(xlabel="x (m)")
    return figure


def _layers_m(run: Run) -> dict[str, Floats]:
    return {
        "Error": run.outcomes().error_m,
        "Data std": np.sqrt(run.fixes.data_variance_m2.sum(axis=1)),
        "Model std": np.sqrt(run.fixes.model_variance_m2.sum(axis=1)),
    }


def _draw_against_members(panel: Axes, runs: Runs, score: str) -> None:
    for recipe, run in runs.items():
        values = [getattr(run.in_set(members).scores(), score) for members in run.by_members]
        colour = _COLOURS[recipe]
        panel.plot(list(run.by_members), values, "o-", color=colour, label=LABELS[recipe])
        if len(values) == 1:
            panel.axhline(values[0], color=colour, linestyle=":")
    panel.set(xlabel="S", xscale="log", xticks=list(runs["paper"].by_members), ylim=(0, None))
    panel.xaxis.set_major_formatter(_PLAIN)
    panel.xaxis.minorticks_off()


def _label(recipe: Recipe, run: Run) -> str:
    return f"{LABELS[recipe]}, S = {max(run.by_members)}"


def _with_legends(figure: Figure) -> Figure:
    for panel in figure.axes:
        panel.legend(frameon=False, fontsize="small")
        panel.grid(alpha=0.25)
    return figure
