"""Threads for work that would hold up the event loop."""

import asyncio
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from radiofix.api.replies import overloaded

Result = TypeVar("Result")

BRIEF_S = 0.005  # The longest that one job may hold up the event loop
_MOST_ON_THE_LOOP = 4  # The loop takes one job a turn, so a longer backlog goes to the thread.


class Pool:
    """onnxruntime and NumPy release the GIL, so each thread can keep a core busy."""

    def __init__(self, threads: int, name: str, max_jobs: float = math.inf) -> None:
        self.threads = threads
        self._executor = ThreadPoolExecutor(threads, name)
        self._room = max_jobs
        self._places_on_loop = asyncio.Semaphore(_MOST_ON_THE_LOOP if threads == 1 else 0)
        self._one_per_turn = asyncio.Lock()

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
        if self._places_on_loop.locked():
            return await self.run(work, *arguments)
        async with self._places_on_loop, self._one_per_turn:
            await asyncio.sleep(0)
            return work(*arguments)

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)
