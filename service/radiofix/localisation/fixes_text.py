"""Batches of fixes as the text of a CSV or GeoJSON file, a piece at a time."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import orjson

from radiofix.arrays import Floats
from radiofix.localisation.anchor import Anchor
from radiofix.localisation.fixes import Fixes, verdict
from radiofix.localisation.geo import georeference


def csv_text(batches: Iterable[Fixes], anchor: Anchor | None) -> Iterator[str]:
    """A row for each fix. The numbers of a `no_signal` fix are left empty."""
    sample = 0
    for fixes in batches:
        columns = _columns(fixes, anchor)
        if not sample:
            yield ",".join(["sample", "status", "reasons", *columns]) + "\n"
        table = np.column_stack(list(columns.values())).astype(np.float64)
        table[np.isnan(fixes.position_m[:, 0])] = np.nan
        # orjson spells floats exactly, ten times as fast as `repr`, and NaN as null.
        numbers = orjson.dumps(table, option=orjson.OPT_SERIALIZE_NUMPY).decode()
        rows = numbers[2:-2].replace("null", "").split("],[")
        for flags, row in zip(fixes.flags.tolist(), rows, strict=True):
            status, reasons = verdict(flags)
            yield f"{sample},{status},{' '.join(reasons)},{row}\n"
            sample += 1


def geojson_text(batches: Iterable[Fixes], anchor: Anchor) -> Iterator[str]:
    """An RFC 7946 feature collection, with a line for each fix."""
    yield '{"type":"FeatureCollection","features":['
    sample = 0
    for fixes in batches:
        for feature in geojson_features(fixes, anchor, first_sample=sample):
            yield (",\n" if sample else "\n") + orjson.dumps(feature).decode()
            sample += 1
    yield "\n]}\n"


def geojson_features(fixes: Fixes, anchor: Anchor, first_sample: int = 0) -> list[dict[str, Any]]:
    """One RFC 7946 point feature per fix, numbered from `first_sample`.

    The properties are flat, as map programs like them; the ellipse is from true north.
    A `no_signal` fix has a null geometry.
    """
    place_deg, region = georeference(anchor).on_ground(fixes.position_m, fixes.region)
    names = ("x_m", "y_m", "semi_major_m", "semi_minor_m", "orientation_deg")
    rows = np.column_stack([place_deg, fixes.position_m, *region[1:]]).tolist()
    return [
        {
            "type": "Feature",
            "id": sample,
            "geometry": None if math.isnan(lon) else {"type": "Point", "coordinates": [lon, lat]},
            "properties": {
                "status": status,
                "reasons": " ".join(reasons),
                "confidence": region.confidence,
                **{k: None if math.isnan(v) else v for k, v in zip(names, numbers, strict=True)},
            },
        }
        for sample, ((lon, lat, *numbers), status, reasons) in enumerate(
            zip(rows, fixes.status, fixes.reasons, strict=True), first_sample
        )
    ]


def _columns(fixes: Fixes, anchor: Anchor | None) -> dict[str, Floats]:
    columns = {"x_m": fixes.position_m[:, 0], "y_m": fixes.position_m[:, 1]}
    for kind in ("data", "model", "total"):
        for axis, variance_m2 in zip("xy", getattr(fixes, f"{kind}_variance_m2").T, strict=True):
            columns[f"{kind}_variance_{axis}_m2"] = variance_m2
    for name, values in fixes.region._asdict().items():
        columns[name] = np.broadcast_to(values, len(fixes))
    if anchor:
        longitude_deg, latitude_deg = georeference(anchor).wgs84_deg(fixes.position_m).T
        columns.update(latitude_deg=latitude_deg, longitude_deg=longitude_deg)
    return columns
