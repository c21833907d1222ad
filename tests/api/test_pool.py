import asyncio
import threading

import pytest

from radiofix.api.pool import Pool


@pytest.mark.parametrize(("threads", "on_the_loop"), [(1, True), (2, False)])
def test_brief_work_leaves_the_loop_only_when_there_is_another_core(threads, on_the_loop):
    pool = Pool(threads, "test")
    worker = asyncio.run(pool.run_brief(threading.current_thread))
    pool.close()
    assert (worker is threading.current_thread()) == on_the_loop


def test_the_loop_turns_between_brief_jobs_and_a_failed_one_holds_up_none():
    pool, order = Pool(1, "test"), []

    def job(number):
        order.append(number)
        asyncio.get_running_loop().call_soon(order.append, "turn")
        return 1 / number

    async def run_all():
        jobs = (pool.run_brief(job, number) for number in range(3))
        return await asyncio.gather(*jobs, return_exceptions=True)

    failed, *answers = asyncio.run(run_all())
    assert (type(failed), answers) == (ZeroDivisionError, [1, 0.5])
    assert order == [0, "turn", 1, "turn", 2, "turn"]


def test_a_backlog_of_brief_jobs_goes_to_the_thread():
    pool = Pool(1, "test")

    async def run_all():
        return await asyncio.gather(*(pool.run_brief(threading.current_thread) for _ in range(20)))

    workers = asyncio.run(run_all())
    pool.close()
    assert workers.count(threading.current_thread()) == 4
