"""From a bundle and a small new survey to a new bundle."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from radiofix.arrays import Floats
from radiofix.errors import BundleError
from radiofix.files.bundle import check_destination, read_bundle, write_bundle
from radiofix.localisation.area import SurveyedArea
from radiofix.localisation.ensemble import member_file
from radiofix.localisation.features import FeatureLayout
from radiofix.localisation.fixes import Fixes
from radiofix.localisation.localiser import SITE_FILE, Localiser
from radiofix.localisation.memory import Fingerprints, Memory
from radiofix.localisation.robust import MEMORY_FILE
from radiofix.progress import progress_bars
from radiofix_training.evaluation.metrics import score
from radiofix_training.localiser.adapt.drift import phase_correction
from radiofix_training.localiser.adapt.tuning import best_members
from radiofix_training.localiser.assemble import (
    draft_bundle,
    site_file,
    unfinished_folder,
    with_probes,
)
from radiofix_training.localiser.frame import Frame
from radiofix_training.localiser.robust.fingerprints import recalled_observations
from radiofix_training.localiser.robust.observations import LEVEL_MARGIN_DB, Observations
from radiofix_training.localiser.robust.study import Study
from radiofix_training.localiser.site import Site
from radiofix_training.localiser.workers import Workers


class Adapted(NamedTuple):
    """Scores on the new survey; those after are cross-fitted, so no sample scores itself."""

    before: dict[str, float]
    after: dict[str, float]
    corrected_phases: bool
    tuned_nets: bool


def adapt(bundle_path: Path, survey_path: Path, out: Path, seed: int = 0) -> Adapted:
    check_destination(out)
    bundle, localiser = read_bundle(bundle_path), Localiser.load(bundle_path)
    card, method = localiser.card, localiser.card.method
    if method.name != "robust":
        raise BundleError(
            f"{bundle.name!r} was trained with the recipe {card.recipe}, which has no calibration "
            "to renew; only robust bundles can be adapted"
        )
    site, rng = Site.read(survey_path), np.random.default_rng(seed)
    site.file.check_shape(card.csi_shape, bundle.name)
    site.file.csi_shape = card.csi_shape  # Its samples may be flattened.
    before = Fixes.join([localiser.locate(csi) for csi in site.file.csi_chunks()])

    origin_m, stored = np.array(card.origin_m), Fingerprints(**bundle.arrays(MEMORY_FILE))
    new = Observations.of(site, method.layout.taps, origin_m, rng)
    as_served = new._replace(snapshots=method.layout.corrected(new.snapshots))
    turn_rad = phase_correction(Memory(stored, method.layout.delay_sharpness), as_served)
    layout = _widened(method.layout, new.snapshots.level_db, turn_rad)
    new = new._replace(snapshots=layout.corrected(new.snapshots))
    seen = Observations.join([new, recalled_observations(stored, new.run.max() + 1)])
    added = SurveyedArea.around(site.positions_m, origin_m, card.cell_m)
    area = replace(added, keys=np.union1d(added.keys, localiser.area.keys))

    old_members = [bundle.file(member_file(index)) for index in range(card.members)]
    frame = Frame(origin_m, np.full(2, method.scale_m))
    with progress_bars() as progress:
        workers = Workers(progress, unfinished_folder(out))
        study = Study(seen, layout, card.csi_shape[-1], frame, area, stored.balance, workers, rng)
        is_new = np.arange(seen.samples) < new.samples
        members, trials = best_members(study, old_members, is_new, seed)
        renewed, scores, files = study.conclude(trials, earlier=method)

    changes = {"method": renewed, "scores": scores, "samples": card.samples + new.samples}
    files |= {member_file(index): member for index, member in enumerate(members)}
    files[SITE_FILE] = site_file(
        area, site.positions_m, bundle.arrays(SITE_FILE)["position_hashes"]
    )
    draft = draft_bundle(out.name, card.model_copy(update=changes), files)
    write_bundle(with_probes(draft, site.preview), out)
    shutil.rmtree(workers.finished)
    earlier = score(before, site.file.positions_m).as_dict()
    return Adapted(earlier, scores, turn_rad is not None, members != old_members)


def _widened(layout: FeatureLayout, level_db: Floats, turn_rad: Floats | None) -> FeatureLayout:
    lowest_db = min(layout.level_db[0], float(level_db.min()) - LEVEL_MARGIN_DB)
    highest_db = max(layout.level_db[1], float(level_db.max()) + LEVEL_MARGIN_DB)
    turns = layout.turn_rad
    if turn_rad is not None:
        turns = tuple((turn_rad + (turns or 0.0)).tolist())
    return layout.model_copy(update={"level_db": (lowest_db, highest_db), "turn_rad": turns})
