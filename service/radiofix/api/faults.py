"""The wording of what is wrong with a body: the field and the cause, and none of its values."""

import re

from pydantic import ValidationError

from radiofix.api.replies import HttpError
from radiofix.errors import InputError

Path = tuple[str | int, ...]

_LIKE_JSON = re.compile(rb"\s*+([{\[]|$)")
_PARSER_CAUSES = {
    "EMPTY": "it is empty",
    "UTF8_ERROR": "it is not UTF-8",
    "DEPTH_ERROR": "it is nested too deep",
    "NUMBER_ERROR": "a number is malformed or out of range",
    "BIGINT_ERROR": "a whole number needs more than 64 bits; write it with an exponent",
}
_SCHEMA_CAUSES = {"extra_forbidden": "unknown field", "model_type": "Input should be an object"}
_CSI_FORM = 'send {"real": [...], "imag": [...]}; a batch is one more leading axis in each'


def not_json(body: bytes, error: Exception) -> HttpError:
    """From simdjson's error."""
    code = "UTF8_ERROR" if isinstance(error, UnicodeError) else str(error).partition(":")[0]
    cause = _PARSER_CAUSES.get(code, "check its syntax; NaN and Infinity are not JSON")
    if not _LIKE_JSON.match(body):
        cause = "it must be an object, in {}; with curl, send a file as -d @FILE"
    return HttpError(400, f"the body cannot be read as JSON: {cause}")


def off_schema(error: ValidationError) -> InputError:
    """The first few of pydantic's faults."""
    causes = []
    for fault in error.errors(include_url=False, include_context=False, include_input=False)[:3]:
        path, cause = fault["loc"], _SCHEMA_CAUSES.get(fault["type"], fault["msg"])
        if fault["type"] != "extra_forbidden":  # pydantic puts a union's branch in the path too.
            path = tuple(part for part in path if part != "float" and "[" not in str(part))
        if fault["type"] == "model_type" and path[-1:] == ("csi",):
            cause = f"{cause}; {_CSI_FORM}"
        causes.append(f"{spell(path)}: {cause}")
    return InputError("; ".join(causes))


def spell(path: Path) -> str:
    return ".".join(str(part)[:32] for part in path) or "body"
