"""The OpenAPI document: FastAPI's own, with what the gate adds to every route.

`python -m radiofix.api.openapi > openapi/openapi.json` writes it out.
"""

import json
from functools import cache
from typing import Any

import numpy as np
from fastapi import FastAPI

from radiofix.api.access import is_open
from radiofix.api.examples import SHIPPED_DEFAULT, example_requests
from radiofix.api.replies import PROBLEM_JSON, Problem

_REFUSALS = {
    "400": "The body is not JSON, or is not compressed as it says.",
    "404": "No such model.",
    "408": "The body was too slow to arrive.",
    "413": "The body is too large.",
    "415": "The Content-Encoding is neither gzip nor deflate.",
    "422": "A field is unknown, missing or cannot be used.",
    "503": "The queue is full. Retry-After says when to try again.",
}
_V2_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}


def describe(api: FastAPI) -> None:
    """Have `api` serve our document. It is built on first use, to keep start-up short."""
    generate = api.openapi
    api.openapi = cache(lambda: _complete(generate()))  # type: ignore[method-assign]


def _complete(document: dict[str, Any]) -> dict[str, Any]:
    schemas = document["components"]["schemas"]
    for name in ("HTTPValidationError", "ValidationError"):
        schemas.pop(name, None)
    schemas.update(Problem=Problem.model_json_schema(), InferenceError=_V2_ERROR)
    key = {"type": "http", "scheme": "bearer", "description": "RADIOFIX_API_KEY, if it is set."}
    document["components"]["securitySchemes"] = {"key": key}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            _complete_operation(path, method, operation)
    for path, examples in _examples().items():
        content = document["paths"][path]["post"]["requestBody"]["content"]["application/json"]
        content["examples"] = {name: {"value": body} for name, body in examples.items()}
    return document


def _complete_operation(path: str, method: str, operation: dict[str, Any]) -> None:
    refusals = dict(_REFUSALS) if method == "post" else {}
    # `version` belongs to the twin paths under /versions/{version}, which are not listed.
    operation["parameters"] = [p for p in operation.get("parameters", ()) if p["name"] != "version"]
    for parameter in operation["parameters"]:
        parameter["example"] = SHIPPED_DEFAULT
    if "{" in path:
        refusals["404"] = _REFUSALS["404"]
    if path in ("/readyz", "/v2/health/ready"):
        refusals["503"] = "No model is loaded."
    if not is_open(path):
        refusals["401"] = "The API key is missing or wrong."
        operation["security"] = [{"key": []}, {}]
    v2 = path.startswith("/v2")
    media_type, schema = ("application/json", "InferenceError") if v2 else (PROBLEM_JSON, "Problem")
    content = {media_type: {"schema": {"$ref": f"#/components/schemas/{schema}"}}}
    operation["responses"].pop("422", None)
    for code, description in sorted(refusals.items()):
        operation["responses"][code] = {"description": description, "content": content}


def _examples() -> dict[str, dict[str, Any]]:
    """Bodies that work against the shipped models, by path and by name."""
    requests = example_requests()
    if SHIPPED_DEFAULT not in requests:
        return {}
    request = requests[SHIPPED_DEFAULT]
    measurement = {"model": SHIPPED_DEFAULT, "csi": request["csi"]}
    parts = np.stack([request["csi"]["real"], request["csi"]["imag"]], axis=-1).reshape(1, -1, 2)
    tensor = {"name": "csi", "datatype": "FP32", "shape": parts.shape}
    examples = {
        "/feedback": {**measurement, "position_m": [0.0, 0.0]},
        "/fuse": {"measurements": [measurement]},
        "/track": {**measurement, "time_s": 0.0},
        "/v2/models/{name}/infer": {"inputs": [{**tensor, "data": parts.ravel().tolist()}]},
    }
    return {"/localise": requests} | {path: {SHIPPED_DEFAULT: b} for path, b in examples.items()}


if __name__ == "__main__":
    from radiofix.api.app import create_api

    print(json.dumps(create_api().openapi(), indent=1, ensure_ascii=False))
