"""The options that say how rays become CSI, which `simulate` and `import` share."""

import re
from typing import Annotated, Any

import typer

from radiofix.errors import InputError

_LEAST_HZ = 10_000


def _option(text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=f"Rays: {text}", metavar=metavar)


Array = Annotated[str | None, _option("the station's array.  [default: 8x16]", "ROWSxCOLUMNS")]
Facing = Annotated[float | None, _option("the array's broadside, clockwise from north.")]
Bandwidth = Annotated[float | None, _option("the bandwidth.  [default: 20e6]")]
FftSize = Annotated[int | None, _option("subcarriers in the bandwidth.  [default: 1024]")]
Subcarriers = Annotated[
    str | None,
    typer.Option(
        help="Those to keep: one, or 0:32 for 0 to 31.  [for rays: 1]", metavar="K[:TO[:STEP]]"
    ),
]
Paths = Annotated[int | None, _option("how many of the strongest to keep.  [default: 5]")]


def parse_shape(option: str, text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    if not re.fullmatch(r"\d+([x×,]\d+)+", text.lower()):
        raise InputError(f"{option} is {text!r}; give lengths joined by x, such as 8x16")
    return tuple(map(int, re.findall(r"\d+", text)))


def parse_subcarriers(text: str | None) -> range | None:
    if text is None:
        return None
    if not (span := re.fullmatch(r"(\d+)(?::(\d+)(?::([1-9]\d*))?)?", text)):
        raise InputError(f"--subcarriers is {text!r}; give 1, 0:32 or 0:1024:16, say")
    first = int(span[1])
    return range(first, int(span[2] or first + 1), int(span[3] or 1))


def in_hertz(option: str, value_hz: float | None) -> float | None:
    """Refuse megahertz or gigahertz, which would otherwise give a plausible but wrong survey."""
    if value_hz is not None and 0 < value_hz < _LEAST_HZ:
        raise InputError(f"{option} is {value_hz:g}; give it in hertz, such as 20e6 or 3.5e9")
    return value_hz
