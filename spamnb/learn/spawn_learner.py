"""Leaving work to a process that nobody waits for: learning the queue, and a refit that is due."""

import os
import sys
from contextlib import suppress

from spamnb import limits
from spamnb.errors import DataError
from spamnb.store import queue
from spamnb.store.location import Location, real_path


def enqueue(location: Location, label: str) -> None:
    """Queue the message on standard input, and start a process to learn it."""
    with open(0, "rb", closefd=False) as source:
        raw = source.read(limits.MESSAGE_BYTES + 1)
        while source.read(2**20):
            pass
    if not raw or raw.isspace():
        raise DataError("there is no message on standard input")
    queue.put(location, label, login_name(), raw)
    send(location)


def send(location: Location) -> None:
    """Start `background`, unless one is about to read the queue.

    If it cannot start or is killed, the next update or lesson does its work.
    """
    with queue.next_learner_lock(location) as lock, suppress(OSError):
        if lock is None:
            return
        from subprocess import DEVNULL, run

        # Dovecot and cron wait for our streams to close, so it must not inherit them.
        program = [sys.executable, "-P", "-m", "spamnb.learn.background"]
        ledger = location.shared.url if location.shared else ""
        run(
            [*program, real_path(location.table), str(lock)],
            stdin=DEVNULL,
            stdout=DEVNULL,
            stderr=DEVNULL,
            pass_fds=[lock],
            cwd="/",
            env=os.environ | {"SPAMNB_LEDGER": ledger},
            start_new_session=True,
        )


def login_name() -> str:
    """For the ledger. Dovecot sets $USER to the mail user, who may have no Unix account."""
    if name := os.environ.get("USER") or os.environ.get("LOGNAME"):
        return name.encode(errors="replace").decode()
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return str(os.getuid())
