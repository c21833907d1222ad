"""The `radiofix` command. Each command imports what it needs when it runs, so help is quick."""

import sys
from importlib.metadata import entry_points, version
from typing import Annotated

import typer

from radiofix.cli import anchor, inspect, localise, serve
from radiofix.errors import RadiofixError


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"radiofix {version('radiofix')}")
        raise typer.Exit


def _common_options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Positions with honest uncertainty from channel state, and power allocation."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        callback=_common_options,
    )
    offline = [entry.load() for entry in entry_points(group="radiofix.commands")]
    for commands in [serve.app, localise.app, inspect.app, anchor.app, *offline]:
        app.add_typer(commands)
    return app


def main() -> None:
    try:
        build_app()()
    except (RadiofixError, OSError) as error:
        sys.exit(f"radiofix: {error}")
