"""Tracing a site with Sionna RT."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np

from radiofix.arrays import Floats
from radiofix.errors import InputError
from radiofix.files.survey import Survey
from radiofix_training.channel.rays import Radio, Rays, survey_from_rays
from radiofix_training.sources.simulation.sionna_setup import dr, mi, rt
from radiofix_training.sources.simulation.sites import Block, Site, Station

RAY_TESTS_PER_BATCH = 15_000_000  # Rays × bounces × users, which sets the solver's memory
MOST_USERS_PER_BATCH = 250


def simulate(
    site: Site,
    positions_m: Floats | None = None,
    station: Station | None = None,
    radio: Radio | None = None,
) -> Iterator[Survey]:
    """A survey in pieces, with a row for each of the (users, 2) positions, heard or not.

    The defaults are the site's grid, its first station and the paper's radio.
    """
    station = station or site.stations[0]
    positions_m = site.grid_m() if positions_m is None else positions_m
    radio = replace(radio or Radio(), facing_deg=station.facing_deg)
    return survey_from_rays(trace(site, positions_m, station), radio)


def trace(site: Site, positions_m: Floats, station: Station) -> Iterator[Rays]:
    """The rays between the station and each position, in batches. They repeat from run to run."""
    positions_m = np.asarray(positions_m, np.float64)
    if positions_m.shape[1:] != (2,) or not np.isfinite(positions_m).all():
        raise InputError(f"positions must be finite, of shape (users, 2); got {positions_m.shape}")
    scene = _load(site)
    # The channel is reciprocal, and one source with many receivers is far cheaper to trace.
    scene.add(rt.Transmitter("station", position=[float(value) for value in station.position_m]))
    solver = rt.PathSolver(deterministic=True)
    affordable = RAY_TESTS_PER_BATCH // (site.rays * max(site.bounces, 1))
    users = min(max(affordable, 1), MOST_USERS_PER_BATCH)
    for start in range(0, len(positions_m), users):
        batch_m = positions_m[start : start + users]
        for name in list(scene.receivers):
            scene.remove(name)
        for user, point_m in enumerate(site.at_user_height(batch_m).tolist()):
            position = mi.Point3f(point_m)
            dr.make_opaque(position)  # Or Dr.Jit compiles a kernel for each user: 5 times the work.
            scene.add(rt.Receiver(f"user-{user}", position=position))
        paths = solver(
            scene,
            max_depth=site.bounces,
            samples_per_src=site.rays,
            refraction=site.through_walls,
            diffraction=site.diffraction,
        )
        yield _rays(paths, batch_m, site.frequency_hz)


def _rays(paths: Any, positions_m: Floats, frequency_hz: float) -> Rays:
    def per_user(tensor: Any) -> Any:
        return tensor.numpy().reshape(len(positions_m), tensor.shape[-1])

    valid, delay_s = per_user(paths.valid), per_user(paths.tau).astype(np.float64)
    real, imaginary = map(per_user, paths.a)
    gain = valid * (real + 1j * imaginary) * np.exp(-2j * np.pi * frequency_hz * delay_s)
    direct = ~paths.interactions.numpy().any(axis=0).reshape(valid.shape)
    los = (valid & direct).any(axis=1)
    return Rays(positions_m, los, gain, delay_s, per_user(paths.phi_t), per_user(paths.theta_t))


def _load(site: Site) -> Any:
    try:
        if isinstance(site.scene, Path):
            scene = rt.load_scene(str(site.scene))
        else:
            shapes = "".join(_shape_xml(block, number) for number, block in enumerate(site.scene))
            xml = f'<scene version="2.1.0">{shapes}</scene>'
            scene = rt.load_scene_from_string(xml, merge_shapes=False)
        scene.frequency = site.frequency_hz
    except (RuntimeError, ValueError, ParseError) as error:
        raise InputError(f"Sionna RT cannot use the scene: {error}") from error
    element = rt.PlanarArray(num_rows=1, num_cols=1, pattern="iso", polarization="V")
    scene.tx_array = scene.rx_array = element
    return scene


def _shape_xml(block: Block, number: int) -> str:
    """Mitsuba's cube spans ±1 along each axis, and its rectangle ±1 along the first two."""
    low_m, high_m = np.transpose([block.x_m, block.y_m, block.z_m])
    half_m = (high_m - low_m) / 2
    to_world = np.eye(4)
    to_world[:3, 3] = low_m + half_m
    thinnest_last = 2 - half_m.argmin()
    to_world[:3, :3] = np.roll(np.diag(np.where(half_m > 0, half_m, 1)), thinnest_last, axis=1)
    return f"""
        <bsdf type="itu-radio-material" id="material-{number}">
            <string name="type" value="{block.material}"/>
            <float name="thickness" value="{block.thickness_m}"/>
        </bsdf>
        <shape type="{"cube" if half_m.all() else "rectangle"}" id="block-{number}">
            <transform name="to_world">
                <matrix value="{" ".join(map(str, to_world.ravel()))}"/>
            </transform>
            <ref id="material-{number}" name="bsdf"/>
        </shape>"""
