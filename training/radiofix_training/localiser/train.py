"""From a survey file to a bundle."""

import shutil
from pathlib import Path

import numpy as np

from radiofix.files.bundle import check_destination, write_bundle
from radiofix.files.survey import SurveyFile
from radiofix.localisation.card import LocaliserCard
from radiofix.localisation.ensemble import member_file
from radiofix.localisation.localiser import SITE_FILE, Localiser
from radiofix.progress import progress_bars
from radiofix_training.localiser.assemble import draft_bundle, site_file, with_probes
from radiofix_training.localiser.frame import Frame, area_cell_m
from radiofix_training.localiser.options import Options
from radiofix_training.localiser.paper import train_paper
from radiofix_training.localiser.sampling import usable_samples
from radiofix_training.localiser.workers import Workers


def train(survey_path: Path, out: Path, options: Options) -> Localiser:
    check_destination(out)
    finished = out.resolve().with_name(f".{out.resolve().name}.unfinished")
    with progress_bars() as progress:
        survey, heard_m, dropped = usable_samples(
            SurveyFile(survey_path), np.random.default_rng(options.seed)
        )
        progress.console.print(f"Training on {len(survey):,} samples; {dropped:,} all-zero dropped")
        frame = Frame.around(heard_m)
        trained = train_paper(
            survey, frame, options, Workers(progress, finished, options.scheduler)
        )
    card = LocaliserCard(
        csi_shape=survey.csi.shape[1:],
        recipe=options.recipe,
        seed=options.seed,
        members=len(trained.members),
        epochs=trained.epochs,
        samples=len(survey),
        origin_m=frame.origin_m.tolist(),
        cell_m=area_cell_m(heard_m),
        method=trained.method,
        scores={},
    )
    files = {member_file(index): member for index, member in enumerate(trained.members)}
    files[SITE_FILE] = site_file(heard_m, frame.origin_m, card.cell_m)
    write_bundle(with_probes(draft_bundle(out.name, card, files), trained.held_out), out)
    shutil.rmtree(finished)
    return Localiser.load(out)
