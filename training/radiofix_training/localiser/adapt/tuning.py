"""Fine-tuning the members on new samples, with the old fingerprints replayed beside them."""

import numpy as np
import onnx
from onnx import numpy_helper

from radiofix.arrays import Bools
from radiofix_training.localiser.network import ROBUST_OUTPUTS
from radiofix_training.localiser.robust.folds import Fold, Part
from radiofix_training.localiser.robust.member import Plan, RobustJob, shape_of
from radiofix_training.localiser.robust.study import Study
from radiofix_training.localiser.robust.trials import Trials
from radiofix_training.localiser.splits import deal_folds
from radiofix_training.localiser.workers import Weights

PARTS = 12
STEPS, BATCH, RATE = 400, 128, 5e-4
FEWEST_FOLDS = 3
SURE = 20.0  # Log odds
WORTH_TUNING = 0.9  # Tuned nets are kept only if they leave this share of the error.


def best_members(
    study: Study, members: list[bytes], new: Bools, seed: int
) -> tuple[list[bytes], Trials]:
    """The members, tuned if that helps, and their trials on samples that they never saw."""
    part = deal_folds(study.seen.position_m, PARTS * len(members), study.rng)
    folds = max(len(members), FEWEST_FOLDS)

    def parts(rows: Bools, among: Bools) -> list[Part]:
        forgotten = (among & (part % PARTS == number) for number in range(PARTS))
        return [Part(gone, gone & rows) for gone in forgotten if (gone & rows).any()]

    everything = np.ones_like(new)
    as_they_are = study.try_out([Fold(len(members), ~new, parts(new, everything))], members)
    held_out = [part % folds == fold for fold in range(folds)]
    starts = [read_weights(members[fold % len(members)]) for fold in range(folds)]
    tuned = study.train(
        [
            _job(study, ~rows, new, start, (seed, net))
            for net, (rows, start) in enumerate(zip(held_out, starts, strict=True))
        ]
    )

    def tuned_trials(rows: Bools) -> Trials:
        return study.try_out([Fold(1, ~held, parts(rows, held)) for held in held_out], tuned)

    on_new = tuned_trials(new)
    if on_new.nets_error_m() > WORTH_TUNING * as_they_are.nets_error_m():
        return members, as_they_are
    # Tuning costs the old ground some accuracy, so the regions must be shown to hold there too.
    return tuned[: len(members)], Trials.join([on_new, tuned_trials(~new).as_other_run()])


def read_weights(member: bytes) -> Weights:
    """Each dense layer's kernel and bias, in the order that the graph uses them."""
    graph = onnx.load_from_string(member).graph
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    weights: Weights = []
    for product in (node for node in graph.node if node.op_type == "MatMul"):
        addition = next(node for node in graph.node if product.output[0] in node.input)
        weights += [stored[product.input[1]], stored[addition.input[1]]]
    # A net with no output for being genuine takes every sample to be so.
    *inner, kernel, bias = weights
    missing = (0, ROBUST_OUTPUTS - len(bias))
    return [*inner, np.pad(kernel, ((0, 0), missing)), np.pad(bias, missing, constant_values=SURE)]


def _job(
    study: Study, training: Bools, new: Bools, start: Weights, seed: tuple[int, int]
) -> RobustJob:
    """New samples are repeated to fill at least a quarter of each batch."""
    old_rows, new_rows = np.flatnonzero(training & ~new), np.flatnonzero(training & new)
    rows = np.concatenate([old_rows, np.resize(new_rows, max(len(new_rows), len(old_rows) // 3))])
    plan = Plan(*shape_of(start), BATCH, max(2, round(STEPS * BATCH / len(rows))), RATE)
    scale_m = study.frame.extent_m[0]
    return RobustJob(study.seen, rows, study.layout, study.subcarriers, scale_m, plan, seed, start)
