"""Numbers in memory that the workers share, so that any of them can report for all.

prometheus-client's own multiprocess mode is global to the process, leaves files behind for each
worker that dies, and takes a lock for every observation. Here each worker writes to a page of its
own, and one that replaces it carries on with that page.
"""

import ctypes
import logging
import multiprocessing
import os
import threading
from collections.abc import Iterator
from multiprocessing.sharedctypes import RawArray

import numpy as np
import orjson

from radiofix.arrays import Floats
from radiofix.errors import RadiofixError

Key = tuple[str, ...]

_INDEX_BYTES, _CELLS = 2**18, 2**16  # Room for some 400 model names.

log = logging.getLogger(__name__)


class Page:
    """One worker's series: their cells, and an index with a line of JSON for each."""

    def __init__(self, shared: bool = False) -> None:
        text, cells = ctypes.c_char, ctypes.c_double
        self._index = RawArray(text, _INDEX_BYTES) if shared else (text * _INDEX_BYTES)()
        self._cells = RawArray(cells, _CELLS) if shared else (cells * _CELLS)()

    def series(self) -> Iterator[tuple[Key, Floats]]:
        cells, start = np.frombuffer(memoryview(self._cells)), 0
        for line in self._index.value.split(b"\n")[:-1]:
            size, *key = orjson.loads(line)
            yield tuple(key), cells[start : start + size]
            start += size

    def add(self, key: Key, size: int, start: int) -> Floats:
        line, end = orjson.dumps([size, *key]) + b"\n", len(self._index.value)
        if start + size > _CELLS or end + len(line) >= _INDEX_BYTES:
            log.warning("no room for more metrics until a restart", extra={"series": key})
            return np.zeros(size)
        # The first byte goes in last. Until then the index ends before this line, for any reader.
        index = memoryview(self._index).cast("B")
        index[end + 1 : end + len(line)] = line[1:]
        index[end] = line[0]
        return np.frombuffer(memoryview(self._cells))[start : start + size]


class SharedPages:
    """Made by the parent and handed to each worker as it starts."""

    def __init__(self, workers: int) -> None:
        self.pages = [Page(shared=True) for _ in range(workers + 1)]  # One for a rolling restart.
        self._owners = multiprocessing.get_context("spawn").Array("q", len(self.pages))

    def claim(self) -> tuple[int, bool]:
        """The number of a page for this process, and whether a worker had it before."""
        with self._owners.get_lock():
            for number, owner in enumerate(self._owners[:]):
                if not owner or not _is_running(owner):
                    self._owners[number] = os.getpid()
                    return number, bool(owner)
        raise RadiofixError("more workers were started than --workers allows")


class Ledger:
    """A worker's view: it writes one page and reads them all."""

    def __init__(self, pages: list[Page] | None = None, own: int = 0) -> None:
        self._pages = pages or [Page()]
        self._own = self._pages[own]
        self._series = dict(self._own.series())
        self._lock = threading.Lock()

    def cells(self, key: Key, size: int = 1) -> Floats:
        """This worker's part of a series, to be changed in place."""
        with self._lock:
            if key not in self._series:
                self._series[key] = self._own.add(key, size, sum(map(len, self._series.values())))
            return self._series[key]

    def totals(self) -> dict[Key, Floats]:
        totals: dict[Key, Floats] = {}
        for page in self._pages:
            for key, cells in page.series():
                totals[key] = totals.get(key, 0) + cells
        return totals


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True
