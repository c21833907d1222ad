"""What a user chooses about a training run, and what a recipe hands back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from radiofix.arrays import Floats
from radiofix.localisation.card import Recipe
from radiofix.localisation.paper import PaperMethod
from radiofix.localisation.robust import RobustMethod


@dataclass(frozen=True)
class Options:
    """None leaves the choice to the recipe."""

    recipe: Recipe = "robust"
    members: int | None = None
    epochs: int | None = None
    seed: int = 0
    scheduler: str | None = None
    compact: bool = True  # Export the paper's members in 8 bits, where that changes no score


@dataclass(frozen=True)
class Trained:
    method: PaperMethod | RobustMethod
    origin_m: Floats
    members: list[bytes]  # ONNX files
    epochs: int
    samples: int
    scores: dict[str, float]  # On held-out samples
    files: Mapping[str, bytes] = field(default_factory=dict)
