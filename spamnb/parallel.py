"""Work on many messages with every core, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from spamnb.errors import SpamnbError

if TYPE_CHECKING:
    from concurrent.futures import Executor

Job = TypeVar("Job")
Stages = Sequence[Callable[[Any], Any]]

# A batch ends at either. Smaller ones cost more to hand over, and larger ones finish unevenly.
_BATCH_JOBS, _BATCH_BYTES = 100, 2**21
# The batches that a worker has in hand. This many are done before one would have started.
_IN_HAND = 2
# One process reads the input and gathers the results, and cannot keep more workers busy.
_MOST_WORKERS = 7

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
    batches = _batches(jobs, size)
    first = list(islice(batches, _IN_HAND + 1))
    workers = min(_cores() - 1, _MOST_WORKERS) if len(first) > _IN_HAND else 0
    # Nothing may hold on to these once they are done.
    batches, first = chain(iter(first), batches), []
    if not workers:
        for batch in batches:
            yield from _run(stages, batch)
        return

    from concurrent.futures import Future

    before_fork()
    waiting: deque[Future[list[Any]]] = deque()
    with _pool(workers, stages) as pool:
        for batch in batches:
            if sum(not future.done() for future in waiting) < workers * _IN_HAND:
                waiting.append(pool.submit(_run_in_worker, batch))
            else:
                waiting.append(Future())
                waiting[-1].set_result(_run(stages, batch))
            while waiting and (waiting[0].done() or len(waiting) > _IN_HAND * (2 * workers + 1)):
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()


def _batches(jobs: Iterable[Job], size: Callable[[Job], int]) -> Iterator[list[Job]]:
    batch, total = [], 0
    for job in jobs:
        batch.append(job)
        total += size(job)
        if len(batch) == _BATCH_JOBS or total >= _BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _pool(workers: int, stages: Stages) -> Iterator["Executor"]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("fork"), _start_worker, (stages,))
    try:
        yield pool
    except BrokenExecutor:
        raise SpamnbError("a worker process died, perhaps for want of memory; try again") from None
    finally:
        pool.shutdown(cancel_futures=True)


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
