"""The ensemble: its members' ONNX graphs joined into one, so that a batch costs one call."""

from collections.abc import Sequence

from radiofix.files.session import Session

INPUT, OUTPUT = "features", "mixture"


def member_file(index: int) -> str:
    return f"member-{index:02d}.onnx"


def open_ensemble(members: Sequence[bytes]) -> Session:
    """Features (batch, features) to mixtures (batch, members, components, 6)."""
    from radiofix.localisation.graphs import side_by_side  # onnx is slow to import.

    return Session(side_by_side(members), few_shapes=True)  # The localiser's blocks are small.
