"""The localiser. REST, v2, the CLI, evaluation and calibration all get their fixes here."""

import math
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from radiofix.arrays import Bools, Csi, Floats
from radiofix.errors import BundleError, InputError
from radiofix.files.bundle import Bundle, read_bundle
from radiofix.files.survey import has_signal
from radiofix.localisation.area import SurveyedArea, position_hashes
from radiofix.localisation.card import LocaliserCard
from radiofix.localisation.ensemble import member_file, open_ensemble
from radiofix.localisation.estimate import Estimator
from radiofix.localisation.fixes import Fixes, Reason
from radiofix.localisation.memory import Fingerprints, Memory
from radiofix.localisation.modes import modes_of
from radiofix.localisation.paper import PaperEstimator
from radiofix.localisation.robust import MEMORY_FILE, RobustEstimator
from radiofix.localisation.samples import as_batch

SITE_FILE, PROBES_FILE = "site.npz", "probes.npz"
BLOCK, BLOCK_VALUES = 256, 1 << 21  # Worked on at once, so that memory stays flat


class Probes(NamedTuple):
    """A few surveyed samples, and what the bundle answered for them when it was made."""

    csi: Csi
    true_position_m: Floats
    position_m: Floats
    total_variance_m2: Floats
    semi_major_m: Floats


class Localiser:
    """A trained bundle, ready to turn CSI into fixes. Safe to call from several threads."""

    def __init__(self, bundle: Bundle) -> None:
        self.name, self.version = bundle.name, bundle.version
        self.card = card = bundle.parse_card("localiser", LocaliserCard)
        self._origin_m = np.array(card.origin_m)
        self._block = max(1, min(BLOCK, BLOCK_VALUES // math.prod(card.csi_shape)))
        site = bundle.arrays(SITE_FILE)
        self.area = SurveyedArea(self._origin_m, card.cell_m, site["cells"])
        self._position_hashes = site["position_hashes"]
        self.probes = Probes(**bundle.arrays(PROBES_FILE))
        self._estimator = self._open_estimator(bundle)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open a bundle, check it and warm it up. Raises BundleError if it must not serve."""
        bundle = read_bundle(Path(path))
        try:
            localiser = cls(bundle)
            localiser._replay_probes()
        except BundleError:
            raise
        except Exception as error:  # Whatever NumPy or onnxruntime makes of parts that do not fit.
            raise BundleError(f"the parts of bundle {bundle.name!r} do not fit: {error}") from error
        return localiser

    def locate(
        self,
        csi: ArrayLike,
        confidence: float = 0.95,
        max_error_m: float | None = None,
        modes: bool = False,
    ) -> Fixes:
        """The fixes for one complex sample of the card's `csi_shape`, or for a batch of them.

        confidence: the probability that each region holds the truth.
        max_error_m: call a fix unreliable if its region reaches further than this.
        modes: also list the separate places that the ensemble considers.
        """
        self.check_options(confidence, max_error_m)
        batch = as_batch(csi, self.card.csi_shape)
        return Fixes.join(
            [
                self._locate_block(
                    batch[start : start + self._block], confidence, max_error_m, modes
                )
                for start in range(0, len(batch), self._block)
            ]
        )

    def check_options(self, confidence: float, max_error_m: float | None = None) -> None:
        """Raise InputError if `locate` would refuse these."""
        self.radius(confidence)
        if max_error_m is not None and not max_error_m > 0:
            raise InputError("max_error_m must be above 0")

    def radius(self, confidence: float) -> float:
        """How large the regions are at this confidence: all scale by the same factor."""
        if not 1e-6 <= confidence < 1:
            raise InputError("confidence must be between 0 and 1, such as 0.95")
        return self._estimator.radius(confidence)

    def was_trained_on(self, positions_m: Floats) -> Bools:
        """Whether each position, (samples, 2), was in the survey. By hash: 1 in 4,000 may err."""
        return np.isin(position_hashes(positions_m), self._position_hashes)

    def _open_estimator(self, bundle: Bundle) -> Estimator:
        method, members = self.card.method, self.card.members
        ensemble = open_ensemble([bundle.file(member_file(i)) for i in range(members)])
        if method.name == "paper":
            return PaperEstimator(method, ensemble, members)
        memory = Memory(Fingerprints(**bundle.arrays(MEMORY_FILE)), method.layout.delay_sharpness)
        return RobustEstimator(method, ensemble, memory, self.area)

    def _locate_block(
        self, csi: Csi, confidence: float, max_error_m: float | None, modes: bool
    ) -> Fixes:
        estimate = self._estimator(csi)
        fixes = estimate.fixes(self._origin_m, self._estimator.radius(confidence), confidence)
        if max_error_m is not None:
            fixes.flags[fixes.region.semi_major_m > max_error_m] |= Reason.REGION_TOO_LARGE.value
        heard = has_signal(csi)
        if not heard.all():
            fixes.flags[~heard] = Reason.NO_SIGNAL
            variances_m2 = (fixes.data_variance_m2, fixes.model_variance_m2)
            for column in (fixes.position_m, *variances_m2, *fixes.region[1:]):
                column[~heard] = np.nan
        if not modes:
            return fixes
        pairs = zip(modes_of(estimate.components, self._origin_m), heard, strict=True)
        return replace(fixes, modes=[listed if ok else [] for listed, ok in pairs])

    def _replay_probes(self) -> None:
        fixes, expected_m2 = self.locate(self.probes.csi), self.probes.total_variance_m2
        moved_m = np.abs(fixes.position_m - self.probes.position_m)
        same_place = (moved_m <= 0.2 * np.sqrt(expected_m2)).all()
        same_variance = np.allclose(fixes.total_variance_m2, expected_m2, 0.2, 0)
        same_region = np.allclose(fixes.region.semi_major_m, self.probes.semi_major_m, 0.1, 0)
        if not (same_place and same_variance and same_region):
            raise BundleError(
                f"bundle {self.name!r} does not give the answers recorded for its probes: "
                "it was altered, or this machine computes it differently"
            )
