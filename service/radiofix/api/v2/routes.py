"""The routes under `/v2`."""

from collections.abc import Mapping
from importlib.metadata import version as package_version
from typing import Any, cast

from fastapi import APIRouter

from radiofix.api.replies import HttpError, Reply
from radiofix.api.routing import BodyRoute, ServiceDep
from radiofix.api.service import Service
from radiofix.api.v2.inputs import Inference, decode
from radiofix.api.v2.outputs import OUTPUTS, as_table, encode, metadata
from radiofix.api.v2.schemas import InferRequest, InferResponse, ModelMetadata, ServerMetadata
from radiofix.localisation.localiser import Localiser

_MODEL, _VERSION = "/models/{name}", "/models/{name}/versions/{version}"


class _InferRoute(BodyRoute):
    def decode(self, body: bytes, headers: Mapping[bytes, bytes]) -> Inference:
        return decode(body, headers)


router = APIRouter(prefix="/v2", route_class=_InferRoute, tags=["Open Inference Protocol"])


@router.get("", response_model=ServerMetadata)
async def server_metadata() -> dict[str, Any]:
    version = package_version("radiofix")
    return {"name": "radiofix", "version": version, "extensions": ["binary_tensor_data"]}


@router.get("/health/live")
async def server_live() -> dict[str, bool]:
    return {"live": True}


@router.get("/health/ready")
async def server_ready(service: ServiceDep) -> dict[str, bool]:
    service.registry.check_ready()
    return {"ready": True}


@router.get(_VERSION, response_model=ModelMetadata, include_in_schema=False)
@router.get(_MODEL, response_model=ModelMetadata)
async def model_metadata(
    name: str, service: ServiceDep, version: str | None = None
) -> dict[str, Any]:
    localiser = _localiser(service, name, version)
    return {
        "name": localiser.name,
        "versions": [localiser.version],
        "platform": "onnxruntime_onnx",
        "inputs": [
            {"name": "csi", "datatype": "FP32", "shape": [-1, *localiser.card.csi_shape, 2]}
        ],
        "outputs": [metadata(output) for output in OUTPUTS],
    }


@router.get(f"{_VERSION}/ready", include_in_schema=False)
@router.get(f"{_MODEL}/ready")
async def model_ready(name: str, service: ServiceDep, version: str | None = None) -> dict[str, Any]:
    return {"name": _localiser(service, name, version).name, "ready": True}


@router.post(f"{_VERSION}/infer", response_model=InferResponse, include_in_schema=False)
@router.post(f"{_MODEL}/infer", response_model=InferResponse)
async def infer(
    name: str, body: InferRequest, service: ServiceDep, version: str | None = None
) -> Reply:
    """Locate a batch. Tensors may follow the JSON in binary, as Triton's clients send them."""
    inference = cast(Inference, body)  # `_InferRoute` has read the schema and any binary after it.
    localiser = _localiser(service, name, version)
    csi = inference.csi(localiser.card.csi_shape)
    table = await service.locate(localiser, csi, inference.options, as_table)
    return encode(localiser, inference.wanted, table)


def _localiser(service: Service, name: str, version: str | None) -> Localiser:
    localiser = service.registry.localiser(name)
    if version not in (None, localiser.version):
        raise HttpError(404, f"version: only {localiser.version} is being served")
    return localiser
