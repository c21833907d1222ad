"""Where members are trained: side by side on this machine's cores, or on a Dask cluster."""

import hashlib
import pickle
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np
from pydantic import BaseModel
from rich.progress import Progress, TaskID
from threadpoolctl import threadpool_limits

from radiofix.arrays import Floats
from radiofix.cores import usable_cores
from radiofix.errors import RadiofixError
from radiofix.files.atomic import whole_file
from radiofix.files.bundle import pack_arrays

Weights = list[Floats]


class Job(Protocol):
    """The training of one net: picklable, and a function of its fields alone."""

    @property
    def epochs(self) -> int: ...

    def __call__(self, epoch_done: Callable[[], None]) -> Weights: ...


Submit = Callable[[Job, TaskID], Future[Weights]]


@dataclass(frozen=True)
class Workers:
    progress: Progress
    finished: Path  # A folder that keeps each finished net, for an interrupted run to resume from
    scheduler: str | None = None

    def train(self, jobs: Sequence[Job], label: str) -> list[Weights]:
        paths = [self.finished / f"{_fingerprint(job)}.npz" for job in jobs]
        bars = [
            self.progress.add_task(f"{label} {number}", total=job.epochs, start=False)
            for number, job in enumerate(jobs, 1)
        ]
        with self._cluster() if self.scheduler else self._threads() as submit:
            running = {}
            for job, path, bar in zip(jobs, paths, bars, strict=True):
                if path.exists():
                    self.progress.update(bar, completed=job.epochs)
                else:
                    running[submit(job, bar)] = job, path, bar
            for future in as_completed(running):
                job, path, bar = running[future]
                weights = {f"{index:03d}": array for index, array in enumerate(future.result())}
                with whole_file(path) as draft:
                    draft.write_bytes(pack_arrays(**weights))
                self.progress.update(bar, completed=job.epochs)
        return [_read_weights(path) for path in paths]

    @contextmanager
    def _threads(self) -> Iterator[Submit]:
        stopping = threading.Event()

        def epoch_done(bar: TaskID) -> None:
            if stopping.is_set():
                raise CancelledError
            self.progress.start_task(bar)
            self.progress.advance(bar)

        threads = ThreadPoolExecutor(usable_cores())
        with threadpool_limits(1):
            try:
                yield lambda job, bar: threads.submit(job, partial(epoch_done, bar))
            finally:
                stopping.set()
                threads.shutdown(cancel_futures=True)

    @contextmanager
    def _cluster(self) -> Iterator[Submit]:
        import dask.config
        from distributed import Client, KilledWorker

        try:
            client = Client(self.scheduler, set_as_default=False, timeout=10)
        except (OSError, ValueError) as error:
            raise RadiofixError(
                f"cannot reach a Dask scheduler at {self.scheduler}: {error}"
            ) from error
        # Each job carries its samples, so that the scheduler can run it again if a worker is lost.
        with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            if not client.nthreads():
                self.progress.console.print(
                    "The Dask scheduler has no workers yet; waiting for one"
                )
            executor = client.get_executor(pure=False)
            try:
                yield lambda job, _: executor.submit(_train_remotely, job)
            except (KilledWorker, CancelledError) as error:
                raise RadiofixError(
                    "the Dask cluster lost its scheduler, or each worker that tried one net (is "
                    "memory short?); run the command again to resume from the finished nets"
                ) from error


def _train_remotely(job: Job) -> Weights:
    """With one BLAS thread, as at home, so that sums round alike. Its bar moves only at the end."""
    threadpool_limits(1)
    return job(lambda: None)


class _ValuePickler(pickle.Pickler):
    """Gives equal values the same bytes in every process. A pydantic model holds a set of names."""

    def reducer_override(self, value: object) -> Any:
        return (str, (value.model_dump_json(),)) if isinstance(value, BaseModel) else NotImplemented


def _fingerprint(job: Job) -> str:
    digest = hashlib.sha256(version("radiofix").encode())
    _ValuePickler(SimpleNamespace(write=digest.update), pickle.HIGHEST_PROTOCOL).dump(job)
    return digest.hexdigest()[:24]


def _read_weights(path: Path) -> Weights:
    with np.load(path) as archive:
        return [archive[name] for name in sorted(archive)]
