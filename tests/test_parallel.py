import os
import signal
from itertools import count, islice

import pytest

from spamnb.errors import DataError, SpamnbError
from spamnb.parallel import ordered_map


@pytest.fixture(params=[1, 2, 5])
def cores(request, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(request.param), raising=False)
    return request.param


@pytest.mark.parametrize("jobs", [0, 1, 200, 201, 3333])
def test_results_come_in_order(jobs, cores):
    stages = [lambda job: job * 2, lambda job: (job, os.getpid())]
    results = list(ordered_map(stages, range(jobs), lambda _: 1))
    assert [job for job, _ in results] == list(range(0, 2 * jobs, 2))
    assert any(process != os.getpid() for _, process in results) == (cores > 1 and jobs > 200)


@pytest.mark.parametrize(("size", "most"), [(1, 5000), (2**23, 50)])
def test_it_reads_only_a_little_ahead(size, most, cores):
    jobs = count()
    assert list(islice(ordered_map([str], jobs, lambda _: size), 3)) == ["0", "1", "2"]
    assert next(jobs) < most


@pytest.mark.parametrize("bad", [0, 350, 999])
def test_an_error_arrives_whichever_process_meets_it(bad, cores):
    def stage(job):
        if job == bad:
            raise DataError("bad job")

    with pytest.raises(DataError, match="bad job"):
        list(ordered_map([stage], range(1000), lambda _: 1))


def test_a_killed_worker_is_an_error(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(2), raising=False)
    parent = os.getpid()

    def stage(_):
        if os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)

    with pytest.raises(SpamnbError, match="worker process died"):
        list(ordered_map([stage], range(1000), lambda _: 1))
