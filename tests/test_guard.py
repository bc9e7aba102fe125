import os
import signal
import threading
import time
from itertools import count, islice

import pytest

from spamnb import limits
from spamnb.errors import DataError, NoInputError
from spamnb.guard import Guard, guarded
from spamnb.sources import Item, Skipped


@pytest.fixture(params=[1, 2, 5])
def cores(request, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(request.param), raising=False)
    return request.param


def items(numbers, size=0):
    return (Item(str(number), b"", size=size) for number in numbers)


def results(*arguments):
    return [result for _, result in guarded(*arguments)]


@pytest.mark.parametrize("jobs", [0, 1, 200, 201, 3333])
def test_results_come_in_order_from_a_few_other_processes(jobs, cores):
    stages = [lambda item: int(item.name) * 2, lambda number: (number, os.getpid())]
    found = results(stages, items(range(jobs)))
    assert [number for number, _ in found] == list(range(0, 2 * jobs, 2))
    processes = {process for _, process in found}
    assert os.getpid() not in processes
    assert len(processes) == (min(cores, -(-jobs // 100)) if jobs > 200 else min(jobs, 1))


def test_one_worker_serves_call_after_call_and_ends_with_the_guard():
    with Guard([lambda _: os.getpid()]) as guard:
        [process] = {found for n in range(20) for _, found in guard.map(items([n]))}
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)


@pytest.mark.parametrize(("size", "most"), [(1, 5000), (2**23, 50)])
def test_it_reads_only_a_little_ahead(size, most, cores):
    numbers = count()
    found = islice(guarded([lambda item: item.name], items(numbers, size)), 3)
    assert [name for _, name in found] == ["0", "1", "2"]
    assert next(numbers) < most


@pytest.mark.parametrize("bad", ["0", "350", "999"])
def test_an_error_that_is_not_the_messages_ends_the_work(bad, cores):
    def stage(item):
        if item.name == bad:
            raise DataError("bad model")

    with pytest.raises(DataError, match="bad model"):
        results([stage], items(range(1000)))


FAULTS = {
    "internal error: IndexError": lambda: [][0],
    "scoring crashed": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "out of memory": lambda: bytearray(2 * limits.WORKING_BYTES),
    # It never returns to the interpreter, where a signal's handler could run.
    "scoring took more than 0.2 seconds": lambda: sum(range(10**15)),
    "scoring took more than 0.1 seconds": lambda: time.sleep(999),
}


@pytest.mark.parametrize("reason", FAULTS)
def test_a_failure_costs_only_its_message(reason, monkeypatch):
    for name in ("SCORING_SECONDS", "HEADER_SECONDS"):
        monkeypatch.setattr(limits, name, 0.1 if "0.1" in reason else 0.2)

    def stage(item):
        if item.name == "150" or (item.name == "7" and not item.failure):
            FAULTS[reason]()
        return item.failure

    expected = [""] * 400
    expected[7], expected[150] = reason, Skipped("150", reason, is_fault=True)
    assert results([stage], items(range(400))) == expected


def unreadable(item):
    raise NoInputError("it has gone")


def test_what_cannot_be_read_is_skipped():
    given = [Item("a", None, reader=unreadable), Skipped("b", "empty"), Item("c", b"text")]
    assert results([Item.read], given) == [Skipped("a", "it has gone", True), given[1], b"text"]


def test_a_program_with_threads_is_not_forked_but_still_guarded():
    def stage(item):
        return (os.getpid(), item.failure) if item.failure or item.name == "0" else [][0]

    found = []
    thread = threading.Thread(target=lambda: found.extend(results([stage], items(range(2)))))
    thread.start()
    thread.join()
    assert found == [(os.getpid(), ""), (os.getpid(), "internal error: IndexError")]
