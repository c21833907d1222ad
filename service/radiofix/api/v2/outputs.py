"""Fixes as output tensors, each in JSON or in binary as the request chose."""

import struct
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from radiofix.api.replies import Reply, to_json
from radiofix.api.v2.schemas import OutputName
from radiofix.arrays import Floats
from radiofix.localisation.fixes import Fixes, verdict
from radiofix.localisation.localiser import Localiser

JSON_LENGTH = b"inference-header-content-length"

OUTPUTS: dict[OutputName, slice | None] = {
    "position_m": slice(0, 2),
    "data_variance_m2": slice(2, 4),
    "model_variance_m2": slice(4, 6),
    "total_variance_m2": slice(6, 8),
    "region": slice(8, 11),
    "status": None,
    "reasons": None,
}
"""Each output's columns of the table. Those that are text come from the flags in its last one."""


class Wanted(NamedTuple):
    id: str | None
    outputs: tuple[tuple[OutputName, bool], ...]  # Each name, and whether in binary


def as_table(localiser: Localiser, fixes: Fixes) -> Floats:
    """(batch, 12), in float64: float32 would round a map-grid northing to half a metre."""
    table = np.empty((len(fixes), 12), "<f8")
    table[:, 0:2], table[:, 2:4] = fixes.position_m, fixes.data_variance_m2
    table[:, 4:6], table[:, 6:8] = fixes.model_variance_m2, fixes.total_variance_m2
    _, table[:, 8], table[:, 9], table[:, 10] = fixes.region
    table[:, 11] = fixes.flags
    return table


def metadata(name: OutputName, samples: int = -1) -> dict[str, Any]:
    if columns := OUTPUTS[name]:
        return {"name": name, "datatype": "FP64", "shape": [samples, columns.stop - columns.start]}
    return {"name": name, "datatype": "BYTES", "shape": [samples]}


def encode(localiser: Localiser, wanted: Wanted, table: Floats) -> Reply:
    flags = table[:, -1].tolist()
    tensors: list[bytes] = []
    data: dict[OutputName, Any] = {}
    for name, binary in wanted.outputs:
        columns = OUTPUTS[name]
        if binary and columns:
            tensors.append(table[:, columns].tobytes())
        elif binary:
            tensors.append(b"".join([_packed_text(name, row) for row in flags]))
        else:
            data[name] = table[:, columns].ravel() if columns else [_text(name, f) for f in flags]
    about = localiser.name, localiser.version, wanted, len(table), tuple(map(len, tensors))
    head = _head(*about, data) if data else _remembered_head(*about)
    if not tensors:
        return Reply(head)
    headers = [(b"content-type", b"application/octet-stream"), (JSON_LENGTH, b"%d" % len(head))]
    return Reply(head + b"".join(tensors), headers)


def _head(
    model: str,
    version: str,
    wanted: Wanted,
    samples: int,
    binary_sizes: tuple[int, ...],
    data: dict[OutputName, Any] | None = None,
) -> bytes:
    sizes, outputs = iter(binary_sizes), []
    for name, _ in wanted.outputs:
        outputs.append(output := metadata(name, samples))
        if data and name in data:
            output["data"] = data[name]
        else:
            output["parameters"] = {"binary_data_size": next(sizes)}
    known_by = {} if wanted.id is None else {"id": wanted.id}
    return to_json({"model_name": model, "model_version": version, **known_by, "outputs": outputs})


_remembered_head = lru_cache(maxsize=128)(_head)


@cache
def _text(name: OutputName, flags: float) -> str:
    status, reasons = verdict(int(flags))
    return status if name == "status" else ",".join(reasons)


@cache
def _packed_text(name: OutputName, flags: float) -> bytes:
    text = _text(name, flags).encode()
    return struct.pack("<I", len(text)) + text
