"""Runs the app under uvicorn, in this process or in several."""

import logging
import os
import signal
import socket
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from radiofix.api.connection import Connection
from radiofix.api.monitoring import logs
from radiofix.api.monitoring.ledger import Ledger, SharedPages
from radiofix.errors import RadiofixError
from radiofix.settings import Settings, SettingsError

log = logging.getLogger(__name__)


def run(settings: Settings) -> None:
    """Serve until SIGTERM or Ctrl+C, then finish what was accepted."""
    _check_address(settings.host, settings.port)
    if settings.workers == 1:
        _run_alone(settings)
    else:
        _run_workers(settings)


def _check_address(host: str, port: int) -> None:
    """uvicorn would find out only once the models are loaded, and say so among its log lines."""
    try:
        family, *_, address = socket.getaddrinfo(host or None, port, flags=socket.AI_PASSIVE)[0]
        socket.create_server(address, family=family).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise SettingsError(
            f"cannot listen on {host}, port {port}: {cause}; choose another --port or --host"
        ) from None


def _run_alone(settings: Settings) -> None:
    from radiofix.api.app import create_app

    server = uvicorn.Server(_config(settings, lambda: create_app(settings)))
    for stop in (signal.SIGTERM, signal.SIGINT):
        # uvicorn raises the signal again once it has shut down; this makes that a clean exit.
        signal.signal(stop, lambda *_: sys.exit(0))
    server.run()


def _run_workers(settings: Settings) -> None:
    with TemporaryDirectory(prefix="radiofix-") as spares:
        config = _config(settings, _Worker(settings, SharedPages(settings.workers), Path(spares)))
        supervisor = Multiprocess(config, sockets=[config.bind_socket()])
        supervisor.run()
    if any(worker.exitcode == STARTUP_FAILURE for worker in supervisor.processes):
        raise RadiofixError("a worker could not start; its line above gives the cause")


@dataclass(frozen=True)
class _Worker:
    """Sent to each worker, which calls it: no session is made in the parent."""

    settings: Settings
    shared: SharedPages
    spares: Path

    def __call__(self) -> ASGIApp:
        from radiofix.api.app import create_app

        try:
            page, resume = self.shared.claim()
            ledger = Ledger(self.shared.pages, page)
            return create_app(self.settings, ledger, self.spares / str(page), resume)
        except (RadiofixError, OSError) as error:
            log.error("cannot start", extra={"cause": str(error)})
            os._exit(STARTUP_FAILURE)  # At once: the parent waits long on a worker that is leaving.


def _config(settings: Settings, make_app: Any) -> uvicorn.Config:
    return uvicorn.Config(
        make_app,
        factory=True,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        http=Connection,
        ws="none",
        lifespan="on",
        log_config=logs.CONFIG,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=25,  # Within the 30 s that Kubernetes allows.
        timeout_worker_healthcheck=15,
    )
