"""An ensemble's members in 8 bits, to one depth after another."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rich.progress import Progress
from threadpoolctl import threadpool_limits

from radiofix.arrays import Floats
from radiofix_training.channel.impairments import add_noise, change_gain, turn_phase
from radiofix_training.localiser.compact.graph import member_graph
from radiofix_training.localiser.compact.layers import balanced, integer_layers, knee_of
from radiofix_training.localiser.workers import Weights

DEPTHS = (4, 3, 2)  # One layer alone would save too little.
SAMPLES, MOST_VALUES = 8192, 1 << 24
GAINS_DB, SNR_DB = (3, 3, 15), (-5, 40)  # Each limit of gain in turn; noise on every other sample


class Form(NamedTuple):
    int8_layers: int
    files: list[bytes]  # ONNX, one for each member


def compact_forms(
    members: Sequence[Weights], head: bytes, features: Floats, progress: Progress
) -> Iterator[Form]:
    """The quickest first.

    head: the ONNX file that makes a mixture of a net's outputs. features: see `likely_features`.
    """
    knee = knee_of(features)
    nets = []
    with threadpool_limits(1):  # Sums then round alike whatever the number of cores.
        for member in progress.track(members, description="Compacting"):
            weights = balanced(member, features, knee)
            nets.append((weights, list(integer_layers(weights, features, knee))))
    for depth in DEPTHS:
        yield Form(depth, [member_graph(net, layers[:depth], knee, head) for net, layers in nets])


def likely_features(surveyed: Floats, rng: np.random.Generator) -> Floats:
    """What the nets may be asked: the survey's samples through good receivers and bad ones.

    A unit saturates beyond what these draw from it, so they must reach well outside the survey.
    """
    count = min(SAMPLES, MOST_VALUES // surveyed.shape[1])
    csi = surveyed[np.resize(rng.permutation(len(surveyed)), count)].view(np.complex64)
    most_db = np.resize(GAINS_DB, count)
    csi = change_gain(turn_phase(csi, rng), rng.uniform(-most_db, most_db))
    csi[::2] = add_noise(csi[::2], rng.uniform(*SNR_DB, len(csi[::2])), rng)
    return csi.view(np.float32)
