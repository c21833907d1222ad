import typer

app = typer.Typer()
experiments = typer.Typer()
