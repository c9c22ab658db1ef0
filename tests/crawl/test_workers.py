"""The pool of worker processes."""

import asyncio
import time
from contextlib import closing
from functools import partial

import pytest
from worker_tasks import Echo

from corpusmith.crawl.workers.pool import TaskFailed, WorkerLimits, Workers
from corpusmith.errors import CorpusError


def with_one_worker(test, build=None, **limits):
    async def run():
        with closing(Workers(1, WorkerLimits(**limits), "worker_tasks")) as workers:
            await workers.start(build or partial(dict, prefix="got "))
            await test(workers)
            assert await workers.run(Echo("the next")) == "got the next"

    asyncio.run(run())


@pytest.mark.parametrize("moment", [0, 0.01, 0.2])
def test_the_reply_to_a_cancelled_task_reaches_no_other(moment):
    async def test(workers):
        for _ in range(2):  # The second is cancelled while its new worker starts.
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(
                    workers.run(Echo("x" * 5_000_000, seconds=0.4)), moment + 1e-4
                )

    with_one_worker(test)


@pytest.mark.parametrize(
    ("task", "reason"),
    [
        (Echo("", seconds=99), "took over 2 s"),
        (Echo("", seconds=99, megabytes=200), "took over 50 MB"),
        (Echo("", exit_code=3), "exit code 3"),
        (Echo(None), "TypeError"),
    ],
)
def test_a_bad_task_fails_alone(task, reason):
    async def test(workers):
        with pytest.raises(TaskFailed, match=reason):
            await workers.run(task)

    with_one_worker(test, seconds=2, megabytes=50)


def test_time_in_which_the_crawl_is_suspended_does_not_count():
    async def test(workers):
        asyncio.get_running_loop().call_later(0.1, time.sleep, 2.5)
        assert await workers.run(Echo("it", seconds=2.8)) == "got it"

    with_one_worker(test, seconds=2)


def test_a_tool_that_cannot_be_built_is_reported():
    with pytest.raises(CorpusError, match="ValueError"):
        with_one_worker(None, partial(int, "no number"))
