"""Writing a survey from the command line, with progress and a closing line."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import typer

from radiofix.files.survey import Survey, has_signal, write_survey
from radiofix.progress import progress_bars


def write_with_progress(
    pieces: Iterable[Survey], out: Path, total: Callable[[], int | None]
) -> tuple[int, ...]:
    """Returns the shape of one sample. `total` gives the samples due, once it knows."""
    silent = 0
    shape: tuple[int, ...] = ()

    def counted() -> Iterator[Survey]:
        nonlocal silent, shape
        for piece in pieces:
            silent += len(piece) - int(has_signal(piece.csi).sum())
            shape = piece.csi.shape[1:]
            bars.update(bar, advance=len(piece), total=total(), visible=True)
            yield piece

    with progress_bars() as bars:
        bar = bars.add_task("Samples", total=total(), visible=total() is not None)
        samples = write_survey(counted(), out)
        bars.update(bar, total=samples)
    note = f" {silent:,} are all zero, and training will drop them." if silent else ""
    typer.echo(f"Wrote {_count(samples, 'sample')} of {_in_words(shape)} to {out}.{note}")
    return shape


def _in_words(shape: tuple[int, ...]) -> str:
    """Named axes let the user see a misread layout, which the lengths alone would hide."""
    axes = ("antenna", "subcarrier") if len(shape) == 2 else ("row", "column", "subcarrier")
    return " × ".join(map(_count, shape, axes))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
