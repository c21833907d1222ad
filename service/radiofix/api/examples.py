"""The example requests that are shipped with the models."""

from importlib.resources import files
from typing import Any

import orjson

SHIPPED_DEFAULT = "outdoor"
_SHIPPED = (SHIPPED_DEFAULT, "indoor")


def example_requests() -> dict[str, dict[str, Any]]:
    """A `POST /localise` body for each shipped localiser, by name; the default one first."""
    examples = (files("radiofix_models") / "examples" / f"{name}.json" for name in _SHIPPED)
    return {
        name: orjson.loads(example.read_bytes())
        for name, example in zip(_SHIPPED, examples, strict=True)
        if example.is_file()
    }
