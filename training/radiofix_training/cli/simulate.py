"""`radiofix simulate`: a survey by ray tracing."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from radiofix.errors import InputError
from radiofix_training.cli import radio_options as radio
from radiofix_training.cli.extras import needs_extra

if TYPE_CHECKING:
    from radiofix_training.sources.simulation.sites import Site

app = typer.Typer()

Point = tuple[float, float, float]
Area = tuple[float, float, float, float]


@app.command()
def simulate(
    scene: Annotated[str, typer.Argument(help="outdoor, indoor, or a Sionna RT scene's .xml.")],
    out: Annotated[Path, typer.Option(help="The survey to write (.npz).", dir_okay=False)],
    station: Annotated[int, typer.Option(help="Which of the scene's stations.", min=1)] = 1,
    station_m: Annotated[
        Point | None, typer.Option(help="Put the station here instead.", metavar="X Y Z")
    ] = None,
    area_m: Annotated[
        Area | None, typer.Option(help="Where the users are.", metavar="X0 X1 Y0 Y1")
    ] = None,
    spacing_m: Annotated[float | None, typer.Option(help="The step of the users' grid.")] = None,
    user_height_m: Annotated[float | None, typer.Option(help="The users' z.")] = None,
    frequency_hz: Annotated[float | None, typer.Option(help="The carrier.")] = None,
    bounces: Annotated[int | None, typer.Option(help="The most on a path.", min=0, max=10)] = None,
    rays: Annotated[
        int | None, typer.Option(help="How many to launch in search of paths.", min=1, max=10**7)
    ] = None,
    diffraction: Annotated[bool, typer.Option(help="Bend paths round edges too.")] = False,
    array: radio.Array = None,
    facing_deg: radio.Facing = None,
    bandwidth_hz: radio.Bandwidth = None,
    fft_size: radio.FftSize = None,
    subcarriers: radio.Subcarriers = None,
    paths: radio.Paths = None,
    plan: Annotated[
        Path | None, typer.Option("--map", help="Draw power and line of sight (.png).")
    ] = None,
) -> None:
    """Make a survey by ray tracing.

    The outdoor and indoor scenes resemble those of Salihu et al.; they are not DeepMIMO's.
    """
    from radiofix.files.outputs import check_output
    from radiofix.files.survey import SurveyFile
    from radiofix_training.channel.rays import Radio
    from radiofix_training.cli.writing import write_with_progress

    site = _site(scene, station_m, area_m)
    if station > len(site.stations):
        raise InputError(f"--station is {station}, but {scene} has only {len(site.stations)}")
    placed = _given(position_m=station_m, facing_deg=facing_deg)
    chosen = site.stations[station - 1]._replace(**placed)
    changes = _given(
        spacing_m=spacing_m,
        user_height_m=user_height_m,
        frequency_hz=radio.in_hertz("--frequency-hz", frequency_hz),
        bounces=bounces,
        rays=rays,
    )
    site = replace(site, stations=(chosen,), diffraction=diffraction, **changes)
    receiver = Radio.with_defaults(
        radio.parse_shape("--array", array),
        subcarriers=radio.parse_subcarriers(subcarriers),
        bandwidth_hz=radio.in_hertz("--bandwidth-hz", bandwidth_hz),
        fft_size=fft_size,
        paths=paths,
    )
    grid_m = site.grid_m()
    check_output(out, ".npz")
    if plan:
        check_output(plan, ".png", ".svg", ".pdf")
    with needs_extra("sim"):
        from radiofix_training.sources.simulation import tracing
        from radiofix_training.sources.simulation.plan import draw_plan
    pieces = tracing.simulate(site, grid_m, chosen, receiver)
    write_with_progress(pieces, out, lambda: len(grid_m))
    if plan:
        draw_plan(SurveyFile(out), site, chosen, plan)


def _site(scene: str, station_m: Point | None, area_m: Area | None) -> "Site":
    from radiofix_training.sources.simulation.scenes import SITES
    from radiofix_training.sources.simulation.sites import Site, Station

    if scene in SITES:
        return replace(SITES[scene], x_m=area_m[:2], y_m=area_m[2:]) if area_m else SITES[scene]
    if not Path(scene).is_file():
        raise InputError(f"{scene!r} is not a scene; give {', '.join(SITES)} or an .xml file")
    if not (station_m and area_m):
        raise InputError("a scene of your own needs --station-m X Y Z and --area-m X0 X1 Y0 Y1")
    return Site(Path(scene), (Station(station_m),), area_m[:2], area_m[2:])


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
