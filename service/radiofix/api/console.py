"""The console at `/`, its static files under `/console/`, and `GET /models/{name}/site`."""

import math
from pathlib import Path

import numpy as np
from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from radiofix.api.replies import HttpError, to_json
from radiofix.api.routing import ServiceDep
from radiofix.api.schemas import ModelReply, Pair
from radiofix.arrays import Floats
from radiofix.localisation.area import SurveyedArea
from radiofix.localisation.localiser import Localiser

router = APIRouter()

_STATIC = Path(__file__).with_name("static")
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_MOST_EXAMPLE_VALUES = 2**18


class FlatCsi(BaseModel):
    real: list[float]
    imag: list[float]


class Example(BaseModel):
    csi: FlatCsi
    position_m: Pair = Field(description="Where it was surveyed.")


class Site(ModelReply):
    csi_shape: list[int]
    area_m: list[tuple[float, float, float, float]] = Field(
        description="The surveyed area, as rectangles: west, south, east, north."
    )
    examples: list[Example]


@router.get("/", include_in_schema=False)
def page() -> Response:
    return static_file("index.html")


@router.get("/console/{name}", include_in_schema=False)
def static_file(name: str) -> Response:
    for path in _STATIC.iterdir():
        if path.name == name and path.suffix in _MEDIA_TYPES:
            return Response(path.read_bytes(), 200, _HEADERS, _MEDIA_TYPES[path.suffix])
    raise HttpError(404, "the console has no such file")


@router.get("/models/{name}/site", response_model=Site, tags=["Localisation"])
async def site(name: str, service: ServiceDep) -> Response:
    """Where a localiser was surveyed, and a few samples from there to try it on."""
    content = await service.pool.run(_site_json, service.registry.localiser(name))
    return Response(content, media_type="application/json")


def _site_json(localiser: Localiser) -> bytes:
    shape, probes = localiser.card.csi_shape, localiser.probes
    count = max(1, _MOST_EXAMPLE_VALUES // math.prod(shape))
    examples = [
        {"csi": {"real": csi.real.flatten(), "imag": csi.imag.flatten()}, "position_m": true_m}
        for csi, true_m in zip(probes.csi[:count], probes.true_position_m.tolist(), strict=False)
    ]
    made_by = {"model": localiser.name, "version": localiser.version}
    area_m = _strips_m(localiser.area)
    return to_json({**made_by, "csi_shape": shape, "area_m": area_m, "examples": examples})


def _strips_m(area: SurveyedArea) -> Floats:
    """(strips, 4): each unbroken run of cells from south to north, as one rectangle."""
    breaks = np.flatnonzero(np.diff(area.keys) != 1)
    centres_m, half_m = area.centres_m, area.cell_m / 2
    first, last = np.append(0, breaks + 1), np.append(breaks, -1)
    return np.hstack([centres_m[first] - half_m, centres_m[last] + half_m])
