"""The JSON that the localisation routes share. Replies' schemas describe; they are never run."""

from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from radiofix.api.parsing import Tensor
from radiofix.arrays import Csi
from radiofix.errors import InputError
from radiofix.localisation.fixes import Status

Pair = tuple[float, float]


class RequestSchema(BaseModel):
    """No field is converted from another type, and an unknown one is refused."""

    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class CsiParts(RequestSchema):
    """One sample, in the model's CSI shape or flattened row-major, or a batch along one more
    leading axis. Axes of length 1 may be left out."""

    real: Tensor
    imag: Tensor

    def as_complex(self) -> Csi:
        if self.real.shape != self.imag.shape:
            raise InputError(
                f"csi.real has shape {self.real.shape} but csi.imag has shape {self.imag.shape}"
            )
        csi = self.real.astype(np.complex128)
        csi.imag = self.imag
        return csi


class Measurement(RequestSchema):
    model: str | None = Field(
        None, description="Needed unless there is one localiser or a default."
    )
    csi: CsiParts


class FixOptions(RequestSchema):
    confidence: float = Field(
        0.95, gt=0, lt=1, description="The probability that the region holds the truth."
    )
    max_error_m: float | None = Field(
        None, gt=0, description="Call a fix unreliable if its region reaches further than this."
    )


class FixRequest(FixOptions, Measurement):
    pass


class Variance(BaseModel):
    """Along x and y. `total` is `data` plus `model`: Salihu et al., eq. (11)."""

    data: Pair
    model: Pair
    total: Pair


class Region(BaseModel):
    """An ellipse centred on the position."""

    confidence: float
    semi_major_m: float
    semi_minor_m: float
    orientation_deg: float = Field(ge=0, lt=180, description="Clockwise from north.")


class Mode(BaseModel):
    """One of the separate places where the transmitter may be."""

    weight: float
    position_m: Pair
    variance_m2: Pair


class Wgs84(BaseModel):
    latitude_deg: float
    longitude_deg: float


class Fix(BaseModel):
    """With status `no_signal`, the numbers are null."""

    status: Status
    reasons: list[str] = Field(description="Why not to act on an `unreliable` fix.")
    position_m: Pair | None = Field(description="x east and y north.")
    variance_m2: Variance | None
    region: Region | None
    modes: list[Mode] | None = Field(None, description="On request; the heaviest first.")
    wgs84: Wgs84 | None = Field(None, description="From a bundle that has an anchor.")
    location_estimate: dict[str, Any] | None = Field(
        None, description="With `wgs84`: the POINT_UNCERTAINTY_ELLIPSE of 3GPP TS 29.572."
    )


class ModelReply(BaseModel):
    model: str
    version: str = Field(description="The hash of the one bundle that made this reply.")


class ModelSummary(BaseModel):
    """A bundle that is being served, with what its manifest says of it."""

    model_config = ConfigDict(extra="allow")

    name: str
    version: str
    kind: Literal["localiser", "power"]
    default: bool = Field(description="Whether it answers requests that name no model.")
    scores: dict[str, Any]
