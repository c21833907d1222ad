"""Who to believe for each sample: the nets, a place that the memory recalls, or neither.

Every rule here is linear in a few logarithmic cues, and fitted on samples held out of training.
"""

from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from radiofix.arrays import Floats
from radiofix.localisation.memory import PLACES, Recalled
from radiofix.localisation.mixture import Moments, as_components, squared_distance, trace

NET_CUES, PLACE_CUES = 3, 6


class Cues(NamedTuple):
    nets: Floats  # (batch, NET_CUES)
    places: Floats  # (batch, searches, PLACES, PLACE_CUES)

    @classmethod
    def of(cls, nets: Moments, misfit: Floats, recalled: Recalled, unit_m2: float) -> "Cues":
        total_m2 = nets.total_m2
        apart = squared_distance(recalled.position_m - nets.mean_m[:, None], total_m2[:, None])
        # The first cue of each kind is e, whose logarithm gives a rule its constant term.
        net_cues = [np.full(len(misfit), np.e), misfit, trace(total_m2) / unit_m2]
        place_cues = [
            np.full(apart.shape, np.e),
            recalled.spacing_m2 / unit_m2,
            recalled.similarity + 0.01,
            1.001 - np.minimum(recalled.similarity, 1),  # Tells 0.999 from 0.99.
            recalled.misfit,
            1 + apart,
        ]
        places = np.log(np.stack(place_cues, axis=2)).reshape(len(misfit), -1, PLACES, PLACE_CUES)
        return cls(np.log(np.stack(net_cues, axis=1)), places)


class Gate(BaseModel):
    """The voters are, in order: the nets, each recalled place, and the site as a whole."""

    net_odds: list[float]  # On the nets' cues; the site's log odds are 0.
    place_odds: list[list[float]]  # For each search, on a place's cues
    place_log_variance: list[list[float]]
    site: list[float]  # The surveyed positions as one component: the answer that knows nothing
    sharpness: float  # Above 1, an unlikely voter pulls the position less than its odds would.

    def log_odds(self, cues: Cues) -> Floats:
        """(batch, voters), the largest 0."""
        odds = np.zeros((len(cues.nets), 2 + PLACES * len(self.place_odds)))
        odds[:, 0] = cues.nets @ self.net_odds
        odds[:, 1:-1] = _per_search(cues, self.place_odds)
        relative: Floats = odds - odds.max(axis=1, keepdims=True)
        return relative

    def votes(self, nets: Moments, places_m: Floats, cues: Cues, unit_m2: float) -> Floats:
        """(batch, voters, 6). The nets' vote carries only their data variance."""
        variance_m2 = unit_m2 * np.exp(_per_search(cues, self.place_log_variance))
        votes = np.empty((len(places_m), 2 + places_m.shape[1], 6))
        votes[:, 0] = as_components(nets.mean_m, nets.data_m2)
        votes[:, 1:-1] = as_components(places_m, variance_m2[..., None, None] * np.eye(2))
        votes[:, -1] = self.site
        return votes

    def combine(self, nets: Moments, votes: Floats, log_odds: Floats) -> Moments:
        shares = softmax(self.sharpness * log_odds)
        mean_m, data_m2, model_m2 = Moments.of(votes, shares)
        return Moments(mean_m, data_m2, model_m2 + shares[:, :1, None] * nets.model_m2)


def softmax(log_odds: Floats) -> Floats:
    odds = np.exp(log_odds)
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares


def _per_search(cues: Cues, coefficients: list[list[float]]) -> Floats:
    values: Floats = np.vecdot(cues.places, np.array(coefficients)[:, None])
    return values.reshape(len(values), -1)
