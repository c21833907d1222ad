"""Checks on an output's name, made before the work that fills it."""

from collections.abc import Iterable
from pathlib import Path

from radiofix.errors import InputError


def check_output(path: Path, *suffixes: str, inputs: Iterable[Path] = ()) -> None:
    """Refuse a name of the wrong kind, and one that would overwrite an input."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is also an input; write to another name")
    if path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {path.name}: its name must end in {' or '.join(suffixes)}")
