import json
import logging

import numpy as np
import pytest

from radiofix.api.monitoring.instruments import Histogram
from radiofix.api.monitoring.ledger import Ledger, Page
from radiofix.api.monitoring.logs import JsonFormatter, RequestLog
from tests.api.servers import csi_json


def test_fixes_are_counted_by_status_and_reason_and_silence_has_no_region(server, survey):
    def read():
        labels = {"model": "room-paper"}
        return np.array(
            [
                server.metric("fixes_total", status="no_signal", **labels),
                server.metric("fixes_total", status="unreliable", **labels),
                server.metric("fix_reasons_total", reason="region_too_large", **labels),
                server.metric("region_semi_major_meters_count", **labels),
                server.metric("model_variance_square_meters_sum", **labels),
            ]
        )

    csi, before = survey.csi[:5].copy(), read()
    csi[0] = 0
    reply = server.client.post("/localise", json={"csi": csi_json(csi), "max_error_m": 1e-9})
    model_m2 = sum(sum(fix["variance_m2"]["model"]) for fix in reply.json()["fixes"][1:])
    assert read() - before == pytest.approx([1, 4, 4, 4, model_m2], rel=1e-4)


def test_unknown_paths_and_models_add_no_series(server):
    def wander(first):
        for number in range(first, first + 50):
            server.client.get(f"/{number}")
            server.client.get(f"/docs/static/{number}")
            server.client.get(f"/v2/models/{number}/ready")
            server.client.post(f"/v2/models/{number}/infer", json={})
        return len(server.samples())

    server.samples()
    assert wander(0) == wander(50)


def test_a_histogram_counts_alike_one_by_one_and_all_at_once_and_bounds_are_inclusive():
    ledger, values = Ledger(), np.tile([0.5, 1, 1.5, 2, 9], 10)
    histogram = Histogram(ledger, "h", "", ["way"], [1, 2])
    histogram.observe_all(values, "all")
    for value in values:
        histogram.observe(value, "each")
    totals = ledger.totals()
    assert totals["h", "all"].tolist() == totals["h", "each"].tolist() == [20, 20, 10, 140]


def test_a_worker_that_takes_over_a_page_counts_on_from_where_it_was():
    pages = [Page(), Page()]
    Ledger(pages, 0).cells(("a",))[0] += 1
    Ledger(pages, 1).cells(("a",))[0] += 2
    successor = Ledger(pages, 0)
    successor.cells(("b",))[0] += 8
    successor.cells(("a",))[0] += 4
    assert successor.totals() == {("a",): [7], ("b",): [8]}


def test_the_request_log_is_capped_for_each_status_and_counts_what_it_skips(caplog):
    caplog.set_level(logging.INFO)
    log = RequestLog(lines_per_s=2)
    for start_s, status in [(5.0, 200)] * 10 + [(5.5, 422), (6.0, 200)]:
        log.request(b"id", "/localise", status, start_s, 0.001)
    lines = [(record.status, record.unlogged) for record in caplog.records]
    assert lines == [(200, 0), (200, 0), (422, 0), (200, 8)]


def test_a_failure_is_logged_by_its_place_and_not_by_its_text(caplog):
    with pytest.raises(ValueError, match="at 12") as raised:
        float("at 12.34 m")
    RequestLog(0).failure(b"id", raised.value)
    line = JsonFormatter().format(caplog.records[0])
    assert json.loads(line)["error"] == "ValueError"
    assert "test_monitoring.py" in line
    assert "at 12.34" not in line
