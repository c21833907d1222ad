"""The recipes `paper` and `paper-dropout`: Salihu et al., section IV-B."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from radiofix.arrays import Floats
from radiofix.files.survey import Survey
from radiofix.localisation.ensemble import INPUT, OUTPUT, open_ensemble
from radiofix.localisation.paper import PaperEstimator, PaperMethod
from radiofix_training.evaluation.metrics import Scores, score
from radiofix_training.export import export_onnx
from radiofix_training.localiser.compact.choice import first_alike
from radiofix_training.localiser.compact.forms import compact_forms, likely_features
from radiofix_training.localiser.frame import Frame
from radiofix_training.localiser.loss import negative_log_likelihood
from radiofix_training.localiser.network import COMPONENTS, bake_dropout, paper_head, paper_network
from radiofix_training.localiser.options import Options, Trained
from radiofix_training.localiser.site import Site
from radiofix_training.localiser.splits import deal_folds
from radiofix_training.localiser.workers import Weights, Workers
from radiofix_training.tensorflow_setup import keras, tf

MEMBERS, BATCH, LEARNING_RATE = 8, 512, 1e-3
MOST_SCORED = 20_000
FEWEST_TO_COMPARE = 100  # On fewer held-out samples, 8-bit nets could score alike by chance.


class Schedule(NamedTuple):
    epochs: int
    patience: int
    dropout: float
    gradient_clip: float | None


ENSEMBLE = Schedule(epochs=300, patience=30, dropout=0.0, gradient_clip=1.0)
MC_DROPOUT = Schedule(epochs=600, patience=80, dropout=0.1, gradient_clip=None)


class Examples(NamedTuple):
    features: Floats
    positions: Floats


@dataclass(frozen=True)
class PaperJob:
    training: Examples
    validation: Examples
    schedule: Schedule
    seed: tuple[int, int]

    @property
    def epochs(self) -> int:
        return self.schedule.epochs

    def __call__(self, epoch_done: Callable[[], None]) -> Weights:
        """The weights of the epoch with the lowest validation loss."""
        rng = np.random.default_rng(self.seed)
        features, positions = self.training
        network = paper_network(features.shape[1], self.schedule.dropout, rng)
        optimiser = keras.optimizers.Adam(LEARNING_RATE, clipvalue=self.schedule.gradient_clip)
        optimiser.build(network.trainable_variables)

        def loss(inputs: Any, targets: Any, training: bool = False) -> Any:
            return negative_log_likelihood(paper_head(network(inputs, training=training)), targets)

        def step(inputs: Any, targets: Any) -> None:
            with tf.GradientTape() as tape:
                value = loss(inputs, targets, training=True)
            optimiser.apply(tape.gradient(value, network.trainable_variables))

        compiled_step = tf.function(step, jit_compile=True, autograph=False)
        validation_loss = tf.function(loss, autograph=False)
        best: Weights = network.get_weights()
        lowest, best_epoch = math.inf, 0
        for epoch in range(self.epochs):
            order = rng.permutation(len(features))
            for rows in np.split(order, range(BATCH, len(order), BATCH)):
                compiled_step(features[rows], positions[rows])
            if (current := float(validation_loss(*self.validation))) < lowest:
                best, lowest, best_epoch = network.get_weights(), current, epoch
            epoch_done()
            if epoch - best_epoch >= self.schedule.patience:
                break
        return best


def train_paper(site: Site, options: Options, workers: Workers) -> Trained:
    rng = np.random.default_rng(options.seed)
    survey = Survey.join(list(site.pieces(math.prod(site.file.csi_shape), rng)))
    frame = Frame.around(site.positions_m)
    schedule = MC_DROPOUT if options.recipe == "paper-dropout" else ENSEMBLE
    schedule = schedule._replace(epochs=options.epochs or schedule.epochs)
    members = options.members or MEMBERS
    method = PaperMethod(largest_part=float(np.abs(survey.csi.view(np.float32)).max()))
    held_out = deal_folds(survey.positions_m, 10, rng) == 0
    training, validation = (
        Examples(method.features(survey.csi[rows]), frame.to_unit(survey.positions_m[rows]))
        for rows in (~held_out, held_out)
    )
    nets = 1 if schedule.dropout else members
    jobs = [PaperJob(training, validation, schedule, (options.seed, net)) for net in range(nets)]
    weights = workers.train(jobs, "Training net")
    if schedule.dropout:
        weights = [bake_dropout(weights[0], schedule.dropout, rng) for _ in range(members)]

    unseen = survey[np.flatnonzero(held_out)[:MOST_SCORED]]

    def judge(files: list[bytes]) -> Scores:
        estimator = PaperEstimator(method, open_ensemble(files), members)
        fixes = estimator(unseen.csi).fixes(frame.origin_m, estimator.radius(0.95), 0.95)
        return score(fixes, unseen.positions_m)

    exporting = workers.progress.track(weights, description="Exporting")
    files = [_export(net, frame, validation.features) for net in exporting]
    scores = (as_trained := judge(files)).as_dict()
    if options.compact and len(unseen) >= FEWEST_TO_COMPARE:
        likely = likely_features(training.features, rng)
        forms = compact_forms(weights, export_head(frame), likely, workers.progress)
        files, scores = first_alike(forms, judge, as_trained) or (files, scores)
    return Trained(method, frame.origin_m, files, schedule.epochs, len(survey), scores)


def _export(weights: Weights, frame: Frame, features: Floats) -> bytes:
    network = paper_network(features.shape[1], 0.0, np.random.default_rng(0))
    network.set_weights(weights)
    return export_onnx(
        lambda inputs: paper_head(network(inputs)).in_metres(frame), features[:256], (INPUT, OUTPUT)
    )


def export_head(frame: Frame) -> bytes:
    examples = np.random.default_rng(0).standard_normal((8, 5 * COMPONENTS), np.float32)
    return export_onnx(
        lambda outputs: paper_head(outputs).in_metres(frame), examples, ("outputs", OUTPUT)
    )
