"""Logs: one JSON object to a line, on standard error. They never hold CSI or positions."""

import logging
import traceback
from datetime import UTC, datetime
from typing import Any

import orjson

CONFIG: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": f"{__name__}.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "INFO"},
}

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "color_message"}

log = logging.getLogger(__name__)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            "pid": record.process,
            **{name: value for name, value in vars(record).items() if name not in _STANDARD},
        }
        if record.exc_info and (error := record.exc_info[1]):
            # Where it was raised, but not its text, which could quote a request.
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["traceback"] = [f"{at.filename}:{at.lineno} {at.name}" for at in frames]
        return orjson.dumps(line, default=str).decode()


class RequestLog:
    """A line for each request, up to a rate for each status: a flood cannot fill the disk, and
    successes cannot crowd out refusals. `unlogged` counts those skipped since the last line."""

    def __init__(self, lines_per_s: int) -> None:
        self._lines_per_s = lines_per_s
        self._second = 0
        self._logged: dict[int, int] = {}
        self._unlogged: dict[int, int] = {}

    def request(
        self, request_id: bytes, route: str, status: int, start_s: float, elapsed_s: float
    ) -> None:
        if start_s >= self._second + 1:
            self._second, self._logged = int(start_s), {}
        logged = self._logged.get(status, 0)
        if logged >= self._lines_per_s:
            self._unlogged[status] = self._unlogged.get(status, 0) + 1
            return
        self._logged[status] = logged + 1
        fields = {
            "request_id": request_id.decode(),
            "route": route,
            "status": status,
            "duration_ms": round(elapsed_s * 1e3, 3),
            "unlogged": self._unlogged.pop(status, 0),
        }
        log.info("request", extra=fields)

    def failure(self, request_id: bytes, error: Exception) -> None:
        log.error("request failed", exc_info=error, extra={"request_id": request_id.decode()})
