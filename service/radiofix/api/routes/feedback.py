"""`POST /feedback`."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from radiofix.api.batcher import Options
from radiofix.api.routing import ServiceDep, body_router
from radiofix.api.schemas import Fix, FixRequest, ModelReply
from radiofix.api.service import as_dicts, as_fixes
from radiofix.errors import InputError
from radiofix.fields import expecting

router = body_router(tags=["Localisation"])

_Metres = Annotated[float, Field(ge=-1e9, le=1e9)]
_Position = Annotated[list[_Metres], Field(min_length=2, max_length=2)]
_Positions = Annotated[
    _Position | Annotated[list[_Position], Field(min_length=1, fail_fast=True)],
    expecting("[x, y], each within 1e9 m, or a list of those"),
]


class FeedbackRequest(FixRequest):
    position_m: _Positions = Field(
        description="The true [x, y], or a list of them with one for each sample."
    )


class ScoredFix(Fix):
    error_m: float | None = Field(description="The distance from the true position.")
    covered: bool | None = Field(description="Whether the region holds the true position.")


class FeedbackResponse(ModelReply):
    fixes: list[ScoredFix]


@router.post("/feedback", response_model=FeedbackResponse)
async def feedback(body: FeedbackRequest, service: ServiceDep) -> dict[str, Any]:
    """Locate a transmitter whose position is known, and add to the live error and coverage."""
    localiser = service.registry.localiser(body.model)
    csi = service.samples(localiser, body.csi.as_complex())
    truth_m = np.reshape(body.position_m, (-1, 2))
    if len(truth_m) != len(csi):
        raise InputError(f"position_m has {len(truth_m)} positions but csi has {len(csi)} samples")
    options = Options(body.confidence, body.max_error_m)
    fixes = await service.locate(localiser, csi, options, as_fixes)
    offset_m = truth_m - fixes.position_m
    error_m, covered = np.hypot(*offset_m.T), fixes.region.holds(offset_m)
    service.metrics.count_feedback(localiser.name, fixes, error_m, covered)
    scored = as_dicts(localiser, fixes)
    for fix, error, inside in zip(scored, error_m.tolist(), covered.tolist(), strict=True):
        heard = fix["status"] != "no_signal"
        fix.update(error_m=error if heard else None, covered=inside if heard else None)
    return {"model": localiser.name, "version": localiser.version, "fixes": scored}
