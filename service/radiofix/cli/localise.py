"""`radiofix localise`: the fixes for a file of CSI."""

from pathlib import Path
from typing import Annotated

import typer

from radiofix.errors import InputError

app = typer.Typer()


@app.command()
def localise(
    bundle: Annotated[Path, typer.Argument(help="A localiser's bundle folder.")],
    file: Annotated[Path, typer.Argument(help="An .npz with `csi`; positions are not needed.")],
    out: Annotated[
        Path,
        typer.Option(help="A .csv, or a .geojson if the bundle is anchored.", dir_okay=False),
    ],
    confidence: Annotated[
        float, typer.Option(help="The probability that each region holds the truth.")
    ] = 0.95,
    max_error_m: Annotated[
        float | None, typer.Option(help="Call a fix unreliable if its region reaches further.")
    ] = None,
) -> None:
    """Write one fix for each sample of a file, of any size."""
    from collections import Counter
    from collections.abc import Iterator

    from radiofix.files.atomic import whole_file
    from radiofix.files.outputs import check_output
    from radiofix.files.survey import CsiFile
    from radiofix.localisation.fixes import Fixes
    from radiofix.localisation.fixes_text import csv_text, geojson_text
    from radiofix.localisation.localiser import Localiser
    from radiofix.progress import progress_bars

    check_output(out, ".csv", ".geojson", inputs=[file])
    localiser, samples = Localiser.load(bundle), CsiFile(file)
    card = localiser.card
    localiser.check_options(confidence, max_error_m)
    samples.check_shape(card.csi_shape, localiser.name)
    counts: Counter[str] = Counter()
    bars = progress_bars()

    def located() -> Iterator[Fixes]:
        bar = bars.add_task("Samples", total=samples.samples)
        for csi in samples.csi_chunks():
            fixes = localiser.locate(csi.reshape(-1, *card.csi_shape), confidence, max_error_m)
            counts.update(fixes.status)
            bars.advance(bar, len(fixes))
            yield fixes

    if out.suffix.lower() == ".csv":
        text = csv_text(located(), card.anchor)
    elif card.anchor:
        text = geojson_text(located(), card.anchor)
    else:
        raise InputError(f"GeoJSON needs an anchor; give {bundle} one with `radiofix anchor`")
    with bars, whole_file(out) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        stream.writelines(text)
    tally = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
    typer.echo(f"Wrote {counts.total():,} fixes to {out}: {tally}.")
