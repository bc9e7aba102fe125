"""Work on many messages with every core, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from spamnb.errors import SpamnbError

Job = TypeVar("Job")
Stages = Sequence[Callable[[Any], Any]]

_BATCH_JOBS = 100
_BATCH_BYTES = 2**22
# One process reads the input and gathers the results, and cannot keep more workers busy.
_MOST_WORKERS = 7
# The batches that a worker has in hand. Fewer than this are done before it would have started.
_AHEAD = 3

_stages: Stages


def ordered_map(
    stages: Stages,
    jobs: Iterable[Job],
    size: Callable[[Job], int],
    before_fork: Callable[[], object] = lambda: None,
) -> Iterator[Any]:
    """Pass each job through the stages. Workers inherit them, and whatever `before_fork` loads.

    This process takes a batch itself whenever the workers have enough, which spares the copying.
    A whole batch goes through one stage before the next. That keeps the stage's code and tables in
    the processor's cache, and is about a tenth faster than taking each job to the end.
    """
    batches = _batches(iter(jobs), size)
    upcoming = deque(islice(batches, _AHEAD))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = min((cores or 1) - 1, _MOST_WORKERS)
    if not workers or len(upcoming) < _AHEAD:
        for batch in chain(upcoming, batches):
            yield from _run(stages, batch)
        return

    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    before_fork()
    pool = ProcessPoolExecutor(workers, get_context("fork"), _start_worker, (stages,))
    waiting: deque[Future[list[Any]]] = deque()
    try:
        while upcoming:
            batch = upcoming.popleft()
            upcoming.extend(islice(batches, 1))
            # Near the end the workers get less in hand, so that all finish together.
            if sum(not future.done() for future in waiting) < workers * max(len(upcoming), 1):
                waiting.append(pool.submit(_run_in_worker, batch))
            else:
                waiting.append(Future())
                waiting[-1].set_result(_run(stages, batch))
            while waiting and (waiting[0].done() or len(waiting) > 3 * _AHEAD * workers):
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    except BrokenExecutor:
        raise SpamnbError("a worker process died, perhaps for want of memory; try again") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(jobs: Iterator[Job], size: Callable[[Job], int]) -> Iterator[list[Job]]:
    batch: list[Job] = []
    total = 0
    for job in jobs:
        batch.append(job)
        total += size(job)
        if len(batch) == _BATCH_JOBS or total > _BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _start_worker(stages: Stages) -> None:
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    global _stages
    _stages = stages
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    # A worker whose parent was killed would otherwise wait for jobs for ever.
    Thread(target=follow_parent, daemon=True).start()


def _run_in_worker(batch: list[Any]) -> list[Any]:
    return _run(_stages, batch)


def _run(stages: Stages, batch: list[Any]) -> list[Any]:
    for stage in stages:
        batch = list(map(stage, batch))
    return batch
