"""A map of a simulated survey: received power, and which users see the station."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from radiofix.files.atomic import whole_file
from radiofix.files.survey import SurveyFile
from radiofix_training.sources.simulation.sites import Site, Station


def draw_plan(survey: SurveyFile, site: Site, station: Station, path: Path) -> None:
    power = np.concatenate([np.mean(abs(csi) ** 2, axis=(1, 2, 3)) for csi in survey.csi_chunks()])
    heard = power > 0
    power_db = 10 * np.log10(np.where(heard, power, np.nan))
    origin_m = np.array([site.x_m[0], site.y_m[0]])
    column, row = np.rint((survey.positions_m - origin_m) / site.spacing_m).astype(int).T
    cells = np.full((2, row.max() + 1, column.max() + 1), np.nan)
    cells[:, row, column] = power_db, np.where(heard, np.asarray(survey.los), np.nan)
    x_m, y_m = (
        start_m + site.spacing_m * (np.arange(count + 1) - 0.5)
        for start_m, count in zip(origin_m, cells.shape[:0:-1], strict=True)
    )
    figure = Figure(figsize=(10, 6), layout="compressed")
    left, right = figure.subplots(1, 2)
    figure.colorbar(left.pcolormesh(x_m, y_m, cells[0]), label="mean |h|² (dB)")
    sight = ListedColormap(["#e08214", "#b2d8e8"])
    key = figure.colorbar(right.pcolormesh(x_m, y_m, cells[1], cmap=sight, vmin=-0.5, vmax=1.5))
    key.set_ticks([0, 1], labels=["NLOS", "LOS"])
    for axes, title in ((left, "Received power"), (right, "Line of sight")):
        axes.set(title=title, xlabel="x (m)", ylabel="y (m)", aspect="equal")
        _draw_site(axes, site, station)
    with whole_file(path) as draft:
        figure.savefig(draft, dpi=90, bbox_inches="tight")


def _draw_site(axes: Axes, site: Site, station: Station) -> None:
    axes.plot(*station.position_m[:2], "^", color="red", markeredgecolor="white", markersize=11)
    axes.use_sticky_edges = False
    axes.margins(0.14)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    for block in site.blocks:
        (west, east), (south, north), (bottom, top) = block.x_m, block.y_m, block.z_m
        if top > bottom:
            outline = Rectangle((west, south), east - west, north - south, facecolor="0.85")
            outline.set(edgecolor="black" if block.material == "metal" else "0.5", linewidth=2)
            axes.add_patch(outline)
