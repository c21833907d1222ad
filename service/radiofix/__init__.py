"""Positions with honest uncertainty from channel state, and power allocation."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from radiofix.localisation.fixes import Fixes
    from radiofix.localisation.localiser import Localiser
    from radiofix.power.allocation import allocate_power

__all__ = ["Fixes", "Localiser", "allocate_power"]

_HOMES = {
    "Fixes": "radiofix.localisation.fixes",
    "Localiser": "radiofix.localisation.localiser",
    "allocate_power": "radiofix.power.allocation",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that `radiofix --help` waits for neither NumPy nor onnxruntime."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
