"""A host's copy of the table of a shared ledger. A mark beside it says that it may be replaced."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

from spamnb.errors import DataError, NoInputError
from spamnb.store import files, queue
from spamnb.store.address import users_mark
from spamnb.store.ledger import Ledger, open_ledger
from spamnb.store.location import Location, real_path
from spamnb.store.table import Table

SUFFIX = ".copy"
_UNUSED_SECONDS = 30 * 86_400


class Lag(NamedTuple):
    """The runs that a table lacks, and the age of the first, or of the last undo or purge."""

    runs: int
    seconds: float


def is_marked(location: Location) -> bool:
    """As a copy of this very model."""
    with suppress(OSError), open(location.beside(SUFFIX), "rb") as file:
        return location.shared is not None and file.read() == _text(location)
    return False


def mark(location: Location) -> None:
    if location.shared and not is_marked(location):
        files.replace(location.beside(SUFFIX), [_text(location)])


def unmark(location: Location) -> None:
    with files.writing(location.table), suppress(FileNotFoundError):
        os.unlink(location.beside(SUFFIX))


def refuse_own_ledger(location: Location) -> None:
    """To begin one for a shared model would split this host off from the others."""
    path = None if location.shared else _sign_of_sharing(location)
    if path and not _has_learned(location):
        raise DataError(
            f"{location.table} is shared among hosts, so give --ledger; "
            f"if it no longer is, delete {path}"
        )


def _sign_of_sharing(location: Location) -> str | None:
    if os.path.exists(own_mark := location.beside(SUFFIX)):
        return own_mark
    return users_mark(location.table) or users_mark(real_path(location.table))


def _has_learned(location: Location) -> bool:
    try:
        with open_ledger(location) as ledger:
            return bool(ledger.newest())
    except DataError:
        # It is damaged, and a train must be able to replace it.
        return True


def _text(location: Location) -> bytes:
    return f"#{location.shared and location.shared.model}\n".encode()


def note_use(location: Location) -> None:
    with suppress(OSError):
        os.utime(location.beside(SUFFIX))


def is_kept(location: Location) -> bool:
    """Whether this host has a copy, or lessons that wait. A copy that is long unused is removed."""
    if queue.waiting(location):
        return True
    if not is_marked(location):
        return False
    if os.path.getmtime(location.beside(SUFFIX)) > time.time() - _UNUSED_SECONDS:
        return True
    with files.locked(location):
        with suppress(FileNotFoundError):
            os.unlink(real_path(location.table))
        unmark(location)
    return False


def lag(location: Location, ledger: Ledger) -> Lag | None:
    """None if the table is up to date, or the ledger is empty."""
    made = None
    with suppress(DataError, NoInputError), Table(location.table) as table:
        made = table.provenance
    with ledger.transaction(writes=False):
        head = ledger.head()
        wanted = head and (head.key, ledger.last_refit(head.id))
        if wanted == (made and (made.run, made.refit)) or not ledger.newest():
            return None
        number = (made and ledger.run_with(made.run)) or 0
        missing = ledger.after(number)
        times = [run.time for run in missing]
        # The key differs after an undo or purge, or once the database is restored from a backup.
        if made and number and (own := ledger.run(number)).key != made.run:
            times.append(own.changed)
    return Lag(len(missing), max(0, time.time() - min(times)) if times else 0)
