"""Train and score the paper's eight nets, and write its figures and table."""

import csv
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

from radiofix.arrays import Floats
from radiofix.files.atomic import whole_file
from radiofix.power.neural import PowerNet, shipped_net
from radiofix.progress import progress_bars
from radiofix_training.papers.li.figures import figure_1c, figure_1d, figure_2
from radiofix_training.papers.li.table import PUBLISHED_KL, table_ii
from radiofix_training.power.fit import train
from radiofix_training.power.recipe import PAPER_CHANNELS, TABLE_II, plan
from radiofix_training.power.scoring import Scores, score

_DRAWN = "10s-10s", "5p-5s", "10p"


def reproduce(out: Path, seeds: int, epochs: int, channel_sets: int) -> str:
    """Write everything into `out`, and return Table II as Markdown."""
    runs: dict[str, list[Scores]] = defaultdict(list)
    losses: dict[str, list[Floats]] = defaultdict(list)
    first_nets: dict[str, PowerNet] = {}
    with progress_bars() as bars:
        task = bars.add_task("Training", total=len(TABLE_II) * seeds * epochs)
        for name, seed in product(TABLE_II, range(seeds)):
            bars.update(task, description=f"Training {name}, seed {seed}")
            trained = train(plan(name, epochs=epochs, seed=seed), name, lambda: bars.advance(task))
            net = PowerNet(trained.bundle)
            first_nets.setdefault(name, net)
            runs[name].append(score(net, PAPER_CHANNELS, channel_sets))
            losses[name].append(trained.losses)

    table = table_ii(runs, score(shipped_net(), PAPER_CHANNELS, channel_sets))
    with whole_file(out / "table2.md") as draft:
        draft.write_text(table, encoding="utf-8")
    _write_runs(runs, out / "table2.csv")
    drawn = [first_nets[name] for name in _DRAWN]
    figures = {"fig1c": figure_1c(drawn[0]), "fig1d": figure_1d(drawn), "fig2": figure_2(losses)}
    for name, figure in figures.items():
        with whole_file(out / f"{name}.png") as draft:
            figure.savefig(draft, dpi=100)
    return table


def _write_runs(runs: Mapping[str, Sequence[Scores]], path: Path) -> None:
    with whole_file(path) as draft, draft.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["architecture", "seed", "published_kl", *Scores._fields])
        for name, seeds in runs.items():
            writer.writerows(
                [name, seed, PUBLISHED_KL[name], *run] for seed, run in enumerate(seeds)
            )
