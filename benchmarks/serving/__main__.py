"""radiofix beside FastAPI, mosec, MLServer and Triton, on one `paper` bundle and in one run.

    python -m benchmarks.serving BUNDLE [--float32 BUNDLE] [--robust BUNDLE]

Needs Linux, two cores and wrk. Each server has one core and wrk another. Every answer is checked
before it is timed. The peers are installed from PyPI on first use, each in its own environment.
Progress goes to standard error, and the tables of docs/speed.md to standard output.
"""

import argparse
import platform
import re
from collections import defaultdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from benchmarks.serving import servers, tables, vitals
from benchmarks.serving.measure import JSON_LOADS, LOADS, measure, nets_alone_per_s, samples
from radiofix import Localiser


def contenders(arguments):
    """Each server's name, how to start it, its bundle, and the loads that it is put under."""
    bundle, float32 = arguments.bundle, arguments.float32
    yield "radiofix", servers.radiofix, bundle, LOADS
    yield "empty app", servers.empty_app, bundle, LOADS
    if arguments.robust:
        yield "radiofix", servers.radiofix, arguments.robust, JSON_LOADS
    if float32:
        yield "radiofix", servers.radiofix, float32, LOADS
    for files in filter(None, (float32, bundle)):
        for name in arguments.peers:
            yield name, partial(servers.PEERS[name], peers=arguments.environments), files, LOADS


def best_results(arguments, scratch):
    """By server and bundle, then by load. The servers take turns, round after round, so that a
    slow spell of the machine is not taken for a slow server."""
    best = defaultdict(dict)
    for _ in range(arguments.rounds):
        for name, server, files, loads in contenders(arguments):
            contender = server(files, Path(mkdtemp(dir=scratch)))
            results = measure(name, contender, files, loads, arguments.seconds, name != "empty app")
            for load, result in results.items():
                best[name, files][load] = max(result, best[name, files].get(load, result))
    return best


def report(arguments, scratch):
    """Yields each part of the page."""
    bundle, float32, seconds = arguments.bundle, arguments.float32, arguments.seconds
    best = best_results(arguments, scratch)

    def rates(name, files):
        results = best[name, files].items()
        return {k: 1e6 / r.cpu_us if arguments.cpu_time else r.per_s for k, r in results}

    def peers(files):
        return {name: rates(name, files) for name in arguments.peers}

    yield (
        f"Requests a second{' of server CPU time' * arguments.cpu_time}, on {processor()} with "
        f"Python {platform.python_version()}: the best of {arguments.rounds} rounds of {seconds} s "
        "each. In brackets is the ratio to the best peer.\n"
    )
    ours = {"radiofix": rates("radiofix", bundle)}
    if arguments.peers and float32:
        others = {
            "radiofix, float32": rates("radiofix", float32),
            "radiofix, `robust`": rates("radiofix", arguments.robust),
        }
        title = "Against peers on the float32 files"
        yield tables.against_peers(title, ours | others, peers(float32), targets=True)
    if arguments.peers:
        yield tables.against_peers("Against peers on the same files", ours, peers(bundle))
    empty, nets = rates("empty app", bundle), nets_alone_per_s(bundle)
    yield tables.against_limit(best["radiofix", bundle], ours["radiofix"], empty, nets)
    if arguments.vitals:
        csi = partial(samples, Localiser.load(bundle))
        measured = [
            *vitals.shipped(scratch, 3 * seconds),
            *vitals.second_core(bundle, csi, scratch, 3 * seconds),
            *vitals.overload(bundle, csi, scratch, 3 * seconds),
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
    option("--seconds", type=int, default=1, help="for each measurement")
    option("--rounds", type=int, default=3, help="of every measurement; the best counts")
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
