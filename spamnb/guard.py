"""Work on many messages, so that one which raises, hangs or crashes does not stop the others.

A few worker processes take batches, with a deadline and a cap on memory. If a batch fails, its
messages are tried one by one. The one that fails is tried again with only its header read, and if
that fails too, it is skipped.
"""

import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from spamnb import limits
from spamnb.errors import SpamnbError, reason_for
from spamnb.sources.source import Item, Skipped, size_of
from spamnb.worker import Worker, attempt, reset_signals

# The first stage takes an `Item`, and each other the result of the one before. A stage returns
# `Skipped` to drop its message, or raises `SpamnbError` to end the whole job.
Stages = Sequence[Callable[[Any], Any]]
# A message, and either what the last stage gave for it or why it was skipped.
Result = tuple[Any, Any]
Key = TypeVar("Key")
_Batch = list[Item | Skipped]

# A batch ends at either. Smaller ones cost more to hand over, and larger ones finish unevenly.
_BATCH_MESSAGES, _BATCH_BYTES = 100, 2**21
# With fewer batches, one worker is done before another would have started.
_MANY_BATCHES = 3
# One process reads the input and gathers the results, and cannot keep more workers busy.
_MOST_WORKERS = 8
# The deadline is in processor time, so that a busy machine gives the same results. Work that waits
# instead of computing is ended after this many times as long.
_WAITING_FACTOR = 6


class Guard(AbstractContextManager["Guard"]):
    """Its workers last until it is closed. They inherit whatever `prepare` loads for a long job."""

    def __init__(
        self, stages: Stages, prepare: Callable[[], object] = lambda: None, forks: bool = True
    ) -> None:
        """Where it does not fork, it guards only against exceptions."""
        self._prepare = prepare
        # A child would inherit locks that other threads hold, and that nobody would release.
        forks = forks and threading.active_count() == 1
        count = min(_cores(), _MOST_WORKERS) if forks else 1
        self._workers = [_BatchWorker(stages, forks) for _ in range(count)]

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.close()

    def map(self, items: Iterable[Item | Skipped]) -> Iterator[Result]:
        """In order, and with only a few batches in memory."""
        batches = _batches(items)
        first = list(islice(batches, _MANY_BATCHES))
        is_long = len(first) == _MANY_BATCHES
        if is_long:
            self._prepare()
        # Forget `first`, or its messages would stay in memory for the whole job.
        batches, first = chain(iter(first), batches), []
        idle = self._workers[:] if is_long else self._workers[:1]
        busy: deque[_BatchWorker] = deque()
        for batch in batches:
            done: list[Result] = []
            if idle:
                worker = idle.pop()
            else:
                worker = busy.popleft()
                done = worker.results()
            worker.begin(batch, limits.SCORING_SECONDS)
            busy.append(worker)
            yield from done
        while busy:
            yield from busy.popleft().results()


def guarded(
    stages: Stages, items: Iterable[Item | Skipped], prepare: Callable[[], object] = lambda: None
) -> Iterator[Result]:
    """For a caller that has all its messages at once."""
    with Guard(stages, prepare) as guard:
        yield from guard.map(items)


def guarded_with(stages: Stages, pairs: Iterable[tuple[Key, Item]]) -> Iterator[tuple[Key, Any]]:
    """The same where each message comes with something of the caller's, which is given back."""
    keys: deque[Key] = deque()

    def items() -> Iterator[Item]:
        for key, item in pairs:
            keys.append(key)
            yield item

    return ((keys.popleft(), result) for _, result in guarded(stages, items()))


class _BatchWorker(Worker):
    def __init__(self, stages: Stages, forks: bool) -> None:
        super().__init__(partial(_run_in_time, stages), pickle)
        self._stages, self._forks = stages, forks

    def begin(self, batch: _Batch, seconds: int) -> None:
        self._batch, self._seconds = batch, seconds
        # Where no process can be started, this one does the work.
        with suppress(OSError):
            if self._forks:
                self.ask(batch, seconds)

    def results(self) -> list[Result]:
        """Of the batch that was begun."""
        batch = self._batch
        if self.process:
            answer, failure = self.answer(self._seconds, has_own_timer=True)
        else:
            answer, failure = attempt(_run, self._stages, _loaded(batch))
        if isinstance(answer, SpamnbError):
            raise answer
        if isinstance(answer, list):
            return list(zip(batch, answer, strict=True))
        if len(batch) > 1:
            return [(item, self._alone(item, limits.SCORING_SECONDS)) for item in batch]
        [item] = batch
        if isinstance(item, Item) and not item.failure:
            return [(item, self._alone(item._replace(failure=failure), limits.HEADER_SECONDS))]
        first_failure = item.failure if isinstance(item, Item) else failure
        return [(item, Skipped(item.name, first_failure, is_fault=True))]

    def _alone(self, item: Item | Skipped, seconds: int) -> object:
        self.begin([item], seconds)
        return self.results()[0][1]


def _run_in_time(stages: Stages, batch: _Batch, seconds: int) -> object:
    reset_signals()
    # A slow disk is not the message's fault, so the clock starts once it has been read.
    batch = _loaded(batch)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, _WAITING_FACTOR * seconds)
    try:
        return _run(stages, batch)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)


def _loaded(batch: _Batch) -> _Batch:
    def load(item: Item) -> Item | Skipped:
        try:
            return item._replace(data=item.read())
        except (SpamnbError, MemoryError) as error:
            return Skipped(item.name, reason_for(error), is_fault=True)

    return [load(it) if isinstance(it, Item) and it.data is None else it for it in batch]


def _run(stages: Stages, batch: list[Any]) -> list[Any] | SpamnbError:
    """The whole batch goes through one stage before the next.

    That keeps the stage's code and tables in the processor's cache, which saves a tenth.
    """
    try:
        for stage in stages:
            batch = [each if isinstance(each, Skipped) else stage(each) for each in batch]
    except SpamnbError as error:
        return error
    return batch


def _batches(items: Iterable[Item | Skipped]) -> Iterator[_Batch]:
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size_of(item)
        if len(batch) == _BATCH_MESSAGES or total >= _BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
