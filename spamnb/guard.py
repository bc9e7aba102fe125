"""Work on messages in such a way that none can stop the rest.

A few worker processes do the work, in batches, with a deadline and a cap on memory. If a batch
raises, hangs or crashes, its messages are tried one by one. The one that fails is tried again with
only its header read, and if that fails too, it is skipped.
"""

import gc
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple, Self, TypeVar

from spamnb import limits
from spamnb.errors import SpamnbError, reason_for
from spamnb.sources.source import Item, Skipped, size_of

# The first is given an `Item`, and each other what the one before it gave. To give `Skipped` ends
# the work on that message. To raise `SpamnbError` ends all work, as the fault is not a message's.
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
_PATIENCE = 6


class Guard:
    """Its workers last until it is closed. They inherit whatever `prepare` loads for a long job."""

    def __init__(
        self, stages: Stages, prepare: Callable[[], object] = lambda: None, forks: bool = True
    ) -> None:
        """Where it does not fork, it guards only against exceptions."""
        self._prepare = prepare
        # A child would inherit locks that other threads hold, and that nobody would release.
        forks = forks and threading.active_count() == 1
        count = min(_cores(), _MOST_WORKERS) if forks else 1
        self._workers = [_Worker(stages, forks) for _ in range(count)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.stop()

    def map(self, items: Iterable[Item | Skipped]) -> Iterator[Result]:
        """In order, and with only a few batches in memory."""
        batches = _batches(items)
        first = list(islice(batches, _MANY_BATCHES))
        is_long = len(first) == _MANY_BATCHES
        if is_long:
            self._prepare()
        # Nothing may hold on to these once they are done.
        batches, first = chain(iter(first), batches), []
        idle = self._workers[:] if is_long else self._workers[:1]
        busy: deque[tuple[_Worker, _Batch]] = deque()
        for batch in batches:
            done: list[Result] = []
            if idle:
                worker = idle.pop()
            else:
                worker, earlier = busy.popleft()
                done = _collect(worker, earlier)
            worker.ask(batch, limits.SCORING_SECONDS)
            busy.append((worker, batch))
            yield from done
        while busy:
            yield from _collect(*busy.popleft())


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


def _collect(worker: "_Worker", batch: _Batch) -> list[Result]:
    """The results of a batch that the worker has been asked for."""
    answer = worker.answer()
    if not isinstance(answer, _Failure):
        return list(zip(batch, answer, strict=True))
    if len(batch) > 1:
        results = []
        for item in batch:
            worker.ask([item], limits.SCORING_SECONDS)
            results += _collect(worker, [item])
        return results
    [item] = batch
    if isinstance(item, Item):
        worker.ask([item._replace(failure=answer.reason)], limits.HEADER_SECONDS)
        if not isinstance(by_header := worker.answer(), _Failure):
            return [(item, by_header[0])]
    return [(item, Skipped(item.name, answer.reason, is_fault=True))]


class _Failure(NamedTuple):
    reason: str


class _Worker:
    """A child process, started when it is first needed and again after it has died."""

    def __init__(self, stages: Stages, forks: bool) -> None:
        self._stages, self._forks, self._process = stages, forks, 0

    def ask(self, batch: _Batch, seconds: int) -> None:
        self._batch, self._seconds = batch, seconds
        if self._forks and not self._process:
            # Where no process can be started, this one does the work.
            with suppress(OSError):
                self._start()
        if self._process:
            with suppress(BrokenPipeError):
                pickle.dump((batch, seconds), self._questions)
                self._questions.flush()

    def answer(self) -> list[Any] | _Failure:
        if not self._process:
            return _run(self._stages, _loaded(self._batch))
        try:
            answer: list[Any] | _Failure | SpamnbError = pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):
            is_late = self.stop() in (signal.SIGPROF, signal.SIGALRM)
            return _Failure(limits.too_slow(self._seconds) if is_late else limits.CRASHED)
        if isinstance(answer, SpamnbError):
            raise answer
        return answer

    def stop(self) -> int:
        """Gives the signal that ended it, if that is known."""
        if not (process := self._process):
            return 0
        self._process = 0
        with suppress(BrokenPipeError), self._answers, self._questions:
            pass
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(process, signal.SIGKILL)
            return os.WTERMSIG(os.waitpid(process, 0)[1])
        return 0

    def _start(self) -> None:
        (questions, asking), (answers, answering) = os.pipe(), os.pipe()
        self._questions, self._answers = open(asking, "wb"), open(answers, "rb")  # noqa: SIM115
        with open(questions, "rb") as source, open(answering, "wb") as sink:
            if process := os.fork():
                self._process = process
                return
            try:
                # With these closed, it ends when its parent does.
                os.close(asking)
                os.close(answers)
                _confine()
                while True:
                    pickle.dump(_run_in_time(self._stages, *pickle.load(source)), sink)
                    sink.flush()
            finally:
                os._exit(0)


def _confine() -> None:
    # Collecting the parent's objects would copy their pages, and close its files.
    gc.freeze()
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The default action of these ends the process even inside a native library.
    for number in (signal.SIGPROF, signal.SIGALRM, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    limits.cap_memory()


def _run_in_time(stages: Stages, batch: _Batch, seconds: int) -> object:
    # A slow disk is not the message's fault, so the clock starts once it has been read.
    batch = _loaded(batch)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, _PATIENCE * seconds)
    try:
        return _run(stages, batch)
    except SpamnbError as error:
        return error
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


def _run(stages: Stages, batch: list[Any]) -> list[Any] | _Failure:
    """The whole batch goes through one stage before the next.

    That keeps the stage's code and tables in the processor's cache, which saves a tenth.
    """
    try:
        for stage in stages:
            batch = [each if isinstance(each, Skipped) else stage(each) for each in batch]
    except SpamnbError:
        raise
    except Exception as error:
        if os.environ.get("SPAMNB_DEBUG"):
            import traceback

            traceback.print_exc()
        return _Failure(reason_for(error))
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
