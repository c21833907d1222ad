"""The offline commands, which join `radiofix` through an entry point."""

import typer

from radiofix_training.cli import evaluate, import_, power, reproduce, simulate, train

app = typer.Typer()
for commands in (import_.app, simulate.app, train.app, evaluate.app, power.app):
    app.add_typer(commands)
app.add_typer(reproduce.app, name="reproduce")
