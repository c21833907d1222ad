"""Who may call what."""

import hmac
from collections.abc import Mapping

from radiofix.api.replies import HttpError

DOCS_FILES = "/docs/static"

_OPEN_PATHS = frozenset(
    {"/healthz", "/readyz", "/v2/health/live", "/v2/health/ready", "/", "/docs", "/openapi.json"}
)
_OPEN_FOLDERS = ("/console/", f"{DOCS_FILES}/")


def is_open(path: str) -> bool:
    """The health checks and the static pages need no key."""
    return path in _OPEN_PATHS or path.startswith(_OPEN_FOLDERS)


def check_key(key: bytes, headers: Mapping[bytes, bytes]) -> None:
    scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
    if not (hmac.compare_digest(token.strip(), key) and scheme.lower() == b"bearer"):
        raise HttpError(
            401,
            "the API key is missing or wrong; send it as 'Authorization: Bearer KEY'",
            [(b"www-authenticate", b"Bearer")],
        )
