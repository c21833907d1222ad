"""`radiofix reproduce`: the two papers' experiments."""

import typer

from radiofix_training.cli import power

app = typer.Typer(help="Run a paper's experiments and draw its figures.", no_args_is_help=True)
app.add_typer(power.experiments)
