"""One fix from several stations that hear the same transmitter and share a coordinate frame."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Self

import numpy as np

from radiofix.arrays import Bools, Floats, Ints
from radiofix.errors import InputError
from radiofix.localisation.derived import derived_fixes, variance_ratios
from radiofix.localisation.fixes import Fixes, Reason
from radiofix.localisation.mixture import squared_distance
from radiofix.localisation.region import gaussian_radius

SHARED_ERROR = 0.8
"""How much of the surer station's variance two stations are assumed to have in common. They
share the survey's faults and the surroundings, and no one request can show how much."""

CONTRADICTION = 20.0
"""The squared Mahalanobis distance beyond which two fixes cannot both be right. It is far out
for a Gaussian, since real errors have heavy tails."""


class Fusion(NamedTuple):
    fixes: Fixes
    used: Bools  # (batch, stations)


def fuse(heard: Sequence[Fixes], stations: Sequence[Hashable] | None = None) -> Fusion:
    """Fuse each row of several batches, which must have the same length and confidence.

    stations: who measured each batch. Measurements from one station, like identical fixes,
    share one vote and are taken to have one and the same error.
    """
    if len({(len(fixes), fixes.region.confidence) for fixes in heard}) != 1:
        raise InputError("fusion needs one or more stations, with one batch size and confidence")
    confidence = heard[0].region.confidence
    panel = _Panel.of(heard, range(len(heard)) if stations is None else stations)
    used, disputed = _consensus(panel)
    position_m, covariance_m2, ratios = _combine(panel, used)
    # Stretch the region until it takes in each station that may yet be the right one.
    rivals_m = (panel.position_m - position_m[:, None]) * disputed[..., None]
    covariance_m2 += rivals_m.mT @ rivals_m / gaussian_radius(confidence) ** 2

    flags = np.bitwise_or.reduce(panel.flags * used, axis=1)
    flags[disputed.any(axis=1)] |= Reason.STATIONS_DISAGREE.value
    unheard = panel.silent.all(axis=1)
    position_m[unheard] = covariance_m2[unheard] = np.nan
    fixes = derived_fixes(position_m, covariance_m2, ratios, flags, confidence)
    return Fusion(fixes, used & ~panel.silent)


class _Panel(NamedTuple):
    """The stations side by side: each array is (batch, stations, ...), and has no NaN."""

    flags: Ints
    silent: Bools
    position_m: Floats
    covariance_m2: Floats
    ratios: Floats
    kin: Bools  # (batch, stations, stations): whether two are really one

    @classmethod
    def of(cls, heard: Sequence[Fixes], stations: Sequence[Hashable]) -> Self:
        columns = (
            (fixes.flags, fixes.position_m, fixes.region.covariance_m2, variance_ratios(fixes))
            for fixes in heard
        )
        flags, position_m, covariance_m2, ratios = (
            np.stack(column, axis=1) for column in zip(*columns, strict=True)
        )
        kin = (position_m[:, :, None] == position_m[:, None]).all(axis=-1)
        kin |= np.array([[one == other for other in stations] for one in stations])
        silent = flags & Reason.NO_SIGNAL.value > 0
        position_m[silent], covariance_m2[silent], ratios[silent] = 0, np.eye(2), 0
        return cls(flags.astype(np.int64), silent, position_m, covariance_m2, ratios, kin)

    def votes(self, among: Bools) -> Floats:
        """(batch, stations): 1 for each of these, shared with its kin among them."""
        votes: Floats = among / np.maximum((self.kin & among[:, None]).sum(axis=2), 1)
        return votes


def _consensus(panel: _Panel) -> tuple[Bools, Bools]:
    """Who is kept, and who is left out but not outvoted. Each is (batch, stations)."""
    # Unreliable fixes are candidates only when there is nothing better.
    grade = (panel.flags > 0).astype(int) + panel.silent
    candidates = grade == grade.min(axis=1, keepdims=True)
    squared = squared_distance(
        panel.position_m[:, :, None] - panel.position_m[:, None],
        panel.covariance_m2[:, :, None] + panel.covariance_m2[:, None],
    )
    contradicts = squared > CONTRADICTION
    # A tied vote goes against the less likely station: one that is vague, or far from the others
    # that were heard. Here unreliable ones have a say too.
    witnesses = panel.votes(~panel.silent)
    vagueness = np.log(np.linalg.det(panel.covariance_m2)) / 2
    suspicion = np.matvec(np.log1p(squared), witnesses) + vagueness
    votes, kept = panel.votes(candidates), candidates.copy()
    while (against := np.matvec(contradicts, votes * kept).round(6) * kept).any():
        rows = against.any(axis=1)
        kept[rows, np.lexsort((suspicion, against))[rows, -1]] = False
    # A station that overlaps both camps takes no side, so count only those that contradict.
    dropped = candidates & ~kept
    margin = np.matvec(contradicts, votes * kept) - np.matvec(~contradicts, votes * dropped)
    # Unreliable stations never displace a good one, but they do put it in doubt by outnumbering it.
    objectors = ~panel.silent & ~candidates & (np.matvec(contradicts, votes * kept) > 0)
    outnumbered = np.vecdot(witnesses, objectors).round(6) > np.vecdot(votes, kept).round(6)
    return kept, (dropped & (margin.round(6) <= 0)) | (objectors & outnumbered[:, None])


def _combine(panel: _Panel, used: Bools) -> tuple[Floats, Floats, Floats]:
    """The mean weighted by inverse covariance, its covariance, and its variance ratios."""
    votes = panel.votes(used)
    information = np.linalg.inv(panel.covariance_m2) * votes[..., None, None]
    weights = np.linalg.inv(information.sum(axis=1, keepdims=True)) @ information
    # About a used position: the weights sum to 1 only to rounding, which map grids would magnify.
    base_m = panel.position_m[np.arange(len(used)), used.argmax(axis=1)]
    position_m = base_m + np.matvec(weights, panel.position_m - base_m[:, None]).sum(axis=1)

    errors_m = weights @ _square_root(panel.covariance_m2)
    size_m = np.linalg.det(panel.covariance_m2) ** 0.25
    contrast = size_m[:, :, None] / size_m[:, None]
    correlation = np.where(panel.kin, 1, SHARED_ERROR * np.minimum(contrast, 1 / contrast))
    covariance_m2 = np.einsum("bst,bsik,btjk->bij", correlation, errors_m, errors_m)
    # Birge's ratio: stations that scatter more than their regions allow have understated them.
    scatter = squared_distance(panel.position_m - position_m[:, None], panel.covariance_m2)
    freedom = 2 * np.maximum(votes.sum(axis=1) - 1, 1)
    covariance_m2 *= np.maximum(np.vecdot(votes, scatter) / freedom, 1)[:, None, None]
    ratios = np.einsum("bs,bsij->bij", np.linalg.trace(weights) / 2, panel.ratios)
    return position_m, covariance_m2, ratios


def _square_root(covariance_m2: Floats) -> Floats:
    """The symmetric root of each (..., 2, 2), in closed form."""
    root_det = np.sqrt(np.linalg.det(covariance_m2))[..., None, None]
    trace = np.linalg.trace(covariance_m2)[..., None, None]
    root_m: Floats = (covariance_m2 + root_det * np.eye(2)) / np.sqrt(trace + 2 * root_det)
    return root_m
