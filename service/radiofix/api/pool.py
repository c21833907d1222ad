"""Threads for work that would hold up the event loop."""

import asyncio
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from radiofix.api.replies import overloaded

Result = TypeVar("Result")

BRIEF_S = 0.005
_MOST_ON_THE_LOOP = 4  # Overload makes the loop's turns long, and one job to a turn too few.


class Pool:
    """onnxruntime and NumPy release the GIL, so each thread can keep a core busy."""

    def __init__(self, threads: int, name: str, max_jobs: float = math.inf) -> None:
        self.threads = threads
        self._executor = ThreadPoolExecutor(threads, name)
        self._room = max_jobs
        self._places = asyncio.Semaphore(_MOST_ON_THE_LOOP if threads == 1 else 0)
        self._turn = asyncio.Lock()

    async def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        if self._room < 1:
            raise overloaded()
        self._room -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(
                self._executor, work, *arguments
            )
        finally:
            self._room += 1

    async def run_brief(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """For work of up to `BRIEF_S`. On one core a thread would only take turns with the event
        loop, at 5 to 15% more cost. So there it runs on the loop, which turns between jobs."""
        if self._places.locked():
            return await self.run(work, *arguments)
        async with self._places, self._turn:
            await asyncio.sleep(0)
            return work(*arguments)

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)
