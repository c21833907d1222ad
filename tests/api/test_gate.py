"""The app in this process, where what it keeps alive can be seen."""

import asyncio
import gc
import json
import weakref

import httpx
import numpy as np
import pytest

from radiofix import Localiser
from radiofix.api.app import create_app
from radiofix.api.request import Request
from radiofix.settings import Settings
from tests.api.servers import csi_json, wait_for


@pytest.fixture
def app(paper_bundle):
    gate = create_app(Settings(models=paper_bundle, api_key=None))
    yield gate
    gate.app.state.service.close()


def post(app, *batches):
    async def call(csi):
        body = json.dumps({"csi": csi_json(csi)}).encode()
        request = Request("POST", "/localise", b"", {}, True, [body], len(body), whole=True)
        reply = await app.reply(request, more=None)
        return httpx.Response(reply.status, headers=reply.headers, content=reply.body)

    return [asyncio.run(call(csi)) for csi in batches]


def test_refused_requests_do_not_keep_a_retired_model_alive(app, survey, paper_bundle):
    registry = app.app.state.service.registry
    registry.publish({"room-paper": Localiser.load(paper_bundle)}, frozenset())
    retired = weakref.ref(registry.localiser(None))
    too_strong = np.full(32, 1e30 + 0j)
    gc.disable()
    try:
        replies = post(app, too_strong, survey.csi, too_strong, survey.csi[0])
        assert [reply.status_code for reply in replies] == [422, 200, 422, 200]
        registry.publish({}, frozenset())
        # A pool thread lets go of its last job only when it is next scheduled.
        wait_for(lambda: retired() is None)
    finally:
        gc.enable()


def test_our_own_fault_is_a_500_that_the_log_explains(app, survey, caplog):
    app.app.state.service.registry.localiser(None).locate = lambda *_: 1 / 0
    (reply,) = post(app, survey.csi[0])
    assert (reply.status_code, reply.json()["status"]) == (500, 500)
    (record,) = (record for record in caplog.records if record.exc_info)
    assert (record.exc_info[0], record.request_id) == (
        ZeroDivisionError,
        reply.headers["x-request-id"],
    )
