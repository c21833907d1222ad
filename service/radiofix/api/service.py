"""Everything that a route may use, in one object that each worker builds for itself."""

import asyncio
from collections.abc import Callable
from typing import Any

from radiofix.api.batcher import Batcher, Form, Options
from radiofix.api.monitoring.metrics import Metrics
from radiofix.api.pool import Pool
from radiofix.api.registry import Registry
from radiofix.arrays import Csi
from radiofix.cores import usable_cores
from radiofix.errors import InputError
from radiofix.localisation.fixes import Fixes
from radiofix.localisation.geo import fix_dicts
from radiofix.localisation.localiser import Localiser
from radiofix.localisation.samples import batch_size
from radiofix.settings import Settings

_MAX_DIAGNOSTICS_JOBS = 32


def as_fixes(localiser: Localiser, fixes: Fixes) -> Fixes:
    return fixes


def as_dicts(localiser: Localiser, fixes: Fixes) -> list[dict[str, Any]]:
    return fix_dicts(fixes, localiser.card.anchor)


class Service:
    def __init__(self, settings: Settings, registry: Registry, metrics: Metrics) -> None:
        self.settings, self.registry, self.metrics = settings, registry, metrics
        threads = max(1, usable_cores() // settings.workers)
        self.pool = Pool(threads, "bulk")
        # Monte Carlo work is long for the size of its request, so it queues apart from the rest.
        self.diagnostics = Pool(max(2, threads), "diagnostics", _MAX_DIAGNOSTICS_JOBS)
        self._batcher = Batcher(self.pool, metrics)

    def samples(self, localiser: Localiser, csi: Csi) -> Csi:
        """One sample or a batch as (batch, *csi_shape), if its shape and size are allowed."""
        shape = localiser.card.csi_shape
        samples = batch_size(csi.shape, shape)
        if samples > self.settings.max_batch:
            raise InputError(
                f"csi holds {samples} samples but a batch is at most {self.settings.max_batch}; "
                "split it into several requests"
            )
        return csi.reshape(samples, *shape)

    def locate(
        self,
        localiser: Localiser,
        csi: Csi,
        options: Options,
        form: Callable[[Localiser, Fixes], Form],
    ) -> "asyncio.Future[Form]":
        """Check, batch, locate and count. Await the fixes in the given form: `as_fixes`,
        `as_dicts` or another module-level function whose result can be sliced."""
        return self._batcher.submit(localiser, self.samples(localiser, csi), options, form)

    def close(self) -> None:
        self.pool.close()
        self.diagnostics.close()
