"""Puts a worker together: its models, its routes and the gate before them."""

import gc
import logging
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any, NoReturn

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from radiofix.api import console
from radiofix.api.access import DOCS_FILES
from radiofix.api.examples import SHIPPED_DEFAULT
from radiofix.api.gate import Gate
from radiofix.api.heap import return_free_memory, share_one_arena
from radiofix.api.monitoring.ledger import Ledger
from radiofix.api.monitoring.metrics import Metrics
from radiofix.api.openapi import describe
from radiofix.api.registry import Registry
from radiofix.api.replies import HttpError
from radiofix.api.routes import feedback, localise, positioning, power, status
from radiofix.api.service import Service
from radiofix.api.v2 import routes as v2
from radiofix.api.watcher import POLL_S, Watcher
from radiofix.errors import BundleError, InputError
from radiofix.power.neural import shipped_net
from radiofix.settings import Settings, SettingsError

_ROUTES = (localise, positioning, feedback, power, v2, status, console)
_CAUSES = {
    "Not Found": "nothing is at this path; /docs lists the routes",
    "Method Not Allowed": "this path takes another method, which the Allow header names",
}


def create_app(
    settings: Settings,
    ledger: Ledger | None = None,
    spares: Path | None = None,
    resume: bool = False,
) -> Gate:
    """Load, check and warm the models, and return the ASGI app. A bad bundle is a BundleError.

    The last three arguments are for one worker among several: see `Ledger` and `Watcher`.
    """
    share_one_arena()
    net = None
    if settings.models:
        with suppress(BundleError):  # Exact water-filling then answers, and says why.
            net = shipped_net()
    default = settings.default_model or (None if settings.models else SHIPPED_DEFAULT)
    registry = Registry(default, net)
    metrics = Metrics(ledger or Ledger(), registry)
    folder = settings.models or Path(str(files("radiofix_models")))
    watcher = Watcher(folder, registry, metrics.count_load, spares)
    if resume:
        watcher.resume()
    else:
        watcher.load_all()
        if settings.default_model and settings.default_model not in registry.localisers:
            raise SettingsError(f"--default-model: {folder} has no localiser named {default!r}")
    service = Service(settings, registry, metrics)

    return_free_memory()
    stop = threading.Event()

    def keep_house() -> None:
        while not stop.wait(POLL_S):
            try:
                watcher.poll()
            except Exception:  # Whatever it was, the next change must still be seen.
                logging.getLogger(__name__).exception("the models folder could not be checked")
            return_free_memory()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        threading.Thread(target=keep_house, name="watcher").start()
        gc.freeze()  # Walking all that was imported would pause a request for tens of milliseconds.
        gc.set_threshold(20_000)  # Nearly all that a request makes is freed without it.
        sys.setswitchinterval(0.0005)  # How long the loop waits for the GIL, at each event.
        try:
            yield
        finally:
            stop.set()
            service.close()

    api = create_api(lifespan=lifespan)
    api.state.service = service
    return Gate(api, service)


def create_api(**options: Any) -> FastAPI:
    """The routes and their description, with no models behind them."""
    api = FastAPIOffline(
        title="radiofix",
        summary="Positions with honest uncertainty from channel state, and power allocation.",
        version=version("radiofix"),
        redoc_url=None,
        static_url=DOCS_FILES,
        swagger_ui_parameters={"validatorUrl": None},  # Or the page calls on swagger.io.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _leave_to_gate, RequestValidationError: _leave_to_gate},
        **options,
    )
    for module in _ROUTES:
        api.include_router(module.router)
    describe(api)
    return api


async def _leave_to_gate(_: Request, error: Exception) -> NoReturn:
    """The gate words every refusal, so FastAPI's own become ours."""
    if not isinstance(error, HTTPException):
        raise InputError("a parameter in the path or the query is not valid")
    headers = [(k.lower().encode(), v.encode()) for k, v in (error.headers or {}).items()]
    raise HttpError(error.status_code, _CAUSES.get(error.detail, error.detail), headers)
