"""A child process that answers questions, for work that a message can make hang or crash.

The filter loads this before it has a child to protect it, so it imports next to nothing.
"""

import gc
import marshal
import os
from collections.abc import Callable
from contextlib import suppress
from io import BufferedWriter
from types import ModuleType

from spamnb import limits
from spamnb.errors import reason_for

_SIGKILL = 9
# What the work gave and "", or None and why it failed.
Answer = tuple[object, str]


class Worker:
    """The child is forked at the first question, and again after it has died.

    `codec` is marshal or pickle. A child that `is_silent` gives up our standard streams.
    """

    def __init__(
        self, work: Callable[..., object], codec: ModuleType = marshal, is_silent: bool = False
    ) -> None:
        self._work, self._codec, self._is_silent = work, codec, is_silent
        self.process = 0
        self._questions: BufferedWriter

    def ask(self, *question: object) -> None:
        """Raises OSError if no process can be started."""
        if not self.process:
            self._start(question)
            return
        with suppress(BrokenPipeError):
            self._codec.dump(question, self._questions)
            self._questions.flush()

    def _start(self, first: tuple[object, ...]) -> None:
        (questions, asking), (answers, answering) = os.pipe(), os.pipe()
        self._questions, self._answers = open(asking, "wb"), open(answers, "rb")  # noqa: SIM115
        with open(questions, "rb") as source, open(answering, "wb") as sink:

            def answer_all(question: tuple[object, ...] = first) -> None:
                # With our ends of the pipes closed, the child ends when we do.
                os.close(asking)
                os.close(answers)
                for stream in {0, 1, 2} - {questions, answering} if self._is_silent else ():
                    os.dup2(os.open(os.devnull, os.O_RDWR), stream)
                limits.cap_memory()
                while True:
                    self._codec.dump(attempt(self._work, *question), sink)
                    sink.flush()
                    question = self._codec.load(source)

            self.process = fork(answer_all)

    def answer(self, seconds: int, has_own_timer: bool = False) -> Answer:
        """Wait so long for it, or as long as it takes if the work sets a timer for itself."""
        import select

        if not (has_own_timer or select.select([self._answers], [], [], seconds)[0]):
            # It may be stuck on a disk, where even a kill takes time.
            self.close(waits=False)
            return None, limits.too_slow(seconds)
        with suppress(Exception):
            answer: Answer = self._codec.load(self._answers)
            return answer
        from signal import SIGALRM, SIGPROF

        is_late = self.close() in (SIGALRM, SIGPROF)
        return None, limits.too_slow(seconds) if is_late else limits.CRASHED

    def close(self, waits: bool = True) -> int:
        """Kill the child. Gives the signal that ended it, if that is known."""
        process, self.process = self.process, 0
        if process:
            with suppress(BrokenPipeError), self._answers, self._questions:
                pass
            with suppress(OSError):
                os.kill(process, _SIGKILL)
                return os.WTERMSIG(os.waitpid(process, 0 if waits else os.WNOHANG)[1])
        return 0


def attempt(work: Callable[..., object], *arguments: object) -> Answer:
    try:
        return work(*arguments), ""
    except Exception as error:
        if os.environ.get("SPAMNB_DEBUG"):
            import traceback

            traceback.print_exc()
        return None, reason_for(error)


def fork(job: Callable[[], object]) -> int:
    """Run a job in a child that ends with it, and give the child's process ID."""
    if process := os.fork():
        return process
    try:
        # Collecting the parent's objects would copy their pages, and close its files.
        gc.freeze()
        job()
    finally:
        os._exit(0)


def reset_signals() -> None:
    """In a child: Ctrl-C is left to the parent, and a timer kills even inside a native library."""
    import signal

    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in (signal.SIGPROF, signal.SIGALRM, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
