"""What a user chooses about a training run, and what a recipe hands back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from radiofix.files.survey import Survey
from radiofix.localisation.card import Recipe
from radiofix.localisation.paper import PaperMethod


@dataclass(frozen=True)
class Options:
    """None leaves the choice to the recipe."""

    recipe: Recipe = "paper"
    members: int | None = None
    epochs: int | None = None
    seed: int = 0
    scheduler: str | None = None


@dataclass(frozen=True)
class Trained:
    method: PaperMethod
    members: list[bytes]  # ONNX files
    epochs: int
    held_out: Survey
    files: Mapping[str, bytes] = field(default_factory=dict)
