"""Watching several accounts at once. Each has a child process, so none can hold up another."""

import fcntl
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from spamnb.worker import fork

# It gives an exit status.
Job = Callable[[], int]

# After these, to start again would be in vain: a wrong option, login or file of settings.
FINAL_STATUSES = (os.EX_USAGE, os.EX_NOPERM, os.EX_CONFIG)
RESTART_SECONDS = 60
# A process that still runs so long after a stop is stopped again.
_TIDYING_SECONDS = 3
_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGIO)


def stop_on_signals() -> None:
    """Ctrl-C raises as usual, and the others exit. A second signal cannot spoil the tidying up."""

    def stop(number: int, _frame: object) -> None:
        for each in _STOPS:
            signal.signal(each, signal.SIG_IGN)
        # Python drops an exception in a finalizer, and one in the tidying up may take its place.
        signal.signal(signal.SIGALRM, lambda *_: stop(number, None))
        signal.alarm(_TIDYING_SECONDS)
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(0)

    for number in _STOPS:
        signal.signal(number, stop)


def run_all(jobs: Iterable[Job], restarts: bool) -> int:
    """Until all have ended. Gives the highest of their statuses."""
    # By process: its job, and our end of a pipe whose closing tells it that we have died.
    running: dict[int, tuple[Job, int]] = {}

    def start(job: Job, delay: int = 0) -> None:
        theirs, ours = os.pipe()
        pipes = [ours, *(pipe for _, pipe in running.values())]
        sys.stdout.flush()
        # A stop must wait until the child is on record, or the child would not be waited for.
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
        try:
            running[fork(lambda: os._exit(_as_child(job, delay, theirs, pipes)))] = job, ours
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
        os.close(theirs)

    worst, passed_on = 0, signal.SIGTERM
    stop_on_signals()
    try:
        for job in jobs:
            start(job)
        while running:
            process, ending = os.wait()
            if process not in running:
                continue
            job, pipe = running.pop(process)
            os.close(pipe)
            status = os.WEXITSTATUS(ending) if os.WIFEXITED(ending) else os.EX_SOFTWARE
            if restarts and status not in FINAL_STATUSES:
                start(job, RESTART_SECONDS)
            else:
                worst = max(worst, status)
    except KeyboardInterrupt:
        passed_on = signal.SIGINT
        raise
    finally:
        # The stop has got through, and must not come again while the children tidy up.
        signal.alarm(0)
        for process in running:
            with suppress(ProcessLookupError):
                os.kill(process, passed_on)
        for process in running:
            with suppress(ChildProcessError):
                os.waitpid(process, 0)
    return worst


def _as_child(job: Job, delay: int, lifeline: int, not_ours: list[int]) -> int:
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    for pipe in not_ours:
        os.close(pipe)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
    time.sleep(delay)
    return job()
