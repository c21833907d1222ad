"""Putting a trained ensemble into a bundle."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from radiofix.arrays import Floats, Ints
from radiofix.files.bundle import Bundle, pack_arrays
from radiofix.files.survey import Survey
from radiofix.localisation.area import SurveyedArea, position_hashes
from radiofix.localisation.card import LocaliserCard
from radiofix.localisation.localiser import PROBES_FILE, Localiser, Probes

PROBES = 12
PROBE_BYTES = 1 << 20


def site_file(area: SurveyedArea, positions_m: Floats, earlier_hashes: Ints | None = None) -> bytes:
    hashes = position_hashes(positions_m)
    known = np.union1d(hashes, hashes if earlier_hashes is None else earlier_hashes)
    return pack_arrays(cells=area.keys, position_hashes=known)


def unfinished_folder(out: Path) -> Path:
    """Where the nets of a bundle wait until it is whole."""
    return out.resolve().with_name(f".{out.resolve().name}.unfinished")


def draft_bundle(name: str, card: LocaliserCard, files: dict[str, bytes]) -> Bundle:
    """A bundle that a `Localiser` can be made from, though it has no probes yet."""
    no_probes = pack_arrays(**dict.fromkeys(Probes._fields, np.empty(0)))
    return Bundle(name, "localiser", card.model_dump(mode="json"), files | {PROBES_FILE: no_probes})


def with_probes(bundle: Bundle, survey: Survey) -> Bundle:
    """Record the bundle's answers for a few samples spread through the survey."""
    count = min(PROBES, len(survey), max(2, PROBE_BYTES // survey.csi[0].nbytes))
    chosen = survey[np.linspace(0, len(survey) - 1, count).astype(int)]
    fixes = Localiser(bundle).locate(chosen.csi)
    probes = Probes(
        chosen.csi,
        chosen.positions_m,
        fixes.position_m,
        fixes.total_variance_m2,
        fixes.region.semi_major_m,
    )
    return replace(bundle, files={**bundle.files, PROBES_FILE: pack_arrays(**probes._asdict())})
