"""The robust recipe, from a site to a trained ensemble."""

import numpy as np

from radiofix_training.localiser.frame import Frame
from radiofix_training.localiser.options import Options, Trained
from radiofix_training.localiser.robust.fingerprints import antenna_balance
from radiofix_training.localiser.robust.folds import (
    CROSS_FOLDS,
    is_small,
    position_folds,
    run_folds,
)
from radiofix_training.localiser.robust.member import Plan, RobustJob
from radiofix_training.localiser.robust.observations import (
    Observations,
    read_layout,
    strongest_taps,
)
from radiofix_training.localiser.robust.study import Study
from radiofix_training.localiser.site import Site
from radiofix_training.localiser.workers import Workers

MEMBERS = 4


def train_robust(site: Site, options: Options, workers: Workers) -> Trained:
    rng = np.random.default_rng(options.seed)
    frame, subcarriers = Frame.centred_on(site.positions_m), site.file.csi_shape[-1]
    taps = strongest_taps(site.preview.csi)
    seen = Observations.of(site, taps, frame.origin_m, rng)
    layout, area = read_layout(seen, taps, subcarriers), site.area(frame.origin_m)
    study = Study(seen, layout, subcarriers, frame, area, antenna_balance(seen), workers, rng)

    members = options.members or (CROSS_FOLDS if is_small(seen) else MEMBERS)
    folds = position_folds(seen, members, rng) + run_folds(seen, area.cell_m / 2, rng)
    plan = Plan.for_survey(seen)
    plan = plan._replace(epochs=options.epochs or plan.epochs)
    training = [np.flatnonzero(fold.training) for fold in folds for _ in range(fold.nets)]
    nets = study.train(
        [
            RobustJob(seen, rows, layout, subcarriers, frame.extent_m[0], plan, (options.seed, net))
            for net, rows in enumerate(training)
        ]
    )
    method, scores, files = study.conclude(study.try_out(folds, nets))
    return Trained(method, frame.origin_m, nets[:members], plan.epochs, seen.samples, scores, files)
