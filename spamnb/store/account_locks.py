"""The locks by which those who work on one account take turns, and show that they are running."""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from spamnb.errors import WriteError
from spamnb.store import files
from spamnb.store.location import Location


@contextmanager
def turn(location: Location, account: str) -> Iterator[None]:
    """Wait until no other process works on the account, with this model or any of the user's."""
    name = _file_name(account)
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    with ExitStack() as held:
        # A service may have no home to write to.
        with suppress(WriteError):
            held.enter_context(files.holding(os.path.join(cache, "spamnb", f"{name}.lock")))
        held.enter_context(files.holding(location.beside(f".watch-{name}.lock")))
        yield


@contextmanager
def running(location: Location, account: str) -> Iterator[None]:
    """Held by each watcher that runs as a service, for `is_running` to see."""
    with files.lock_file(_running_lock(location, account)) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield


def is_running(location: Location, account: str) -> bool:
    try:
        with open(_running_lock(location, account), "rb") as file:
            return not files.try_lock(file.fileno())
    except FileNotFoundError:
        return False


def _running_lock(location: Location, account: str) -> str:
    return location.beside(f".watch-{_file_name(account)}-running.lock")


def _file_name(account: str) -> str:
    return hashlib.sha256(os.fsencode(account)).hexdigest()[:16]
