"""What the service measures. Labels come from routes, bundles and fixed lists, never a request."""

import collections
from collections.abc import Iterable, Iterator
from typing import get_args

import numpy as np
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from radiofix.api.monitoring.instruments import Counter, Gauge, Histogram
from radiofix.api.monitoring.ledger import Ledger
from radiofix.api.registry import Registry
from radiofix.arrays import Bools, Floats
from radiofix.localisation.fixes import Fixes, Reason, Status, verdict
from radiofix.power.allocation import FallbackReason, Solver


def _one_two_five(first: int, last: int) -> list[float]:
    """1, 2, 5, 10, 20, ... from 10^first to 10^last."""
    steps = [f"{step}e{power}" for power in range(first, last) for step in (1, 2, 5)]
    return [float(step) for step in (*steps, f"1e{last}")]


_SECONDS, _METRES = _one_two_five(-4, 1), _one_two_five(-2, 3)
_SQUARE_METRES = [float(f"{step}e{power}") for power in range(-5, 6) for step in (1, 3)]
_NO_SIGNAL = Reason.NO_SIGNAL.value
_SAMPLES = [float(2**power) for power in range(13)]


class Metrics:
    def __init__(self, ledger: Ledger, registry: Registry) -> None:
        self._ledger, self._registry = ledger, registry
        self._instruments: list[Counter] = []
        counter, histogram, model = self._counter, self._histogram, ["model"]

        self._requests = counter("requests", "Requests answered.", ["route", "code"])
        self._latency = histogram(
            "request_duration_seconds",
            "From a request's headers to its reply.",
            ["route"],
            _SECONDS,
        )
        self.queued_requests = self._gauge("queue_requests", "Accepted and not yet answered.")
        self.queued_bytes = self._gauge("queue_bytes", "The size of the queued requests.")
        self._batch = histogram("batch_size", "Samples located together.", model, _SAMPLES)
        self._fixes = counter("fixes", "Fixes made.", ["model", "status"])
        self._reasons = counter("fix_reasons", "Why fixes were unreliable.", ["model", "reason"])
        self._region = histogram("region_semi_major_meters", "Regions' reach.", model, _METRES)
        self._data_variance = histogram(
            "data_variance_square_meters", "Data variance, x plus y.", model, _SQUARE_METRES
        )
        self._model_variance = histogram(
            "model_variance_square_meters", "Model variance, x plus y.", model, _SQUARE_METRES
        )
        self._error = histogram("feedback_error_meters", "Errors of known fixes.", model, _METRES)
        self._feedback = counter(
            "feedback_fixes",
            "Known fixes, by whether the region held the truth.",
            ["model", "status", "covered"],
        )
        self._promised = counter(
            "feedback_confidence", "The sum of known fixes' confidences.", ["model", "status"]
        )
        self._allocations = counter("power_allocations", "Allocations made.", ["method"])
        self._fallbacks = counter("power_fallbacks", "Why `auto` did without the net.", ["reason"])
        self._loads = counter("model_loads", "Bundles taken into service, by a worker.", model)
        self._failures = counter("model_load_failures", "Bundles refused, by a worker.", model)

        # A series that first appears at 1 shows Prometheus no increase, so they start at 0.
        for method in get_args(Solver):
            self._allocations.cells(method)
        for reason in get_args(FallbackReason):
            self._fallbacks.cells(reason)
        self._exporter = CollectorRegistry()
        self._exporter.register(self)

    def expect_requests(self, route: str) -> None:
        for code in (200, 500, 503):
            self._requests.cells(route, code)

    def count_request(self, route: str, code: int, elapsed_s: float) -> None:
        self._requests.cells(route, code)[0] += 1
        self._latency.observe(elapsed_s, route)

    def count_fixes(self, model: str, fixes: Fixes) -> None:
        self._batch.observe(len(fixes), model)
        every = fixes.flags.tolist()
        for flags in set(every):
            (status, reasons), count = verdict(flags), every.count(flags)
            self._fixes.add(model, status, amount=count)
            for reason in reasons:
                self._reasons.add(model, reason, amount=count)
        data_m2, model_m2 = fixes.data_variance_m2, fixes.model_variance_m2
        silence = _NO_SIGNAL in every
        for histogram, values in (
            (self._region, fixes.region.semi_major_m),
            (self._data_variance, data_m2[:, 0] + data_m2[:, 1]),
            (self._model_variance, model_m2[:, 0] + model_m2[:, 1]),
        ):
            histogram.observe_all(values[~np.isnan(values)] if silence else values, model)

    def count_feedback(self, model: str, fixes: Fixes, error_m: Floats, covered: Bools) -> None:
        self._error.observe_all(error_m[~np.isnan(error_m)], model)
        outcomes = collections.Counter(zip(fixes.status, covered.tolist(), strict=True))
        for (status, inside), count in outcomes.items():
            if status != "no_signal":
                self._feedback.add(model, status, str(inside).lower(), amount=count)
                self._promised.add(model, status, amount=count * fixes.region.confidence)

    def count_allocations(
        self, methods: Iterable[Solver], fallbacks: Iterable[FallbackReason | None]
    ) -> None:
        for counter, labels in ((self._allocations, methods), (self._fallbacks, fallbacks)):
            for label, count in collections.Counter(filter(None, labels)).items():
                counter.add(label, amount=count)

    def count_load(self, model: str, served: bool) -> None:
        self._loads.add(model, amount=served)
        self._failures.add(model, amount=not served)
        if model in self._registry.localisers:
            for status in get_args(Status):
                self._fixes.cells(model, status)
            for reason in verdict(~Reason.NO_SIGNAL)[1]:
                self._reasons.cells(model, reason)
            for status in ("ok", "unreliable"):
                self._promised.cells(model, status)
                self._feedback.cells(model, status, "true")
                self._feedback.cells(model, status, "false")

    def exposition(self) -> bytes:
        return generate_latest(self._exporter)

    def collect(self) -> Iterator[Metric]:
        series = collections.defaultdict(list)
        for (name, *labels), cells in sorted(self._ledger.totals().items()):
            series[name].append((tuple(labels), cells))
        for instrument in self._instruments:
            yield instrument.export(series[instrument.name])
        yield from self._model_gauges()

    def _model_gauges(self) -> Iterator[Metric]:
        """Read from the registry at each scrape, so that past versions leave no series behind."""
        served = GaugeMetricFamily(
            "radiofix_model_info", "The versions being served.", labels=["model", "kind", "version"]
        )
        refused = GaugeMetricFamily(
            "radiofix_model_refused",
            "1 while a model's folder holds a bad bundle.",
            labels=["model"],
        )
        for kind, model in self._registry:
            served.add_metric([model.name, kind, model.version], 1)
        for name in sorted({model.name for _, model in self._registry} | self._registry.refused):
            refused.add_metric([name], name in self._registry.refused)
        yield from (served, refused)

    def _counter(self, name: str, about: str, labels: list[str]) -> Counter:
        self._instruments.append(
            counter := Counter(self._ledger, f"radiofix_{name}", about, labels)
        )
        return counter

    def _gauge(self, name: str, about: str) -> "memoryview[float]":
        self._instruments.append(gauge := Gauge(self._ledger, f"radiofix_{name}", about))
        gauge.cells()[0] = 0  # What a dead worker held is held no longer.
        return gauge.cells()

    def _histogram(
        self, name: str, about: str, labels: list[str], bounds: list[float]
    ) -> Histogram:
        histogram = Histogram(self._ledger, f"radiofix_{name}", about, labels, bounds)
        self._instruments.append(histogram)
        return histogram
