"""From a survey file to a bundle."""

import shutil
from pathlib import Path

from radiofix.files.bundle import check_destination, write_bundle
from radiofix.localisation.card import LocaliserCard
from radiofix.localisation.ensemble import member_file
from radiofix.localisation.localiser import SITE_FILE, Localiser
from radiofix.progress import progress_bars
from radiofix_training.localiser.assemble import (
    draft_bundle,
    site_file,
    unfinished_folder,
    with_probes,
)
from radiofix_training.localiser.options import Options
from radiofix_training.localiser.paper import train_paper
from radiofix_training.localiser.robust.recipe import train_robust
from radiofix_training.localiser.site import Site
from radiofix_training.localiser.workers import Workers


def train(survey_path: Path, out: Path, options: Options) -> Localiser:
    check_destination(out)
    finished = unfinished_folder(out)
    site = Site.read(survey_path)
    with progress_bars() as progress:
        heard = len(site.positions_m)
        progress.console.print(f"{heard:,} samples; {site.dropped:,} all-zero samples dropped")
        recipe = train_robust if options.recipe == "robust" else train_paper
        trained = recipe(site, options, Workers(progress, finished, options.scheduler))
    area = site.area(trained.origin_m)
    card = LocaliserCard(
        csi_shape=site.file.csi_shape,
        recipe=options.recipe,
        seed=options.seed,
        members=len(trained.members),
        epochs=trained.epochs,
        samples=trained.samples,
        origin_m=trained.origin_m.tolist(),
        cell_m=area.cell_m,
        method=trained.method,
        scores=trained.scores,
    )
    files = {member_file(index): member for index, member in enumerate(trained.members)}
    files |= {**trained.files, SITE_FILE: site_file(area, site.positions_m)}
    write_bundle(with_probes(draft_bundle(out.name, card, files), site.preview), out)
    shutil.rmtree(finished)
    return Localiser.load(out)
