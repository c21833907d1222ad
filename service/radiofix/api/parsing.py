"""JSON to a request's schema, with its bulk numbers going straight into NumPy."""

import math
from collections.abc import Collection
from functools import lru_cache
from typing import Annotated, Any, TypeVar

import numpy as np
import simdjson
from pydantic import BaseModel, GetPydanticSchema, ValidationError, WithJsonSchema
from pydantic_core import core_schema

from radiofix.api.faults import Path, not_json, off_schema, spell
from radiofix.arrays import Floats
from radiofix.errors import InputError
from radiofix.fields import expecting

Schema = TypeVar("Schema", bound=BaseModel)

MAX_NESTING = 8
MAX_OBJECTS = 1024
MAX_FIELDS = 32
MAX_PLAIN_VALUES = 2**19
"""Outside tensors each value becomes a Python object, of some twenty times its size in JSON."""

_NUMBERS_AND_SPACE = b"0123456789.eE+- \t\r\n"


def _nested_numbers(axes: int) -> dict[str, Any]:
    number = {"type": "number"}
    items = number if axes == 1 else {"anyOf": [number, _nested_numbers(axes - 1)]}
    return {"type": "array", "minItems": 1, "items": items}


Tensor = Annotated[
    Floats,
    GetPydanticSchema(lambda *_: core_schema.is_instance_schema(np.ndarray)),
    expecting("a list of numbers, or lists of them"),
    WithJsonSchema(_nested_numbers(5)),
]
"""A field that `parse` fills with a float64 array. Its name must be among the `tensors`."""


def parse(body: bytes, schema: type[Schema], tensors: Collection[str]) -> Schema:
    """Check a body against its schema. Lists under the names in `tensors` become arrays."""
    try:
        document = simdjson.Parser().parse(body)
    except (ValueError, RuntimeError) as error:
        raise not_json(body, error) from None
    if not isinstance(document, simdjson.Object):
        raise InputError("the body must be a JSON object")
    try:
        return schema.model_validate(_Reader(tensors).read(document, body))
    except ValidationError as error:
        raise off_schema(error) from None


class _Reader:
    """Turns one parsed document into Python values, within the limits above."""

    def __init__(self, tensors: Collection[str]) -> None:
        self._tensor_names = tensors
        self._tensors: dict[bytes, list[Path]] = {}  # By their outline
        self._lists: list[tuple[list[Any], simdjson.Array]] = []
        self._objects = 0

    def read(self, document: simdjson.Object, body: bytes) -> dict[str, Any]:
        fields = self._object(document, ())
        if self._tensors or len(body) > MAX_PLAIN_VALUES:
            self._check_outline(body.translate(None, _NUMBERS_AND_SPACE))
        for numbers, array in self._lists:  # Only now is it known that they fit in memory.
            numbers += array.as_list()
        return fields

    def _object(self, node: simdjson.Object, path: Path) -> dict[str, Any]:
        self._objects += 1
        if len(path) > MAX_NESTING or len(node) > MAX_FIELDS or self._objects > MAX_OBJECTS:
            raise InputError(
                f"{spell(path)}: a body holds at most {MAX_OBJECTS} objects, each of at most "
                f"{MAX_FIELDS} fields and nested at most {MAX_NESTING} deep"
            )
        fields: dict[str, Any] = {}
        for name in node:
            if name in fields or "\0" in name:  # simdjson would look up the part before the NUL.
                raise InputError(f"{spell((*path, name))}: this field is repeated or unknown")
            value: Any = node[name]
            if type(value) is simdjson.Object:
                value = self._object(value, (*path, name))
            elif type(value) is simdjson.Array:
                read = self._tensor if name in self._tensor_names else self._list
                value = read(value, (*path, name))
            fields[name] = value
        return fields

    def _list(self, array: simdjson.Array, path: Path) -> list[Any]:
        items: list[Any] = []
        if len(array) and isinstance(array[0], simdjson.Object):
            for index, item in enumerate(array):
                if not isinstance(item, simdjson.Object):
                    raise InputError(f"{spell((*path, index))}: Input should be an object")
                items.append(self._object(item, (*path, index)))
        else:
            _numbers(array, path)
            self._lists.append((items, array))
        return items

    def _tensor(self, array: simdjson.Array, path: Path) -> Floats:
        numbers, lengths = _numbers(array, path), []
        if not numbers.size:
            raise InputError(f"{spell(path)} is empty; send at least one sample")
        first: Any = array
        while type(first) is simdjson.Array:
            lengths.append(length := len(first))
            first = first[0] if length else None
        if len(lengths) > MAX_NESTING:
            raise InputError(f"{spell(path)} is nested more than {MAX_NESTING} deep")
        shape = tuple(lengths)
        if numbers.size != math.prod(shape):
            raise _ragged(path)
        outline = (_remembered_outline if numbers.size < 2**14 else _outline)(path[-1], shape)
        self._tensors.setdefault(outline, []).append(path)
        return numbers.reshape(shape)

    def _check_outline(self, outline: bytes) -> None:
        """simdjson flattens lists, ragged or not. So look for each tensor's brackets and commas
        in the body less its numbers: that is many times quicker than visiting every row."""
        plain = len(outline)
        for expected, paths in self._tensors.items():
            if outline.count(expected) < len(paths):
                raise _ragged(paths[0] if len(paths) == 1 else paths[0][-1:])
            plain -= len(expected) * len(paths)
        if plain > MAX_PLAIN_VALUES:
            raise InputError(
                f"the body holds more than {MAX_PLAIN_VALUES:,} values besides its CSI; "
                "split it into several requests"
            )


def _numbers(array: simdjson.Array, path: Path) -> Floats:
    try:
        return np.frombuffer(array.as_buffer(of_type="d"))
    except TypeError:
        raise InputError(
            f"{spell(path)} must hold only numbers: no strings, booleans, nulls or objects"
        ) from None


def _outline(name: str | int, shape: tuple[int, ...]) -> bytes:
    """The JSON of a field of this shape, less its numbers: (2, 3) gives "imag":[[,,],[,,]]."""
    outline = b""
    for length in reversed(shape):
        outline = b"[%b%b]" % ((outline + b",") * (length - 1), outline)
    return f'"{name}":'.encode().translate(None, _NUMBERS_AND_SPACE) + outline


_remembered_outline = lru_cache(maxsize=64)(_outline)


def _ragged(path: Path) -> InputError:
    return InputError(f"{spell(path)} is ragged: its lists differ in length or depth")
