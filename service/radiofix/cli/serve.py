"""`radiofix serve`. An option that is left out comes from its variable, then from `Settings`."""

import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

app = typer.Typer()


@app.command()
def serve(
    context: typer.Context,
    models: Annotated[
        Path | None,
        Option(help="A folder of bundles, watched for changes. Default: those shipped."),
    ] = None,
    default_model: Annotated[
        str | None, Option(help="The localiser for requests that name none.")
    ] = None,
    host: Annotated[str | None, Option(help="Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, Option(help="Default: 8000.")] = None,
    workers: Annotated[int | None, Option(help="Processes. Default: 1.")] = None,
    allow_unauthenticated: Annotated[
        bool | None, Option(help="Serve beyond loopback without RADIOFIX_API_KEY.")
    ] = None,
    max_body_mb: Annotated[
        int | None, Option(help="The largest request, once decompressed. Default: 16.")
    ] = None,
    max_batch: Annotated[int | None, Option(help="Samples in a request. Default: 4096.")] = None,
    max_queue: Annotated[
        int | None, Option(help="Requests that a worker holds before it sends 503. Default: 512.")
    ] = None,
    log_rate: Annotated[
        int | None, Option(help="Requests logged a second, of each outcome. Default: 20.")
    ] = None,
) -> None:
    """Serve localisers and power allocation over HTTP.

    Every option is also a variable, such as RADIOFIX_MAX_BATCH. Set RADIOFIX_API_KEY to require
    a Bearer token.
    """
    # NumPy's BLAS would start a thread for each of the host's cores; we spread the work ourselves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from radiofix.api.server import run
    from radiofix.settings import Settings

    run(Settings.read(**context.params))
