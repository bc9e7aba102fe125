"""The locks by which those who work on one account take turns, and show that they are running."""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from spamnb.errors import WriteError
from spamnb.places import cache_file
from spamnb.store import files
from spamnb.store.database import connect
from spamnb.store.location import Location


@contextmanager
def turn(location: Location, account: str) -> Iterator[None]:
    """Wait until no other process works on the account, with this model or any of the user's."""
    with ExitStack() as held:
        # A service may have no home to write to.
        with suppress(WriteError):
            held.enter_context(files.holding(lock_of_user(account)))
        held.enter_context(files.holding(location.beside(f".watch-{_file_name(account)}.lock")))
        if location.shared:
            database = held.enter_context(connect(location, create=True))
            held.enter_context(database.holding(f"account {_file_name(account)}"))
        yield


def lock_of_user(account: str) -> str:
    return cache_file(f"{_file_name(account)}.lock")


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
