"""The service by itself: start-up, memory, a second core, and its probes under overload."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from benchmarks.serving import servers, wire
from benchmarks.serving.load import CORES
from radiofix.api.examples import SHIPPED_DEFAULT, example_requests


def shipped(scratch, seconds):
    """With the shipped models, on one core."""
    ready_s = []
    call = wire.as_json("/localise", example_requests()[SHIPPED_DEFAULT], None)
    for last in (False, False, True):
        start_s = time.perf_counter()
        with servers.radiofix(None, scratch).server as server:
            server.wait_until(lambda server=server: server.client.get("/readyz"))
            ready_s.append(time.perf_counter() - start_s)
            if last:
                ready_mb = server.process.memory_info().rss / 1e6
                server.wrk(call, 32, seconds)
                busy_mb = server.process.memory_info().rss / 1e6
    yield "Ready with the shipped models, median of three starts", f"{median(ready_s):.2f} s"
    yield "Resident then, and after 32 connections", f"{ready_mb:.0f} and {busy_mb:.0f} MB"


def second_core(bundle, samples, scratch, seconds):
    """One caller, so any gain comes from spreading a single batch. wrk shares a core."""
    call, per_s = wire.v2_binary(bundle.name, samples(2048)), []
    for cores in (CORES[:1], CORES[:2]):
        with servers.radiofix(bundle, scratch, cores).server as server:
            server.wait_until(lambda server=server: server.send(call))
            per_s.append(server.wrk(call, 1, seconds).per_s)
    yield "2,048 samples a request, two cores against one", f"{per_s[1] / per_s[0]:.2f}x"


def overload(bundle, samples, scratch, seconds):
    """Ten times the connections that the queue holds, each sending as fast as it is answered."""
    for size, queue in [(1, 64), (256, 16), (256, 64)]:
        call, options = wire.localise(samples(size)), ["--max-queue", queue]
        with (
            servers.radiofix(bundle, scratch, options=options).server as server,
            ThreadPoolExecutor(1) as background,
        ):
            server.wait_until(lambda server=server, call=call: server.send(call))
            flood, waits_s = background.submit(server.wrk, call, 10 * queue, 2 * seconds), []
            while not flood.done():
                for probe in ("/healthz", "/metrics"):
                    reply = server.client.get(probe).raise_for_status()
                    waits_s.append(reply.elapsed.total_seconds())
                time.sleep(0.05)
            result = flood.result()
        yield (
            f"Slowest probe, {10 * queue} connections of {size}-sample JSON on a queue of {queue}",
            f"{max(waits_s) * 1e3:.0f} ms ({result.per_s:,.0f} answered and "
            f"{result.failed / seconds / 2:,.0f} refused a second)",
        )
