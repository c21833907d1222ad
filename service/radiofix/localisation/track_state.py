"""What the tracker remembers, and the text in which a client keeps it."""

import base64
import math
import zlib
from typing import NamedTuple, Self

import numpy as np

from radiofix.arrays import Floats
from radiofix.errors import InputError
from radiofix.localisation.motion import MOTIONS, STATES, Belief

LATEST_TIME_S = 1e11  # Unix time fits; Unix time in milliseconds does not.

_FORMAT = b"\x01"
_LARGEST_NUMBER = 1e30
_HYPOTHESIS = np.dtype(
    [
        ("time_s", "<f8"),
        ("support", "<f8"),
        ("lasting_m2", "<f8", (2, 2)),
        ("ratios", "<f8", (2, 2)),
        ("weights", "<f8", MOTIONS),
        ("means", "<f8", (MOTIONS, STATES)),
        ("covariances", "<f8", (MOTIONS, STATES, STATES)),
    ]
)


class Hypothesis(NamedTuple):
    """One account of where the transmitter is, as of the last fix that it took in."""

    time_s: float
    support: float  # Rises by 1 with each `ok` fix that it takes in, and falls with others
    lasting_m2: Floats  # (2, 2): error that the belief's own covariance leaves out
    ratios: Floats  # The last fix's `variance_ratios`
    belief: Belief


class TrackState(NamedTuple):
    time_s: float = -math.inf
    leader: Hypothesis | None = None
    rival: Hypothesis | None = None  # Follows the fixes that the leader turns down

    def encode(self) -> str:
        """The checksum finds damage. It is no signature: a client can mislead only itself."""
        rows = [(*known[:-1], *known.belief) for known in (self.leader, self.rival) if known]
        numbers = np.array(self.time_s, "<f8").tobytes() + np.array(rows, _HYPOTHESIS).tobytes()
        return base64.urlsafe_b64encode(_FORMAT + _checksum(numbers) + numbers).decode()

    @classmethod
    def decode(cls, text: str) -> Self:
        try:
            packed = base64.b64decode(text, b"-_", validate=True)
            numbers = packed[5:]
            if packed[:5] != _FORMAT + _checksum(numbers):
                raise ValueError("wrong checksum or format")
            (time_s,) = np.frombuffer(numbers[:8], "<f8")
            rows = np.frombuffer(numbers[8:], _HYPOTHESIS)
            known = [Hypothesis._make([*row[:4], Belief(*row[4:])]) for row in rows.tolist()]
            bounded = (np.abs(np.frombuffer(numbers, "<f8")) < _LARGEST_NUMBER).all()
            if not (bounded and len(known) <= 2 and all(_sound(one, time_s) for one in known)):
                raise ValueError("impossible numbers")
        except ValueError as error:
            raise InputError(
                "state is damaged, or from another release; send it exactly as the last reply "
                "gave it, or leave it out to start a new track"
            ) from error
        return cls(float(time_s), *known)


def _sound(known: Hypothesis, time_s: float) -> bool:
    weights, _, covariances = known.belief
    for positive in (covariances, covariances[:, :2, :2] + known.lasting_m2):
        np.linalg.cholesky(positive)  # Raises a ValueError if it is not.
    shares = weights.min() >= 0 and math.isclose(weights.sum(), 1)
    return bool(shares and known.time_s <= time_s and known.ratios.min() >= 0)


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)
