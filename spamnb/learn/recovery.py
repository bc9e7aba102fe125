"""Going back: undo, repair, and keeping what a train would otherwise destroy."""

import os
from contextlib import suppress

from spamnb.errors import DataError, NoInputError, UsageError
from spamnb.learn.catch_up import catch_up, check_table
from spamnb.store import database as ledger_file
from spamnb.store import files, history
from spamnb.store.database import connect, transaction
from spamnb.store.ledger import Ledger, Run
from spamnb.store.location import Location, real_path
from spamnb.store.table import NewerFormatError, Table


def undo(location: Location, number: int | None = None) -> tuple[Run, dict[str, int]]:
    """Take back one run, leaving later ones. Gives the run, and the messages that remain."""
    _need_ledger(location)
    with files.locked(location), connect(location, create=True) as database:
        ledger = Ledger(database)
        _check_table_if_readable(location, ledger)
        with transaction(database):
            head = ledger.head()
            wanted = head.id if head and number is None else number
            run = next((run for run in ledger.undoable() if run.id == wanted), None)
            if not run:
                which = "nothing" if number is None else f"no run {number}"
                raise UsageError(f"there is {which} to undo; 'spamnb status' lists the runs")
            history.take_back(ledger, run.id)
        kept = location.beside(f".before-{run.stamp}")
        if run == head and os.path.exists(kept):
            with files.writing(location.table):
                os.replace(kept, real_path(location.table))
            ledger.table_was_rebuilt(ledger.value("SELECT max(id) FROM runs"))
            with suppress(DataError), Table(location.table) as table:
                return run, table.classifier.messages
            return run, {}
        return run, catch_up(location, ledger)


def repair(location: Location) -> dict[str, int]:
    """Write the table anew from the ledger."""
    _need_ledger(location)
    with files.locked(location), connect(location, create=True) as database:
        ledger = Ledger(database)
        _check_table_if_readable(location, ledger)
        if not ledger.head():
            raise DataError(f"the ledger {location.ledger} holds nothing to rebuild from")
        return catch_up(location, ledger, rebuild=True)


def set_aside(location: Location, stamp: str) -> tuple[dict[str, int], list[str]]:
    """Before a train, keep any file that the ledger could not bring back.

    Gives the messages of the model being replaced, and what to tell the user.
    """
    notices, messages = [], {}
    suffix = f".before-{stamp}"
    try:
        with connect(location) as database:
            if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise ledger_file.damaged(location.ledger)
    except DataError:
        with files.writing(location.ledger):
            os.rename(location.ledger, location.ledger + suffix)
        notices.append(
            f"the old ledger could not be used, and is kept as {location.ledger}{suffix}"
        )
    try:
        with Table(location.table) as table, connect(location) as database:
            messages = table.classifier.messages
            check_table(location, Ledger(database), table)
    except (DataError, NoInputError):
        if os.path.exists(location.table):
            kept = location.beside(suffix)
            with files.writing(kept), open(location.table, "rb") as old:
                files.replace(kept, old)
            notices.append(
                f"the ledger did not hold the old {location.table}; it is kept as {kept}"
            )
    return messages, notices


def _need_ledger(location: Location) -> None:
    if not ledger_file.exists(location):
        raise NoInputError(f"there is no ledger at {location.ledger}, so no history to work from")


def _check_table_if_readable(location: Location, ledger: Ledger) -> None:
    """A missing or damaged table has nothing to lose; a sound one from elsewhere has."""
    try:
        table = Table(location.table)
    except NewerFormatError:
        raise
    except (DataError, NoInputError):
        return
    with table:
        check_table(location, ledger, table)
