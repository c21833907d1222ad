"""The same samples as each server takes them, and the positions in each one's reply."""

import json
from collections.abc import Callable
from typing import NamedTuple

import httpx
import msgpack
import numpy as np

JSON_LENGTH = "Inference-Header-Content-Length"
OUTPUTS = ("position_m", "data_variance_m2", "model_variance_m2", "total_variance_m2")


class Call(NamedTuple):
    path: str
    body: bytes
    headers: dict[str, str]
    positions_m: Callable[[httpx.Response], np.ndarray]


def parts(csi):
    """(batch, 2 x antennas): real and imaginary parts, interleaved."""
    return csi.reshape(len(csi), -1).view(np.float32)


def as_json(path, content, positions_m):
    body = json.dumps(content, separators=(",", ":")).encode()
    headers = {"Content-Type": "application/json"}
    return Call(path, body, headers, lambda reply: positions_m(reply.json()))


def localise(csi):
    csi = csi.squeeze()
    content = {"csi": {"real": csi.real.tolist(), "imag": csi.imag.tolist()}}
    return as_json("/localise", content, lambda reply: [f["position_m"] for f in reply["fixes"]])


def flat_json(path, csi):
    return as_json(path, {"csi": parts(csi).tolist()}, lambda reply: reply["position_m"])


def raw_bytes(path, csi):
    return Call(path, csi.tobytes(), {}, lambda reply: np.frombuffer(reply.content)[: 2 * len(csi)])


def message_pack(path, csi):
    body = msgpack.packb({"csi": csi.tobytes()})
    return Call(path, body, {}, lambda reply: msgpack.unpackb(reply.content)["position_m"])


def v2_json(model, csi):
    content = {"inputs": [{**_tensor(csi), "data": parts(csi).ravel().tolist()}]}

    def positions_m(reply):
        return next(o["data"] for o in reply["outputs"] if o["name"] == "position_m")

    return as_json(f"/v2/models/{model}/infer", content, positions_m)


def v2_binary(model, csi):
    """As tritonclient sends it by default."""
    tensor = {**_tensor(csi), "parameters": {"binary_data_size": csi.nbytes}}
    head = json.dumps({"inputs": [tensor], "parameters": {"binary_data_output": True}}).encode()

    def positions_m(reply):
        start = int(reply.headers[JSON_LENGTH])
        for output in json.loads(reply.content[:start])["outputs"]:
            if output["name"] == "position_m":
                break
            start += output["parameters"]["binary_data_size"]
        return np.frombuffer(reply.content, count=2 * len(csi), offset=start)

    headers = {JSON_LENGTH: str(len(head))}
    return Call(f"/v2/models/{model}/infer", head + csi.tobytes(), headers, positions_m)


def _tensor(csi):
    return {"name": "csi", "datatype": "FP32", "shape": [len(csi), parts(csi).shape[1] // 2, 2]}
