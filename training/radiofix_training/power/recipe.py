"""What to train: an architecture by name, and the channels it is for."""

from radiofix.errors import InputError
from radiofix.power.neural import PowerCard
from radiofix.power.problem import MAX_CHANNELS

UNROLLED = "unrolled"
TABLE_II = ("10s-10s", "10p-10s", "5p-5s", "5s-5s", "15s", "15p", "10s", "10p")
"""Li et al.'s nets: each hidden layer's width, then s for sigmoid or p for ReLU."""

PAPER_CHANNELS, PAPER_BUDGET_W, PAPER_EPOCHS = 5, 40.0, 1000
_UNROLLED_CHANNELS, _UNROLLED_EPOCHS = 256, 100


def plan(
    architecture: str = UNROLLED,
    channels: int | None = None,
    budget_w: float | None = None,
    epochs: int | None = None,
    seed: int = 0,
) -> PowerCard:
    """The card of a net to train. `unrolled` serves up to `channels`; the rest, just so many."""
    if architecture not in (UNROLLED, *TABLE_II):
        raise InputError(f"the architecture must be one of {', '.join((UNROLLED, *TABLE_II))}")
    unrolled = architecture == UNROLLED
    if unrolled and budget_w is not None:
        raise InputError(f"the {UNROLLED} net serves every budget; leave the budget out")
    if channels is None:
        channels = _UNROLLED_CHANNELS if unrolled else PAPER_CHANNELS
    if epochs is None:
        epochs = _UNROLLED_EPOCHS if unrolled else PAPER_EPOCHS
    if budget_w is None:
        budget_w = 1.0 if unrolled else PAPER_BUDGET_W
    for name, value, least, most in (
        ("channels", channels, 1, MAX_CHANNELS),
        ("the budget", budget_w, 1e-6, 1e9),
        ("epochs", epochs, 1, 1_000_000),
        ("the seed", seed, 0, 2**32 - 1),
    ):
        if not least <= value <= most:
            raise InputError(f"{name} must be from {least:,} to {most:,.0f}")
    return PowerCard(
        architecture=architecture,
        signature="heights_to_depth" if unrolled else "amplitudes_to_lambda",
        min_channels=1 if unrolled else channels,
        max_channels=channels,
        budget_w=budget_w,
        seed=seed,
        epochs=epochs,
    )
