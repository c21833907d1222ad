"""Batching with no timer: requests that arrive together share one call, and none waits for more."""

import asyncio
import math
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any, NamedTuple, Protocol, Self, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from radiofix.api.monitoring.metrics import Metrics
from radiofix.api.pool import BRIEF_S, Pool
from radiofix.arrays import Csi
from radiofix.localisation.fixes import Fixes
from radiofix.localisation.localiser import Localiser

_ON_THE_LOOP_S = 0.003  # Work that takes longer goes to the pool.
_SLICE_S = 0.02  # Of one job in the pool, so that bulk work spreads over every core.
_FEWEST_IN_SLICE = 32  # Below this, reading the weights costs more than using them.
_GATHER_S, _ENOUGH_REQUESTS = 0.004, 48  # Where a stream of arrivals is cut into a batch.
_CALL_S = 0.0002  # Roughly what a call costs besides its samples.
_UNTRIED_SAMPLE_S = 2 * _ON_THE_LOOP_S  # So a model's first call, which times it, is in the pool.


class Rows(Protocol):
    def __getitem__(self, rows: slice, /) -> Self: ...


Form = TypeVar("Form", bound=Rows)


class Options(NamedTuple):
    """As `Localiser.locate` takes them."""

    confidence: float = 0.95
    max_error_m: float | None = None
    modes: bool = False


class _Job(NamedTuple):
    """What requests must have in common to share a call."""

    localiser: Localiser
    options: Options
    form: Callable[[Localiser, Fixes], Any]


_Waiting = list[tuple[Csi, "asyncio.Future[Any]"]]


class Batcher:
    def __init__(self, pool: Pool, metrics: Metrics) -> None:
        self._pool, self._metrics = pool, metrics
        self._waiting: dict[_Job, _Waiting] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        # Each model's seconds per sample, as `_locate` learns them
        self._costs: WeakKeyDictionary[Localiser, float] = WeakKeyDictionary()

    def submit(
        self,
        localiser: Localiser,
        csi: Csi,
        options: Options,
        form: Callable[[Localiser, Fixes], Form],
    ) -> "asyncio.Future[Form]":
        """csi: (batch, *csi_shape). `form` is applied once to the whole call's fixes, and each
        request gets its own rows of the result."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._gather, 1, perf_counter() + _GATHER_S)
        answer: asyncio.Future[Form] = loop.create_future()
        self._waiting.setdefault(_Job(localiser, options, form), []).append((csi, answer))
        return answer

    def _gather(self, seen: int, deadline_s: float) -> None:
        """Let the loop turn while each turn brings more requests. A lone one goes at once."""
        waiting = sum(map(len, self._waiting.values()))
        if seen < waiting < _ENOUGH_REQUESTS and perf_counter() < deadline_s:
            asyncio.get_running_loop().call_soon(self._gather, waiting, deadline_s)
        else:
            self._flush()

    def _flush(self) -> None:
        """Run on the loop what fits in `_ON_THE_LOOP_S`, and send the rest to the pool."""
        waiting, self._waiting = self._waiting, {}
        spare_s = _ON_THE_LOOP_S
        for job, requests in waiting.items():
            sample_s = self._costs.get(job.localiser, _UNTRIED_SAMPLE_S)
            most_in_small = max(1, min(_ON_THE_LOOP_S / sample_s, _FEWEST_IN_SLICE))
            for group, samples in _groups(requests, most_in_small):
                if samples * sample_s <= spare_s and not job.options.modes:
                    spare_s -= samples * sample_s + _CALL_S
                    self._run_here(job, group)
                else:
                    self._start(job, group)

    def _run_here(self, job: _Job, requests: _Waiting) -> None:
        try:
            fixes = self._locate(job, _joined(requests))
            self._deliver(job, requests, fixes, job.form(job.localiser, fixes))
        except Exception as error:
            self._blame(job, requests, error)

    def _start(self, job: _Job, requests: _Waiting) -> None:
        task = asyncio.create_task(self._run_in_pool(job, requests))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _run_in_pool(self, job: _Job, requests: _Waiting) -> None:
        """In slices: enough for every thread, or on one core short enough to count as brief."""
        try:
            csi, threads = _joined(requests), self._pool.threads
            sample_s = self._costs.get(job.localiser, _UNTRIED_SAMPLE_S)
            slices = math.ceil(len(csi) * sample_s / (_SLICE_S if threads > 1 else 0.9 * BRIEF_S))
            step = max(_FEWEST_IN_SLICE, math.ceil(len(csi) / max(threads, slices)))
            brief = min(step, len(csi)) * sample_s <= BRIEF_S and not job.options.modes
            run = self._pool.run_brief if brief else self._pool.run
            parts: list[Fixes] = []
            # One slice per thread at a time, so that other callers' work gets a turn in between.
            for first in range(0, len(csi), step * threads):
                starts = range(first, min(first + step * threads, len(csi)), step)
                parts += await asyncio.gather(
                    *(run(self._locate, job, csi[at : at + step]) for at in starts)
                )
            fixes = Fixes.join(parts)
            self._deliver(job, requests, fixes, job.form(job.localiser, fixes))
        except Exception as error:
            self._blame(job, requests, error)

    def _locate(self, job: _Job, csi: Csi) -> Fixes:
        """Also learns the model's cost per sample: the least seen, which leaves out overhead."""
        start_s = perf_counter()
        fixes = job.localiser.locate(csi, *job.options)
        sample_s = max(perf_counter() - start_s, 1e-6) / len(csi)
        if sample_s < self._costs.get(job.localiser, math.inf):
            self._costs[job.localiser] = sample_s
        return fixes

    def _deliver(self, job: _Job, requests: _Waiting, fixes: Fixes, rows: Rows) -> None:
        start = 0
        for csi, answer in requests:
            if not answer.cancelled():
                answer.set_result(rows[start : start + len(csi)])
            start += len(csi)
        # The replies leave in the loop's next turn. Counting in the one after delays no caller.
        soon = requests[0][1].get_loop().call_soon
        soon(soon, self._metrics.count_fixes, job.localiser.name, fixes)

    def _blame(self, job: _Job, requests: _Waiting, error: Exception) -> None:
        """A call that failed is made again for each request alone: only the one at fault fails."""
        if len(requests) > 1:
            for request in requests:
                self._start(job, [request])
        elif not requests[0][1].cancelled():
            requests[0][1].set_exception(error)


def _groups(requests: _Waiting, most_in_small: float) -> Iterator[tuple[_Waiting, int]]:
    """Large requests one by one, which gain nothing from company; then the small ones together."""
    small: _Waiting = []
    samples = 0
    for request in requests:
        if len(request[0]) > most_in_small:
            yield [request], len(request[0])
        else:
            small.append(request)
            samples += len(request[0])
    if small:
        yield small, samples


def _joined(requests: _Waiting) -> Csi:
    return requests[0][0] if len(requests) == 1 else np.concatenate([csi for csi, _ in requests])
