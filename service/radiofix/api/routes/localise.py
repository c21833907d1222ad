"""`POST /localise`."""

from typing import Any

from pydantic import Field

from radiofix.api.batcher import Options
from radiofix.api.routing import ServiceDep, body_router
from radiofix.api.schemas import Fix, FixRequest, ModelReply
from radiofix.api.service import as_dicts

router = body_router(tags=["Localisation"])


class LocaliseRequest(FixRequest):
    modes: bool = Field(False, description="Also list the separate places that are considered.")


class LocaliseResponse(ModelReply):
    fixes: list[Fix]


@router.post("/localise", response_model=LocaliseResponse)
async def localise(body: LocaliseRequest, service: ServiceDep) -> dict[str, Any]:
    """Estimate a transmitter's position, and its uncertainty, from each channel snapshot."""
    localiser = service.registry.localiser(body.model)
    options = Options(body.confidence, body.max_error_m, body.modes)
    fixes = await service.locate(localiser, body.csi.as_complex(), options, as_dicts)
    return {"model": localiser.name, "version": localiser.version, "fixes": fixes}
