"""Leaving work to a process that nobody waits for: learning the queue, and a refit that is due."""

import os
import sys
from contextlib import suppress

from spamnb import limits
from spamnb.errors import DataError
from spamnb.store import queue
from spamnb.store.location import Location, real_path

# The shell ends at once, and its child runs the command again if that fails or is killed.
_PERSIST = '{ "$@" || "$@" || "$@"; } &'


def enqueue(location: Location, label: str) -> None:
    """Queue the message on standard input."""
    with open(0, "rb", closefd=False) as source:
        raw = source.read(limits.MESSAGE_BYTES + 1)
        while source.read(2**20):
            pass
    if not raw or raw.isspace():
        raise DataError("there is no message on standard input")
    learn_soon(location, label, raw)


def learn_soon(location: Location, label: str, raw: bytes, teacher: str | None = None) -> None:
    """Put a message in the queue, and see that somebody will learn it."""
    queue.put(location, label, teacher or login_name(), raw)
    send(location)


def send(location: Location) -> None:
    """Start `background`, unless it is on its way. Should that fail, the next update does its work.

    The caller's streams stay behind, since Dovecot and cron wait for them to close.
    """
    with queue.summons(location) as summons:
        if summons is None:
            return
        import subprocess

        program = [sys.executable, "-P", "-m", "spamnb.learn.background"]
        with suppress(OSError):
            subprocess.run(
                [
                    "/bin/sh",
                    "-c",
                    _PERSIST,
                    "sh",
                    *program,
                    real_path(location.table),
                    str(summons),
                ],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[summons],
                cwd="/",
                start_new_session=True,
            )


def login_name() -> str:
    """Who teaches. Dovecot gives the mail user's name, which may have no account of its own."""
    if name := os.environ.get("USER") or os.environ.get("LOGNAME"):
        return name.encode(errors="replace").decode()
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        return str(os.getuid())
