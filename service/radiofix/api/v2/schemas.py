"""The protocol's JSON, as far as a localiser needs it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from radiofix.api.parsing import Tensor
from radiofix.api.schemas import FixOptions, RequestSchema

OutputName = Literal[
    "position_m",
    "data_variance_m2",
    "model_variance_m2",
    "total_variance_m2",
    "region",
    "status",
    "reasons",
]
_Length = Annotated[int, Field(ge=0, lt=2**31)]


class _Parameters(RequestSchema):
    content_type: str | None = Field(None, description="MLServer's clients send it. Ignored.")


class InputParameters(_Parameters):
    binary_data_size: _Length | None = None


class OutputParameters(_Parameters):
    binary_data: bool | None = None


class InferParameters(_Parameters, FixOptions):
    binary_data_output: bool = False
    priority: int | None = Field(None, description="Triton's clients send it. Ignored.")
    timeout: int | None = Field(None, description="Triton's clients send it. Ignored.")


class InferInput(RequestSchema):
    name: Literal["csi"]
    datatype: Literal["FP32"]
    shape: list[_Length] = Field(
        max_length=5, fail_fast=True, description="[batch, ...CSI shape, 2]: real, then imaginary."
    )
    data: Tensor | None = Field(None, description="Row-major: flat, or nested as `shape` says.")
    parameters: InputParameters | None = None


class RequestedOutput(RequestSchema):
    name: OutputName
    parameters: OutputParameters | None = None


class InferRequest(RequestSchema):
    id: str | None = Field(None, max_length=256)
    model_name: str | None = Field(None, description="KServe's client sends it. The path decides.")
    parameters: InferParameters | None = None
    inputs: list[InferInput] = Field(min_length=1, max_length=1)
    outputs: list[RequestedOutput] | None = Field(None, max_length=7, description="Default: all.")


class TensorMetadata(BaseModel):
    name: str
    datatype: str
    shape: list[int]


class InferOutput(TensorMetadata):
    data: list[float | str | None] | None = None
    parameters: dict[str, Any] | None = None


class InferResponse(BaseModel):
    model_name: str
    model_version: str
    id: str | None = None
    outputs: list[InferOutput]


class ModelMetadata(BaseModel):
    name: str
    versions: list[str]
    platform: str
    inputs: list[TensorMetadata]
    outputs: list[TensorMetadata]


class ServerMetadata(BaseModel):
    name: str
    version: str
    extensions: list[str]
