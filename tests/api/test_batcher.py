import asyncio
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from radiofix import Localiser
from radiofix.api.batcher import Batcher, Options
from radiofix.api.monitoring.ledger import Ledger
from radiofix.api.monitoring.metrics import Metrics
from radiofix.api.pool import Pool
from radiofix.api.registry import Registry
from radiofix.api.service import as_dicts
from radiofix.errors import InputError
from tests.api.servers import csi_json, numbers, same_fixes


@pytest.fixture(scope="module")
def localiser(paper_bundle):
    return Localiser.load(paper_bundle)


def submit_together(localiser, batches, threads=2, rounds=1):
    """Each batch's answer or error, and the number of calls that succeeded."""
    ledger, pool = Ledger(), Pool(threads, "test")
    batcher = Batcher(pool, Metrics(ledger, Registry(None, None)))

    async def submit():
        answers = [batcher.submit(localiser, csi, Options(), as_dicts) for csi in batches]
        return await asyncio.gather(*answers, return_exceptions=True)

    with asyncio.Runner() as runner:
        for _ in range(rounds):  # The first is the one that times the model.
            answers = runner.run(submit())
    pool.close()
    return answers, ledger.totals()["radiofix_batch_size", localiser.name][:-1].sum()


def test_requests_that_wait_together_share_one_call(localiser, survey):
    batches = np.split(survey.csi[:10], 10)
    answers, calls = submit_together(localiser, batches)
    assert calls == 1
    for csi, fixes in zip(batches, answers, strict=True):
        assert numbers(fixes) == same_fixes(localiser.locate(csi).to_dicts())


@pytest.mark.parametrize("threads", [1, 2])
def test_bulk_work_is_sliced_and_put_back_in_order(localiser, survey, threads):
    batches = [np.resize(survey.csi, (size, 4, 8, 1)) for size in (4001, 1, 299)]
    answers, _ = submit_together(localiser, batches, threads, rounds=2)
    for csi, fixes in zip(batches, answers, strict=True):
        assert numbers(fixes) == same_fixes(localiser.locate(csi).to_dicts())


def test_only_the_request_at_fault_fails(localiser, survey):
    batches = [survey.csi[:1], survey.csi[1:2] * np.nan, survey.csi[2:3]]
    (first, refused, last), _ = submit_together(localiser, batches)
    assert isinstance(refused, InputError)
    assert numbers(first + last) == same_fixes(localiser.locate(survey.csi[[0, 2]]).to_dicts())


@pytest.mark.parametrize("model", ["room", "room-paper"])
def test_concurrent_requests_of_mixed_sizes_and_options_equal_their_solo_answers(
    client, survey, model
):
    rng = np.random.default_rng(0)
    bodies = [
        {
            "model": model,
            "csi": csi_json(rng.choice(survey.csi, rng.choice([1, 1, 1, 3, 40, 200]))),
            "confidence": rng.choice([0.5, 0.95]).item(),
            "max_error_m": rng.choice([None, 1e-6]),
        }
        for _ in range(48)
    ]
    misfits = [{"model": model, "csi": csi_json(np.ones(size, complex))} for size in (31, 33)] * 8
    mixed = rng.permutation(bodies + misfits).tolist()
    with ThreadPoolExecutor(16) as callers:
        replies = list(callers.map(lambda body: client.post("/localise", json=body), mixed))
    for body, reply in zip(mixed, replies, strict=True):
        if body in misfits:
            assert reply.status_code == 422
            continue
        fixes, solo = reply.json()["fixes"], client.post("/localise", json=body).json()["fixes"]
        assert numbers(fixes) == same_fixes(solo)
        assert [fix["reasons"] for fix in fixes] == [fix["reasons"] for fix in solo]
