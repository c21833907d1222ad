"""What the service sends: answers, and refusals in each protocol's form."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Any, NamedTuple

import orjson
from pydantic import BaseModel, Field

Headers = Sequence[tuple[bytes, bytes]]

JSON: Headers = [(b"content-type", b"application/json")]
RETRY_SOON: Headers = [(b"retry-after", b"1")]
PROBLEM_JSON = "application/problem+json"
_LONGEST_DETAIL = 450  # Characters: at four bytes each, a refusal still stays under 2 kB.


class Reply(NamedTuple):
    body: bytes
    headers: Headers = JSON
    status: int = 200


class HttpError(Exception):
    """A request that is refused for a reason other than its content, which is an InputError."""

    def __init__(self, status: int, detail: str, headers: Headers = ()) -> None:
        super().__init__(detail)
        self.status, self.headers = status, headers


class Problem(BaseModel):
    """RFC 9457."""

    type: str
    title: str
    status: int
    detail: str = Field(description="The field at fault, and the cause.")


def overloaded() -> HttpError:
    return HttpError(503, "the queue is full; try again shortly", RETRY_SOON)


def to_json(content: Any) -> bytes:
    return orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)


def refusal(path: str, error: HttpError) -> Reply:
    """Problem JSON, but under /v2 the form that the Open Inference Protocol's clients expect."""
    status, detail = error.status, str(error)[:_LONGEST_DETAIL]
    if path == "/v2" or path.startswith("/v2/"):
        return Reply(to_json({"error": detail}), [*JSON, *error.headers], status)
    title = HTTPStatus(status).phrase
    problem = {"type": "about:blank", "title": title, "status": status, "detail": detail}
    headers = [(b"content-type", PROBLEM_JSON.encode()), *error.headers]
    return Reply(to_json(problem), headers, status)
