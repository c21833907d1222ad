"""A net that predicts the water level, and the bundle that stores it."""

from functools import cache
from importlib.resources import as_file, files
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt

from radiofix.arrays import Floats
from radiofix.errors import BundleError
from radiofix.files.bundle import Bundle, read_bundle
from radiofix.files.session import Session
from radiofix.power.water_filling import Basin

NET_FILE, PROBES_FILE = "net.onnx", "probes.npz"

_MAX_AMPLITUDE = 1e6  # Keeps every layer of a net on amplitudes finite in float32.
_DEPTH_RANGE = 1e-12, 1e12  # In budgets. A net's λ can be zero or negative, which is no level.


class PowerCard(BaseModel):
    """What a power bundle's manifest says of its net."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    architecture: str
    signature: Literal["heights_to_depth", "amplitudes_to_lambda"]
    """Heights and depth are over the budget. Amplitudes and λ are at `budget_w` and 1 W noise."""
    min_channels: PositiveInt
    max_channels: PositiveInt
    budget_w: PositiveFloat
    seed: int
    epochs: int
    scores: dict[str, float] = {}

    def features(self, basin: Basin) -> Floats:
        """The net's input, (batch, channels). Scaling floors and budget alike changes nothing."""
        if self.signature == "heights_to_depth":
            return basin.reachable_heights_w() / basin.budget_w
        power_gains = (basin.budget_w / self.budget_w) / basin.floors_w
        amplitudes: Floats = np.minimum(np.sqrt(power_gains), _MAX_AMPLITUDE)
        return amplitudes

    def depth_w(self, basin: Basin, output: Floats) -> Floats:
        """The net's output, (batch, 1), as a depth in the basin."""
        depth = output.astype(np.float64)
        if self.signature == "amplitudes_to_lambda":
            with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
                depth = 1 / (depth * self.budget_w) - basin.lowest_w / basin.budget_w
        return np.fmin(np.fmax(depth, _DEPTH_RANGE[0]), _DEPTH_RANGE[1]) * basin.budget_w


class PowerNet:
    """A power bundle, checked and ready to run. Safe to call from several threads."""

    def __init__(self, bundle: Bundle) -> None:
        self.name = bundle.name
        self.version = bundle.version
        self.card = bundle.parse_card("power", PowerCard)
        self._session = Session(bundle.file(NET_FILE))
        self._replay_probes(bundle)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls(read_bundle(Path(path)))

    def fits(self, channels: int) -> bool:
        return self.card.min_channels <= channels <= self.card.max_channels

    def depth_w(self, basin: Basin) -> Floats:
        """The predicted water level above the lowest floor, (batch, 1); positive and finite."""
        return self.card.depth_w(basin, self._session(self.card.features(basin)))

    def _replay_probes(self, bundle: Bundle) -> None:
        try:
            probes = bundle.arrays(PROBES_FILE)
            output, expected = self._session(probes["inputs"]), probes["outputs"]
        except Exception as error:  # NumPy's and onnxruntime's errors share no narrower base.
            raise BundleError(f"bundle {self.name!r} cannot replay its probes: {error}") from error
        if output.shape != expected.shape or not np.allclose(output, expected, 1e-3, 1e-6):
            raise BundleError(
                f"bundle {self.name!r} does not give its probes' outputs on this machine"
            )


@cache
def shipped_net() -> PowerNet:
    with as_file(files("radiofix_models") / "power") as path:
        return PowerNet.load(path)
