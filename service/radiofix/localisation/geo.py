"""Fixes on the map: WGS 84, and the ellipse of 3GPP TS 29.572."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from radiofix.arrays import Floats
from radiofix.errors import InputError
from radiofix.localisation.anchor import Anchor, GridAnchor
from radiofix.localisation.fixes import Fixes
from radiofix.localisation.region import Region, gaussian_radius

_AREA_MARGIN_DEG = 3.0  # Countries stretch a grid past its zone, as Germany does UTM 32.
_LOCAL_REACH_M = 1_000.0  # A site this near a grid's own origin is in local coordinates.


class Georeference:
    """The map from a survey's metres to WGS 84. Safe to call from several threads."""

    def __init__(self, anchor: Anchor) -> None:
        import pyproj  # Slow to import, and most bundles have no anchor.

        self._anchor = anchor
        self._earth = pyproj.Geod(ellps="WGS84")
        if isinstance(anchor, GridAnchor):
            try:
                self._grid = pyproj.CRS.from_epsg(anchor.epsg)
            except pyproj.exceptions.CRSError as error:
                raise InputError(f"EPSG:{anchor.epsg} is not a known coordinate system") from error
            if not self._grid.is_projected:
                raise InputError(
                    f"EPSG:{anchor.epsg} ({self._grid.name}) is not a map grid; name the "
                    "projected system that the survey's eastings and northings are in"
                )
            self._unit_m = self._grid.axis_info[0].unit_conversion_factor
            self._from_grid = pyproj.Transformer.from_crs(self._grid, 4326, always_xy=True)

    def wgs84_deg(self, position_m: Floats) -> Floats:
        """(batch, 2): longitude, then latitude. NaN where a position is NaN or off the globe."""
        x_m, y_m = position_m.T.astype(np.float64)
        if isinstance(self._anchor, GridAnchor):
            place = self._from_grid.transform(_list(x_m / self._unit_m), _list(y_m / self._unit_m))
        else:
            place = self._earth.fwd(
                [self._anchor.longitude_deg] * len(x_m),
                [self._anchor.latitude_deg] * len(x_m),
                _list(self._anchor.heading_deg + np.degrees(np.arctan2(x_m, y_m))),
                _list(np.hypot(x_m, y_m)),
            )[:2]
        place_deg = np.array(place).T
        return np.where(np.isfinite(place_deg), place_deg, np.nan)

    def on_ground(self, position_m: Floats, region: Region) -> tuple[Floats, Region]:
        """Each place, and its ellipse in ground metres and from true north.

        A grid's north and its metre are not the true ones, so follow a step along each axis.
        """
        place_deg = self.wgs84_deg(position_m)
        steps_m = []
        for step_m in np.eye(2):
            start, end = place_deg.T.tolist(), self.wgs84_deg(position_m + step_m).T.tolist()
            bearing_deg, _, length_m = self._earth.inv(start[0], start[1], end[0], end[1])
            bearing = np.radians(bearing_deg)
            steps_m.append(np.stack([np.sin(bearing), np.cos(bearing)]) * length_m)
        jacobian = np.transpose(steps_m)  # (batch, east or north, x or y)
        covariance_m2 = jacobian @ region.covariance_m2 @ jacobian.mT
        confidence = region.confidence
        return place_deg, Region.of(covariance_m2, gaussian_radius(confidence), confidence)

    def check_site(self, centre_m: Floats) -> None:
        """Refuse a grid that is not meant for this place: the wrong code, or local coordinates."""
        if not isinstance(self._anchor, GridAnchor) or self._grid.area_of_use is None:
            return
        longitude_deg, latitude_deg = self.wgs84_deg(centre_m[None])[0]
        west, south, east, north = self._grid.area_of_use.bounds
        width_deg = east - west if east > west else east - west + 360
        if not (
            (longitude_deg - west + _AREA_MARGIN_DEG) % 360 <= width_deg + 2 * _AREA_MARGIN_DEG
            and south - _AREA_MARGIN_DEG <= latitude_deg <= north + _AREA_MARGIN_DEG
            and np.abs(centre_m).max() > _LOCAL_REACH_M
        ):
            raise InputError(
                f"the survey's centre, x = {centre_m[0]:.0f} m and y = {centre_m[1]:.0f} m, is not "
                f"where EPSG:{self._anchor.epsg} ({self._grid.name}) is used; check the code, "
                "or anchor local coordinates by their origin and heading"
            )


@lru_cache(maxsize=64)
def georeference(anchor: Anchor) -> Georeference:
    """Raises InputError if the anchor names no map grid."""
    return Georeference(anchor)


def map_fields(fixes: Fixes, anchor: Anchor) -> list[dict[str, Any]]:
    """What an anchor adds to each of `fixes.to_dicts()`: `wgs84` and `location_estimate`."""
    place_deg, region = georeference(anchor).on_ground(fixes.position_m, fixes.region)
    percent = math.floor(round(100 * region.confidence, 9))  # Down: never claim more.
    fields: list[dict[str, Any]] = []
    for lon, lat, major_m, minor_m, bearing in np.column_stack([place_deg, *region[1:]]).tolist():
        if math.isnan(major_m):
            fields.append({"wgs84": None, "location_estimate": None})
            continue
        estimate = {
            "shape": "POINT_UNCERTAINTY_ELLIPSE",
            "point": {"lon": lon, "lat": lat},
            "uncertaintyEllipse": {
                "semiMajor": major_m,
                "semiMinor": minor_m,
                "orientationMajor": round(bearing) % 180,
            },
            "confidence": percent,
        }
        wgs84 = {"latitude_deg": lat, "longitude_deg": lon}
        fields.append({"wgs84": wgs84, "location_estimate": estimate})
    return fields


def fix_dicts(fixes: Fixes, anchor: Anchor | None) -> list[dict[str, Any]]:
    """The `fixes` of a reply, with their place on the map if there is an anchor."""
    if anchor is None:
        return fixes.to_dicts()
    pairs = zip(fixes.to_dicts(), map_fields(fixes, anchor), strict=True)
    return [fix | fields for fix, fields in pairs]


def _list(values: Floats) -> list[float]:
    """pyproj takes an array of one value for a scalar, and NumPy warns of that."""
    listed: list[float] = values.tolist()
    return listed
