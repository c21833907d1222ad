"""The results as Markdown, for docs/speed.md. Rates are requests a second, by load."""

from benchmarks.serving.measure import LOADS

TARGETS = dict(zip(LOADS, ["2x", "2x", "1.5x", "1x", "2x", "2x"], strict=True))
_LOAD = "Samples x connections"


def table(title, columns):
    """columns: each heading with its cells, by row. An empty column is left out."""
    columns = {heading: cells for heading, cells in columns.items() if cells}
    rows = [
        [cells.get(row, "") for cells in columns.values()] for row in next(iter(columns.values()))
    ]
    lines = [f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *rows)]
    return "\n".join([f"### {title}", "", *lines, ""])


def against_peers(title, contenders, peers, targets=False):
    """Each peer's rates, and then each of ours with its ratio to the best peer's."""
    best = {load: max(rates.get(load, 0) for rates in peers.values()) for load in LOADS}
    columns = {_LOAD: _by_load(str), **{name: _cells(rates) for name, rates in peers.items()}}
    for name, rates in contenders.items():
        ratios = {load: rate / best[load] for load, rate in rates.items() if best[load]}
        columns[name] = {k: f"{rates[k]:,.0f} (**{ratio:.2f}x**)" for k, ratio in ratios.items()}
        if targets and name == "radiofix":
            columns["Target"] = TARGETS
    return table(title, columns)


def against_limit(results, ours, empty, nets):
    columns = {
        _LOAD: _by_load(str),
        "radiofix": _cells(ours),
        "Empty app": _cells(empty),
        "Nets alone": _cells(nets),
        "Share of the limit": _by_load(lambda k: f"{ours[k] / empty[k] + ours[k] / nets[k]:.0%}"),
        "p50, ms": _by_load(lambda load: f"{results[load].p50_ms:.2f}"),
        "p99, ms": _by_load(lambda load: f"{results[load].p99_ms:.2f}"),
    }
    return table("Distance from the limit, and latency", columns)


def vitals(measured):
    return table("The service by itself", {"": {k: k for k in measured}, "Measured": measured})


def _by_load(cell):
    return {load: cell(load) for load in LOADS}


def _cells(rates):
    return {load: f"{rate:,.0f}" for load, rate in rates.items()}
