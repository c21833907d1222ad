"""radiofix beside FastAPI, mosec, MLServer and Triton, on one `paper` bundle and in one run.

    python -m benchmarks.serving BUNDLE [--float32 BUNDLE] [--robust BUNDLE]

Needs Linux, two cores and wrk. Each server has one core and wrk another. Every answer is checked
before it is timed. The peers are installed from PyPI on first use, each in its own environment.
Progress goes to standard error, and the tables of docs/speed.md to standard output.
"""

import argparse
import platform
import re
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.serving import servers, tables, vitals
from benchmarks.serving.measure import JSON_LOADS, LOADS, measure, nets_alone_per_s, samples
from radiofix import Localiser


def report(arguments, scratch):
    """Yields each part as soon as it is measured."""
    bundle, seconds = arguments.bundle, arguments.seconds

    def run(name, server, files, loads=LOADS, check=True, **options):
        contender = server(files, Path(mkdtemp(dir=scratch)), **options)
        return measure(name, contender, files, loads, seconds, check)

    def rates(results):
        return {k: 1e6 / r.cpu_us if arguments.cpu_time else r.per_s for k, r in results.items()}

    def peers(files):
        return {
            name: rates(run(name, servers.PEERS[name], files, peers=arguments.environments))
            for name in arguments.peers
        }

    yield (
        f"Requests a second{' of server CPU time' * arguments.cpu_time}, on {processor()} with "
        f"Python {platform.python_version()}, each measured for {seconds} s. In brackets is the "
        "ratio to the best peer.\n"
    )
    results = run("radiofix", servers.radiofix, bundle)
    ours = {"radiofix": rates(results)}
    if arguments.peers and arguments.float32:
        robust = arguments.robust and run("robust", servers.radiofix, arguments.robust, JSON_LOADS)
        float32 = run("radiofix, float32", servers.radiofix, arguments.float32)
        others = {"radiofix, float32": rates(float32), "radiofix, `robust`": rates(robust or {})}
        title = "Against peers on the float32 files"
        yield tables.against_peers(title, ours | others, peers(arguments.float32), targets=True)
    if arguments.peers:
        yield tables.against_peers("Against peers on the same files", ours, peers(bundle))
    empty = rates(run("empty app", servers.empty_app, bundle, check=False))
    yield tables.against_limit(results, ours["radiofix"], empty, nets_alone_per_s(bundle))
    if arguments.vitals:
        csi = partial(samples, Localiser.load(bundle))
        measured = [
            *vitals.shipped(scratch, seconds),
            *vitals.second_core(bundle, csi, scratch, seconds),
            *vitals.overload(bundle, csi, scratch, seconds),
        ]
        yield tables.vitals(dict(measured))


def processor():
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return named[1] if named else platform.machine()


def main():
    def path(text):
        return Path(text).expanduser().resolve()

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    option = parser.add_argument
    option("bundle", type=path, help="trained with --recipe paper --members 8")
    option("--float32", type=path, help="the same nets as trained, to run every server on as well")
    option("--robust", type=path, help="a robust bundle, to set against those in the JSON loads")
    option("--seconds", type=int, default=3, help="for each measurement")
    option("--peers", nargs="*", choices=servers.PEERS, default=list(servers.PEERS))
    option("--environments", type=path, default="~/.cache/radiofix/peers")
    option("--cpu-time", action="store_true", help="divide by CPU time: for a busy machine")
    option("--vitals", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    if arguments.robust and not (arguments.float32 and arguments.peers):
        parser.error("--robust is set against the peers on the float32 files, so give --float32")
    with TemporaryDirectory() as scratch:
        for part in report(arguments, Path(scratch)):
            print(part, flush=True)


if __name__ == "__main__":
    main()
