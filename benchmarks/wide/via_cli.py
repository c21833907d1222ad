"""The rows that run a command. A floor is a bare script, so it pays for Python's start too.

Each job gives radiofix's arguments, those of Python for the floor, and a folder to run in.
"""

from functools import partial
from pathlib import Path

from benchmarks.wide import inputs
from benchmarks.wide.formats import FORMATS
from benchmarks.wide.inputs import ANCHORED, STREET
from benchmarks.wide.meter import Result, Row, command_cost

FLOOR = ["-m", "benchmarks.wide.floor_commands"]
EPOCHS = 10


def rows():
    def row(feature, sizes, unit, job, *arguments):
        return Row(feature, "CLI", sizes, unit, partial(measure, partial(job, *arguments)))

    for feature, site in inputs.SITES.items():
        sizes = 1, *(10 * size for size in site.sizes[1:])
        yield row(feature, sizes, "samples", localising, site, "out.csv")
    yield row(
        "Localise, on the map", (1, 4_000, 40_000), "samples", localising, ANCHORED, "out.geojson"
    )
    yield row("Open a bundle", (1, 3, 30), "members", inspecting_bundle)
    yield row("Evaluate", (100, 4_000, 40_000), "samples", evaluating, "localise", [])
    report = "report", ["--report", "out.html"]
    yield row("Evaluate, with the report", (100, 4_000, 40_000), "samples", evaluating, *report)
    yield row("Inspect a survey", (100, 20_000, 200_000), "samples", inspecting_survey)
    for form in FORMATS:
        yield row(f"Import {form.title}", form.sizes, "kB of CSI", importing, form)
    yield row(f"Train a `paper` net, {EPOCHS} epochs", (400, 4_000, 40_000), "samples", training)
    yield row("`--help`", (1,), "", helping)


def measure(job, sizes):
    results = []
    for arguments, floor, folder in map(job, sizes):
        runs = 1 if results else 2  # The first may have to compile modules or fetch them from disk.
        cpu_s, peak_mb = command_cost(["-m", "radiofix", *arguments], folder, runs)
        results.append(Result(cpu_s, command_cost(floor, folder, runs)[0], peak_mb))
        for output in folder.glob("out.*"):
            output.unlink()
    return results


def localising(site, out, samples):
    bundle, survey = site.bundle(), site.survey(samples)
    floor = [*FLOOR, "localise", inputs.nets(bundle), survey]
    return ["localise", bundle, survey, "--out", out], floor, Path()


def inspecting_bundle(members):
    bundle = inputs.variant(members=members)
    return ["inspect", bundle], [*FLOOR, "localise", inputs.nets(bundle), inputs.street(1)], Path()


def evaluating(floor, options, samples):
    bundle, survey = STREET.bundle(), STREET.survey(samples)
    floor = [*FLOOR, floor, inputs.nets(bundle), survey]
    return ["evaluate", bundle, survey, *options], floor, Path()


def inspecting_survey(samples):
    return ["inspect", inputs.street(samples)], [*FLOOR, "inspect", inputs.street(samples)], Path()


def importing(form, samples):
    def write(folder):
        folder.mkdir()
        form.write(folder, samples)

    name = form.write.__name__
    arguments = ["import", *form.arguments.split(), "--out", "out.npz"]
    return arguments, [*FLOOR, name], inputs.kept(f"{name}-{samples}", write)


def training(samples):
    survey, options = inputs.street(samples), ["--recipe=paper", "--members=1", "--no-compact"]
    arguments = ["train", survey, *options, "--epochs", EPOCHS, "--out", "trained"]
    return arguments, [*FLOOR, "train", survey, EPOCHS], Path()


def helping(_):
    return ["--help"], ["-c", "import typer"], Path()
