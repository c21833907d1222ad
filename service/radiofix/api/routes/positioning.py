"""`POST /fuse` and `POST /track`."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from radiofix.api.batcher import Options
from radiofix.api.routing import ServiceDep, body_router
from radiofix.api.schemas import Fix, FixRequest, Measurement, ModelReply, Pair, RequestSchema
from radiofix.api.service import Service, as_dicts, as_fixes
from radiofix.arrays import Csi
from radiofix.errors import InputError
from radiofix.fields import expecting
from radiofix.localisation import fusion, tracking
from radiofix.localisation.anchor import Anchor
from radiofix.localisation.derived import WORKING_CONFIDENCE, restate
from radiofix.localisation.geo import fix_dicts
from radiofix.localisation.localiser import Localiser

router = body_router(tags=["Localisation"])

MOST_MEASUREMENTS = 32
_WORKING = Options(WORKING_CONFIDENCE)
_Times = Annotated[
    float | Annotated[list[float], Field(fail_fast=True)],
    expecting("a number of seconds, or a list of them"),
]


class FuseRequest(RequestSchema):
    measurements: list[Measurement] = Field(
        min_length=1,
        max_length=MOST_MEASUREMENTS,
        description="One transmitter, as each station heard it. Batches are fused row by row.",
    )
    confidence: Annotated[float, FixRequest.model_fields["confidence"]]
    max_error_m: Annotated[float | None, FixRequest.model_fields["max_error_m"]]


class FuseResponse(BaseModel):
    models: list[ModelReply] = Field(description="The bundle that located each measurement.")
    fixes: list[Fix]
    used: list[bool] | list[list[bool]] = Field(
        description="Whether each measurement is in the fix; for several fixes, a list for each."
    )


class TrackRequest(FixRequest):
    time_s: _Times = Field(
        description="When each sample was measured, on any one clock. It must increase."
    )
    state: str | None = Field(
        None, max_length=8192, description="From the previous reply. Leave it out to start a track."
    )


class TrackedFix(Fix):
    velocity_m_per_s: Pair | None = Field(description="Along x and y.")


class TrackResponse(ModelReply):
    fixes: list[TrackedFix]
    state: str = Field(description="Keep it, and send it with this transmitter's next request.")


@router.post("/fuse", response_model=FuseResponse)
async def fuse(body: FuseRequest, service: ServiceDep) -> dict[str, Any]:
    """Make one fix from several base stations whose models share a coordinate frame."""
    localisers, batches = _read_measurements(body, service)
    anchor = _shared_anchor(localisers)
    heard = await asyncio.gather(
        *(
            service.locate(*pair, _WORKING, as_fixes)
            for pair in zip(localisers, batches, strict=True)
        )
    )

    def answer() -> dict[str, Any]:
        fixes, used = fusion.fuse(heard, _stations(localisers, batches))
        fixes = restate(fixes, localisers, body.confidence, body.max_error_m)
        return {
            "models": [{"model": one.name, "version": one.version} for one in localisers],
            "fixes": fix_dicts(fixes, anchor),
            "used": (used if len(used) > 1 else used[0]).tolist(),
        }

    return await _run(answer, len(batches[0]), service)


@router.post("/track", response_model=TrackResponse)
async def track(body: TrackRequest, service: ServiceDep) -> dict[str, Any]:
    """Follow one transmitter through time. The client keeps the state; the service keeps none."""
    localiser = service.registry.localiser(body.model)
    localiser.check_options(body.confidence)
    located = await service.locate(localiser, body.csi.as_complex(), _WORKING, as_fixes)

    def answer() -> dict[str, Any]:
        filtered, velocities, state = tracking.track(located, body.time_s, body.state)
        fixes = as_dicts(
            localiser, restate(filtered, [localiser], body.confidence, body.max_error_m)
        )
        for fix, velocity in zip(fixes, velocities.tolist(), strict=True):
            fix["velocity_m_per_s"] = fix["position_m"] and velocity
        made_by = {"model": localiser.name, "version": localiser.version}
        return {**made_by, "fixes": fixes, "state": state}

    return await _run(answer, len(located), service)


async def _run(answer: Callable[[], dict[str, Any]], rows: int, service: Service) -> dict[str, Any]:
    return answer() if rows == 1 else await service.pool.run(answer)


def _read_measurements(body: FuseRequest, service: Service) -> tuple[list[Localiser], list[Csi]]:
    localisers, batches = [], []
    for index, measurement in enumerate(body.measurements):
        try:
            localisers.append(service.registry.localiser(measurement.model))
            localisers[-1].check_options(body.confidence)
            batches.append(service.samples(localisers[-1], measurement.csi.as_complex()))
        except InputError as error:
            raise InputError(f"measurements.{index}: {error}") from error
    sizes = list(map(len, batches))
    if len(set(sizes)) > 1:
        raise InputError(f"measurements hold {sizes} samples; send as many from every station")
    return localisers, batches


def _shared_anchor(localisers: Sequence[Localiser]) -> Anchor | None:
    """One station's anchor serves all, since they share a frame. Two anchors show they do not."""
    anchored = {one.card.anchor: one.name for one in localisers if one.card.anchor}
    if len(anchored) > 1:
        raise InputError(
            f"measurements: models {' and '.join(anchored.values())} have different anchors, "
            "so they do not share a coordinate frame"
        )
    return next(iter(anchored), None)


def _stations(localisers: Sequence[Localiser], batches: Sequence[Csi]) -> list[str]:
    """A station is known by its bundle, and the same CSI is from one station whatever reads it."""
    stations = [localiser.version for localiser in localisers]
    for later, csi in enumerate(batches):
        for earlier in range(later):
            if np.array_equal(batches[earlier], csi) and csi.any():
                merged, kept = stations[later], stations[earlier]
                stations = [kept if station == merged else station for station in stations]
    return stations
