"""One recipe on one scene: trained once, then asked with more and more of its members."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from radiofix.files.bundle import Bundle, read_bundle
from radiofix.files.survey import write_survey
from radiofix.localisation.card import Recipe
from radiofix.localisation.fixes import Fixes
from radiofix.localisation.localiser import Localiser
from radiofix_training.evaluation.metrics import Outcomes
from radiofix_training.localiser.options import Options
from radiofix_training.localiser.train import train
from radiofix_training.papers.salihu.scene import Scene

LABELS: Mapping[Recipe, str] = {
    "paper": "ensemble",
    "paper-dropout": "dropout",
    "robust": "robust",
}


@dataclass(frozen=True)
class Run:
    """The answers for a scene's test users."""

    scene: Scene
    by_members: dict[int, Fixes]  # For each S, the smallest first

    @property
    def fixes(self) -> Fixes:
        """With every member."""
        return self.by_members[max(self.by_members)]

    def outcomes(self, members: int | None = None) -> Outcomes:
        fixes = self.by_members[members] if members else self.fixes
        return Outcomes.of(fixes, self.scene.test.positions_m)

    def in_set(self, members: int | None = None) -> Outcomes:
        """What Figs. 2 and 3 show: the users outside the unsurveyed square."""
        return self.outcomes(members)[~self.scene.out_of_set]


Runs = Mapping[Recipe, Run]


def run_recipe(scene: Scene, options: Options, bundles: Path) -> Run:
    bundle = kept_bundle(scene, options, bundles)
    members = bundle.card["members"]
    # `robust` is calibrated as a whole, so a part of it would not be what radiofix serves.
    parts = [] if options.recipe == "robust" else [2**n for n in range((members - 1).bit_length())]
    by_members = {size: first(size, bundle).locate(scene.test.csi) for size in [*parts, members]}
    return Run(scene, by_members)


def first(members: int, bundle: Bundle) -> Localiser:
    return Localiser(replace(bundle, card={**bundle.card, "members": members}))


def kept_bundle(scene: Scene, options: Options, bundles: Path) -> Bundle:
    """Train, unless `bundles` holds the result of these very samples and options."""
    path = bundles / bundle_name(scene, options)
    if not path.exists():
        with TemporaryDirectory() as folder:
            survey = Path(folder, f"{scene.name}.npz")
            write_survey([scene.training], survey)
            train(survey, path, replace(options, compact=False))  # The paper's nets, unrounded
    return read_bundle(path)


def bundle_name(scene: Scene, options: Options) -> str:
    digest = hashlib.sha256(f"{options.members} {options.epochs} {options.seed}".encode())
    digest.update(scene.training.csi.data)
    digest.update(scene.training.positions_m.data)
    return f"{scene.name}-{options.recipe}-{digest.hexdigest()[:8]}"
