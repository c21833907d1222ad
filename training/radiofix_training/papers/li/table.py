"""Table II over several seeds, and whether its conclusion holds."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from radiofix.arrays import Bools, Floats
from radiofix_training.power.scoring import Scores

PUBLISHED_KL = {
    "10s-10s": 0.009,
    "10p-10s": 0.031,
    "5p-5s": 0.028,
    "5s-5s": 0.037,
    "15s": 0.013,
    "15p": 0.032,
    "10s": 0.01,
    "10p": 0.13,
}

# Pairs that differ in one thing only.
_RELU_AND_SIGMOID = ("10p-10s", "10s-10s"), ("5p-5s", "5s-5s"), ("15p", "15s"), ("10p", "10s")
_NARROW_AND_WIDE = ("5s-5s", "10s-10s"), ("5p-5s", "10p-10s"), ("10s", "15s"), ("10p", "15p")
_LEAST_KL = 1e-12  # A net that is exact on most channel sets has a median of zero.


def effects(kl: Mapping[str, ArrayLike]) -> tuple[Floats, Floats]:
    """KL with ReLU over KL with sigmoid, and narrow over wide: geometric means over the pairs."""
    logs = {name: np.log(np.maximum(values, _LEAST_KL)) for name, values in kl.items()}
    activation, size = (
        np.exp(np.mean([logs[first] - logs[second] for first, second in pairs], axis=0))
        for pairs in (_RELU_AND_SIGMOID, _NARROW_AND_WIDE)
    )
    return activation, size


def table_ii(runs: Mapping[str, Sequence[Scores]], shipped: Scores) -> str:
    """Markdown. Each of our figures is the median over the seeds."""
    lines = [
        "| Net | Published KL | KL | KL, range over seeds | Rate loss | `auto` falls back |",
        "|---|---|---|---|---|---|",
    ]
    for name, scores in [*runs.items(), ("shipped", [shipped])]:
        kl, loss, fallback = np.transpose(scores)
        spread = f"{kl.min():.2g} to {kl.max():.2g}" if len(kl) > 1 else ""
        lines.append(
            f"| {name} | {PUBLISHED_KL.get(name, '')} | {np.median(kl):.2g} | {spread} "
            f"| {100 * np.median(loss):.2g}% | {np.median(fallback):.2%} |"
        )
    return "\n".join([*lines, "", _verdict(runs), ""])


def _verdict(runs: Mapping[str, Sequence[Scores]]) -> str:
    kl = {name: [score.median_kl for score in scores] for name, scores in runs.items()}
    activation, size = effects({name: np.median(values) for name, values in kl.items()})
    by_seed = _activation_matters_more(*effects(kl))
    published_activation, published_size = effects(PUBLISHED_KL)
    outcome = "held" if _activation_matters_more(activation, size) else "did not hold"
    return (
        f'"Activation matters more than size" {outcome}. ReLU in place of sigmoid multiplies KL by '
        f"{activation:.2f} (published: {published_activation:.2f}), and the narrower net of a pair "
        f"multiplies it by {size:.2f} (published: {published_size:.2f}). Activation had the larger "
        f"effect with {by_seed.sum()} of {by_seed.size} seeds."
    )


def _activation_matters_more(activation: Floats, size: Floats) -> Bools:
    return np.abs(np.log(activation)) > np.abs(np.log(size))
