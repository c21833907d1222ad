"""`radiofix inspect`: what is in a survey or a bundle."""

from pathlib import Path
from typing import Annotated, Any

import typer

app = typer.Typer()


@app.command()
def inspect(
    path: Annotated[Path, typer.Argument(help="A survey (.npz) or a bundle folder.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Describe a survey, or check and describe a bundle."""
    import json

    from radiofix.cli import describe
    from radiofix.files.survey import CsiFile, SurveyFile
    from radiofix.files.survey_summary import summarise

    if path.is_dir():
        facts = _bundle_facts(path)
        lines = describe.card_lines(facts)
    else:
        file = CsiFile(path)
        summary = summarise(SurveyFile(path) if "positions" in file.variables else file)
        facts = vars(summary) | {"ground": summary.ground and summary.ground._asdict()}
        lines = describe.survey_lines(summary)
    text = json.dumps(facts) if as_json else describe.table(lines)
    typer.echo(text.encode())  # As UTF-8: a legacy code page lacks the map's shades.


def _bundle_facts(path: Path) -> dict[str, Any]:
    """Loading it checks its hashes and replays its probes, as `serve` would."""
    from radiofix.files.bundle import read_bundle
    from radiofix.localisation.localiser import Localiser
    from radiofix.power.neural import PowerNet

    bundle = read_bundle(path)
    facts = {"name": bundle.name, "kind": bundle.kind, "version": bundle.version, **bundle.card}
    if bundle.kind == "localiser":
        centres_m = Localiser.load(path).area.centres_m
        facts["surveyed_area"] = {
            "low_m": centres_m.min(axis=0).tolist(),
            "high_m": centres_m.max(axis=0).tolist(),
        }
    else:
        PowerNet.load(path)
    return facts | {"files": len(bundle.files), "bytes": sum(map(len, bundle.files.values()))}
