"""`radiofix anchor`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from radiofix.errors import InputError

if TYPE_CHECKING:
    from radiofix.localisation.anchor import Anchor

app = typer.Typer()


@app.command()
def anchor(
    bundle: Annotated[Path, typer.Argument(help="A localiser's bundle folder.")],
    latitude: Annotated[float | None, typer.Option(help="Of x = y = 0, WGS 84 degrees.")] = None,
    longitude: Annotated[float | None, typer.Option(help="Of x = y = 0, WGS 84 degrees.")] = None,
    heading: Annotated[
        float | None,
        typer.Option(help="Of the y axis, degrees clockwise from true north.  [default: 0]"),
    ] = None,
    epsg: Annotated[
        int | None, typer.Option(help="Instead: the map grid that x and y are on.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Instead: drop the anchor.")] = False,
    out: Annotated[Path | None, typer.Option(help="Write a copy and leave BUNDLE as is.")] = None,
) -> None:
    """Say where on Earth a bundle's x and y lie.

    Its fixes then also come in WGS 84.
    """
    from dataclasses import replace

    from radiofix.files.bundle import read_bundle, write_bundle
    from radiofix.localisation.anchor import GridAnchor
    from radiofix.localisation.geo import georeference
    from radiofix.localisation.localiser import Localiser

    local = (latitude, longitude, heading) != (None, None, None)
    if local + (epsg is not None) + remove != 1:
        raise InputError("give one of: --latitude with --longitude, --epsg, or --remove")
    chosen: Anchor | None = None
    if local:
        chosen = _local_anchor(latitude, longitude, heading or 0.0)
    elif epsg is not None:
        chosen = GridAnchor(epsg=epsg)

    stored = read_bundle(bundle)
    centre_m = Localiser(stored).area.centres_m.mean(axis=0)
    outcome = "it has no anchor"
    if chosen is not None:
        reference = georeference(chosen)
        reference.check_site(centre_m)
        east_deg, north_deg = reference.wgs84_deg(centre_m[None])[0]
        outcome = f"the site's centre is at latitude {north_deg:.6f}, longitude {east_deg:.6f}"
    anchored = replace(stored, card={**stored.card, "anchor": chosen and chosen.model_dump()})
    write_bundle(anchored, out or bundle)
    typer.echo(f"Wrote {out or bundle}, version {anchored.version}: {outcome}")


def _local_anchor(latitude: float | None, longitude: float | None, heading: float) -> "Anchor":
    from pydantic import ValidationError

    from radiofix.localisation.anchor import LocalAnchor

    if latitude is None or longitude is None:
        raise InputError("an origin needs both --latitude and --longitude")
    try:
        return LocalAnchor(latitude_deg=latitude, longitude_deg=longitude, heading_deg=heading)
    except ValidationError as error:
        first = error.errors()[0]
        option = str(first["loc"][0]).removesuffix("_deg")
        raise InputError(f"--{option}: {first['msg']}") from error
