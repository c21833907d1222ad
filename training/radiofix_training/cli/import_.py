"""`radiofix import`: a survey from files in someone else's format."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from radiofix.errors import InputError
from radiofix_training.cli import radio_options as radio
from radiofix_training.cli.extras import needs_extra

app = typer.Typer()


def _name(text: str) -> Any:
    return typer.Option(help=text, metavar="NAME")


def _unit(text: str) -> Any:
    return typer.Option(help=text, case_sensitive=False)


def _switch(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


@app.command("import")
def import_(
    sources: Annotated[list[Path], typer.Argument(help="Files or folders, joined in this order.")],
    out: Annotated[Path, typer.Option(help="The survey to write (.npz).", dir_okay=False)],
    csi: Annotated[str | None, _name("The variable with the CSI, or its columns' word.")] = None,
    real: Annotated[str | None, _name("The same for the real part; with --imag.")] = None,
    imag: Annotated[str | None, _name("The same for the imaginary part.")] = None,
    amplitude: Annotated[str | None, _name("The same for the amplitude; with --phase.")] = None,
    phase: Annotated[str | None, _name("The same for the phase.")] = None,
    axes: Annotated[
        str | None,
        typer.Option(
            help="The CSI's axes in order, joined by commas: samples, antennas (or rows and "
            "columns), subcarriers, parts (real then imaginary)."
        ),
    ] = None,
    shape: Annotated[
        str | None, typer.Option(help="Fold each sample, row by row, to a shape such as 3x30.")
    ] = None,
    subcarriers: radio.Subcarriers = None,
    amplitude_unit: Annotated[
        Literal["linear", "db"] | None, _unit("Needed with --amplitude.")
    ] = None,
    phase_unit: Annotated[Literal["rad", "deg"] | None, _unit("[default: rad]")] = None,
    positions: Annotated[str | None, _name("The variable with the positions, or X,Y.")] = None,
    positions_file: Annotated[
        Path | None, typer.Option(help="A file with the positions.", exists=True, dir_okay=False)
    ] = None,
    position_unit: Annotated[
        Literal["m", "cm", "mm", "km", "ft"] | None, _unit("[default: m; for KU Leuven, mm]")
    ] = None,
    at: Annotated[
        tuple[float, float] | None, typer.Option(help="Where every sample was.", metavar="X Y")
    ] = None,
    no_positions: Annotated[
        bool | None, _switch("--no-positions", "Write CSI alone, for `radiofix localise`.")
    ] = None,
    run: Annotated[str | None, _name("The variable or column with the drive or day.")] = None,
    run_per_file: Annotated[
        bool | None, _switch("--run-per-file", "Make each source a run.")
    ] = None,
    los: Annotated[str | None, _name("The one that says which samples are LOS.")] = None,
    skip_invalid: Annotated[
        bool | None, _switch("--skip-invalid", "Leave out samples with NaN or missing values.")
    ] = None,
    decimal: Annotated[
        Literal["point", "comma"] | None, typer.Option(help="CSV: the decimal mark.")
    ] = None,
    encoding: Annotated[str | None, _name("CSV: the text encoding.  [default: UTF-8]")] = None,
    station: Annotated[
        list[int] | None, typer.Option(help="DeepMIMO: the base station; repeat to stack several.")
    ] = None,
    rows: Annotated[
        str | None, typer.Option(help="DeepMIMO: rows of users, from 1.", metavar="FIRST-LAST")
    ] = None,
    user_set: Annotated[int | None, typer.Option(help="DeepMIMO v4: one receiver set.")] = None,
    array: radio.Array = None,
    facing_deg: radio.Facing = None,
    bandwidth_hz: radio.Bandwidth = None,
    fft_size: radio.FftSize = None,
    paths: radio.Paths = None,
) -> None:
    """Convert captures to a survey.

    Reads NumPy, MATLAB, HDF5, CSV and DICHASUS files, and KU Leuven and DeepMIMO folders.
    Variables named and shaped as in a survey need no options.
    """
    from radiofix.files.outputs import check_output
    from radiofix_training.cli.writing import write_with_progress
    from radiofix_training.sources.options import Options

    options = Options(
        csi=csi,
        real=real,
        imag=imag,
        amplitude=amplitude,
        phase=phase,
        positions=positions,
        run=run,
        los=los,
        positions_file=positions_file,
        at=at,
        no_positions=no_positions,
        axes=tuple(re.findall(r"\w+", axes.lower())) if axes else None,
        position_unit=position_unit,
        amplitude_unit=amplitude_unit,
        phase_unit=phase_unit,
        decimal=decimal,
        encoding=encoding,
        station=tuple(station) if station else None,
        rows=_parse_rows(rows),
        user_set=user_set,
        array=radio.parse_shape("--array", array),
        facing_deg=facing_deg,
        bandwidth_hz=radio.in_hertz("--bandwidth-hz", bandwidth_hz),
        fft_size=fft_size,
        paths=paths,
        shape=radio.parse_shape("--shape", shape),
        subcarriers=radio.parse_subcarriers(subcarriers),
        skip_invalid=skip_invalid,
        run_per_file=run_per_file,
    )
    check_output(out, ".npz", inputs=[*sources, *filter(None, [positions_file])])
    with needs_extra("train"):
        from radiofix_training.sources.importing import Import

        pieces = Import(sources, options)
        written = write_with_progress(pieces, out, lambda: pieces.samples)
    if pieces.skipped:
        typer.echo(f"Left out {pieces.skipped:,} with NaN, infinite or missing values.")
    from_matlab = any(source.suffix.lower() == ".mat" for source in sources)
    if from_matlab and not (axes or shape or subcarriers) and len(written) == 2 and written[1] > 1:
        typer.echo(
            f"If that is really a planar array of {written[0]} × {written[1]} antennas, whose one "
            "subcarrier MATLAB dropped, import it again with --axes samples,rows,columns."
        )


def _parse_rows(text: str | None) -> range | None:
    if text is None:
        return None
    if not (span := re.fullmatch(r"R?(\d+)(?:-R?(\d+))?", text.upper())):
        raise InputError(f"--rows is {text!r}; give the first and the last, such as 800-1200")
    return range(int(span[1]), int(span[2] or span[1]) + 1)
