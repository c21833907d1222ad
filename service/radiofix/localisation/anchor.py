"""Where on Earth a survey's x and y lie."""

from pydantic import BaseModel, ConfigDict, Field


class LocalAnchor(BaseModel):
    """The WGS 84 point at x = y = 0, and the bearing of the y axis clockwise from true north."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    latitude_deg: float = Field(ge=-90, le=90)
    longitude_deg: float = Field(ge=-180, le=180)
    heading_deg: float = 0.0


class GridAnchor(BaseModel):
    """x and y are the easting and northing of a projected coordinate system."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    epsg: int


Anchor = LocalAnchor | GridAnchor
