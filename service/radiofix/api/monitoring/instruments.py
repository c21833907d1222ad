"""Counters, gauges and histograms on a ledger, in the form that prometheus-client exports."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.utils import floatToGoString

from radiofix.api.monitoring.ledger import Key, Ledger
from radiofix.arrays import Floats


class Counter:
    _family: type[CounterMetricFamily | GaugeMetricFamily] = CounterMetricFamily

    def __init__(self, ledger: Ledger, name: str, about: str, labels: Sequence[str] = ()) -> None:
        self.name, self._about, self._labels = name, about, labels
        self._ledger, self._size = ledger, 1
        self.cells = cache(self._open)

    def add(self, *labels: str | int, amount: float = 1) -> None:
        self.cells(*labels)[0] += amount

    def export(self, series: Iterable[tuple[Key, Floats]]) -> Metric:
        family = self._family(self.name, self._about, labels=self._labels)
        for labels, cells in series:
            family.add_metric(labels, float(cells[0]))
        return family

    def _open(self, *labels: str | int) -> "memoryview[float]":
        """A memoryview, because it changes one number several times faster than an array does."""
        cells = self._ledger.cells((self.name, *map(str, labels)), self._size)
        return cells.data.cast("B").cast("d")


class Gauge(Counter):
    """Summed over the workers."""

    _family = GaugeMetricFamily


class Histogram(Counter):
    """Its cells are a count for each bound, one for what lies beyond, and the sum."""

    def __init__(
        self, ledger: Ledger, name: str, about: str, labels: Sequence[str], bounds: Sequence[float]
    ) -> None:
        super().__init__(ledger, name, about, labels)
        self._bounds, self._size = bounds, len(bounds) + 2
        self._bounds_array = np.array(bounds)
        # One absurd value would otherwise leave the sum too large for any other to move it.
        self._cap = 100 * bounds[-1]

    def observe(self, value: float, *labels: str) -> None:
        cells = self.cells(*labels)
        cells[bisect_left(self._bounds, value)] += 1
        cells[-1] += value

    def observe_all(self, values: Floats, *labels: str) -> None:
        if len(values) <= 16:  # Too few to repay NumPy's calls.
            for value in values.tolist():
                self.observe(min(value, self._cap), *labels)
            return
        cells = np.asarray(self.cells(*labels))
        cells += np.bincount(self._bounds_array.searchsorted(values), minlength=self._size)
        cells[-1] += np.minimum(values, self._cap).sum()

    def export(self, series: Iterable[tuple[Key, Floats]]) -> Metric:
        family = HistogramMetricFamily(self.name, self._about, labels=self._labels)
        bounds = [*map(floatToGoString, self._bounds), "+Inf"]
        for labels, cells in series:
            buckets = list(zip(bounds, cells[:-1].cumsum().tolist(), strict=True))
            family.add_metric(labels, buckets, float(cells[-1]))
        return family
