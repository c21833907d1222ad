"""Train and score each recipe on each scene, and write the paper's figures and the verdicts."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

from radiofix.files.atomic import whole_file
from radiofix_training.evaluation.metrics import SCORE_NAMES
from radiofix_training.localiser.options import Options
from radiofix_training.papers.salihu.claims import claims_table, scores_table
from radiofix_training.papers.salihu.figures import figure_2, figure_3, figure_4
from radiofix_training.papers.salihu.runs import Runs, run_recipe
from radiofix_training.papers.salihu.scene import Scene


def reproduce(out: Path, scenes: Sequence[Scene], trainings: Sequence[Options]) -> str:
    """Write everything into `out`, and return the claims and scores as Markdown."""
    results = {
        scene.name: {each.recipe: run_recipe(scene, each, out / "bundles") for each in trainings}
        for scene in scenes
    }
    text = "\n".join(_section(scene, results[scene.name]) for scene in scenes)
    with whole_file(out / "claims.md") as draft:
        draft.write_text(text, encoding="utf-8")
    _write_scores(results, out / "scores.csv")
    figures = {"fig2": figure_2(results), "fig3": figure_3(results)}
    figures |= {f"fig4-{name}": figure_4(runs) for name, runs in results.items()}
    for name, figure in figures.items():
        with whole_file(out / f"{name}.png") as draft:
            figure.savefig(draft, dpi=90, bbox_inches="tight")
    return text


def _section(scene: Scene, runs: Runs) -> str:
    tested = ", ".join(f"{users.sum():,} {group}" for group, users in scene.groups.items())
    return (
        f"## {scene.name}\n\nTrained on {len(scene.training):,} users. Tested on {tested}.\n\n"
        f"{claims_table(runs)}\n{scores_table(runs)}"
    )


def _write_scores(results: Mapping[str, Runs], path: Path) -> None:
    with whole_file(path) as draft, draft.open("w", newline="") as file:
        writer = csv.DictWriter(file, ["scene", "recipe", "members", *SCORE_NAMES])
        writer.writeheader()
        for name, runs in results.items():
            for recipe, run in runs.items():
                for members in run.by_members:
                    which = {"scene": name, "recipe": recipe, "members": members}
                    writer.writerow({**which, **run.in_set(members).scores().as_dict()})
