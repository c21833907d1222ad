"""A row of the table, and how CPU time and peak memory are read. Linux only."""

import multiprocessing
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Result(NamedTuple):
    cpu_s: float
    floor_s: float
    peak_mb: float


class Row(NamedTuple):
    feature: str
    via: str
    sizes: tuple[int, ...]
    unit: str
    measure: Callable[[tuple[int, ...]], list[Result]]


def call_cpu_s(call, seconds=0.2):
    """The median of as many calls as fit, and of three at least."""
    times_s, end_s = [], time.process_time() + seconds
    while (start_s := time.process_time()) < end_s or len(times_s) < 3:
        call()
        times_s.append(time.process_time() - start_s)
    return statistics.median(times_s)


def command_cost(arguments, folder, runs, seconds=0.5):
    """The least CPU time of so many runs of Python, or as many as fit, and its peak in MB."""
    command = [sys.executable, "-S", Path(__file__).with_name("launch.py"), *map(str, arguments)]
    costs = []
    while len(costs) < runs or sum(cpu_s for cpu_s, _ in costs) < seconds:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{arguments} failed:\n{done.stderr[-3000:]}")
        costs.append(tuple(map(float, done.stdout.split()[-2:])))
    return min(costs)


def peak_mb(pid="self"):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


def isolated(work, *arguments):
    """The result of work done in a process of its own, so that it leaves no memory behind."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    fork = multiprocessing.get_context("fork")
    process = fork.Process(target=lambda: sender.send(work(*arguments)))
    process.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        sys.exit(1)  # The process has printed why.
    finally:
        process.join()
