"""What a localiser's manifest says of it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

from radiofix.localisation.anchor import Anchor
from radiofix.localisation.paper import PaperMethod
from radiofix.localisation.robust import RobustMethod

Recipe = Literal["robust", "paper", "paper-dropout"]


class LocaliserCard(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    csi_shape: tuple[PositiveInt, ...] = Field(min_length=2, max_length=3)
    recipe: Recipe
    seed: int
    members: PositiveInt
    epochs: PositiveInt
    samples: PositiveInt = Field(description="How many samples it was trained and validated on.")
    origin_m: tuple[float, float] = Field(description="The members answer in metres from here.")
    cell_m: PositiveFloat = Field(description="The side of a cell of the surveyed area.")
    method: PaperMethod | RobustMethod = Field(discriminator="name")
    scores: dict[str, float] = Field(description="Measured on samples held out of training.")
    anchor: Anchor | None = None
