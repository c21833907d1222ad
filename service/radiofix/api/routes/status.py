"""Health, readiness, the models and the metrics. None of these waits in the queue."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel

from radiofix.api.routing import ServiceDep
from radiofix.api.schemas import ModelSummary

router = APIRouter(tags=["Operations"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Models(BaseModel):
    models: list[ModelSummary]


@router.get("/healthz")
async def healthz() -> Health:
    """Answers while the process runs."""
    return Health()


@router.get("/readyz")
async def readyz(service: ServiceDep) -> Health:
    """Answers while there is a model that is loaded, checked and warm; otherwise a 503."""
    service.registry.check_ready()
    return Health()


@router.get("/models")
async def models(service: ServiceDep) -> Models:
    """The bundles being served. A localiser's `csi_shape` is the shape of one sample."""
    registry = service.registry
    return Models(
        models=[
            ModelSummary(
                name=model.name,
                version=model.version,
                kind=kind,
                default=registry.is_default(model),
                **model.card.model_dump(mode="json", exclude={"method"}),
            )
            for kind, model in registry
        ]
    )


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(service: ServiceDep) -> PlainTextResponse:
    """Prometheus metrics, summed over the workers."""
    return PlainTextResponse(service.metrics.exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
