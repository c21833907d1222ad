"""Time every feature through every interface, beside its floor, and print one Markdown table.

python -m benchmarks.wide [WORD ...] [--work FOLDER]

Words pick the rows whose feature or interface has them all, as in `import csv` or `track rest`.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

# Before NumPy loads: a spinning pool of threads would count as CPU time.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", ORT_DISABLE_TELEMETRY="1")

from benchmarks.wide import via_cli, via_http, via_python

HEADINGS = ["Feature", "Via", "Inputs", "Small", "Large", "10 × large", "Peak (MB)"]


def enter(work):
    """Inputs are kept in the current folder. So is bytecode, which an installed package has."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(work / "bytecode")
    os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parents[2])
    work.mkdir(parents=True, exist_ok=True)
    os.chdir(work)


def cells(row):
    results = row.measure(row.sizes)
    timed = [f"{duration(r.cpu_s)}, **{r.cpu_s / r.floor_s:.1f}×**" for r in results]
    sizes = f"{'; '.join(f'{size:,}' for size in row.sizes)} {row.unit}" if row.unit else ""
    peaks = "; ".join(f"{result.peak_mb:,.0f}" for result in results)
    return [row.feature, row.via, sizes, *[*timed, "", ""][:3], peaks]


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 0.1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.2g}'):g} {unit}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", type=str.lower)
    default = Path(tempfile.gettempdir(), "radiofix-wide")
    parser.add_argument("--work", type=Path, default=default, help="Keeps 3 GB of inputs.")
    options = parser.parse_args()
    rows = [*via_python.rows(), *via_http.rows(), *via_cli.rows()]
    features = list(dict.fromkeys(row.feature for row in rows))
    chosen = [
        row
        for row in sorted(rows, key=lambda row: features.index(row.feature))
        if all(word in f"{row.feature} {row.via}".lower() for word in options.words)
    ]
    if not chosen:
        sys.exit(f"no row has those words; the features are: {'; '.join(features)}")
    enter(options.work.resolve())
    print(f"| {' | '.join(HEADINGS)} |\n{'|---' * len(HEADINGS)}|", flush=True)
    for row in chosen:
        print(f"| {' | '.join(cells(row))} |", flush=True)


if __name__ == "__main__":
    main()
