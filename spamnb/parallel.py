"""Work on many messages with every core, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from spamnb.errors import SpamnbError

if TYPE_CHECKING:
    from concurrent.futures import Executor

Job = TypeVar("Job")
Stages = Sequence[Callable[[Any], Any]]

# How far the input is read ahead.
_AHEAD_JOBS = 450
_AHEAD_BYTES = 2**23
# This many are done before a worker would have started.
_FEW_JOBS = 200
# The jobs in each of the last batches.
_LAST_BATCH = 20
# The batches that a worker has in hand.
_IN_HAND = 3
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
    upcoming = _Upcoming(iter(jobs), size)
    workers = min(_cores() - 1, _MOST_WORKERS)
    if not workers or (not upcoming.is_full() and len(upcoming) <= _FEW_JOBS):
        while upcoming:
            yield from _run(stages, upcoming.batch())
        return

    from concurrent.futures import Future

    before_fork()
    waiting: deque[Future[list[Any]]] = deque()
    with _pool(workers, stages) as pool:
        while upcoming:
            batch = upcoming.batch()
            # Near the end the workers get less in hand, so that all finish together.
            in_hand = _IN_HAND if upcoming.is_full() else 2 if upcoming else 1
            if sum(not future.done() for future in waiting) < workers * in_hand:
                waiting.append(pool.submit(_run_in_worker, batch))
            else:
                waiting.append(Future())
                waiting[-1].set_result(_run(stages, batch))
            while waiting and (waiting[0].done() or len(waiting) > _IN_HAND * (2 * workers + 1)):
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()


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


class _Upcoming(Generic[Job]):
    """The jobs that have been read ahead."""

    def __init__(self, jobs: Iterator[Job], size: Callable[[Job], int]) -> None:
        self._unread = ((job, size(job)) for job in jobs)
        self._read: list[tuple[Job, int]] = []
        self._bytes = 0
        self._fill()

    def __len__(self) -> int:
        return len(self._read)

    def is_full(self) -> bool:
        return len(self._read) == _AHEAD_JOBS or self._bytes > _AHEAD_BYTES

    def batch(self) -> list[Job]:
        """A third of them, so that batches shrink near the end."""
        count = max(len(self._read) // 3, 1 if self.is_full() else _LAST_BATCH)
        taken, self._read = self._read[:count], self._read[count:]
        self._bytes -= sum(size for _, size in taken)
        self._fill()
        return [job for job, _ in taken]

    def _fill(self) -> None:
        while not self.is_full() and (sized := next(self._unread, None)):
            self._read.append(sized)
            self._bytes += sized[1]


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
