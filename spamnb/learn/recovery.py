"""Going back: undo, repair, and keeping what a train would otherwise destroy."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from spamnb.errors import DataError, NoInputError, UsageError
from spamnb.learn.catch_up import catch_up, check_any_table, check_table
from spamnb.learn.queued import learn_queue
from spamnb.store import database, files, history, host_copy
from spamnb.store.ledger import Ledger, open_ledger
from spamnb.store.location import Location, command_for, real_path
from spamnb.store.runs import KEY_LENGTH, Run
from spamnb.store.table import Table


def undo(location: Location, number: int | None = None) -> tuple[Run, dict[str, int]]:
    """Take back one run, leaving later ones. Gives the run, and the messages that remain."""
    learn_queue(location)
    with _history(location) as ledger:
        with ledger.transaction():
            head = ledger.head()
            wanted = head.id if head and number is None else number
            run = next((run for run in ledger.undoable() if run.id == wanted), None)
            if not run:
                which = "nothing" if number is None else f"no run {number}"
                status = command_for(location.table, "status")
                raise UsageError(f"there is {which} to undo; '{status}' lists the runs")
            history.take_back(ledger, run.id)
        kept = location.beside(f".before-{run.key[:KEY_LENGTH]}")
        if run == head and os.path.exists(kept):
            host_copy.unmark(location)
            with files.writing(location.table):
                os.replace(kept, real_path(location.table))
            ledger.table_was_rebuilt(ledger.newest())
            with suppress(DataError), Table(location.table) as table:
                return run, table.messages
            return run, {}
        return run, catch_up(location, ledger)


def repair(location: Location) -> dict[str, int]:
    """Write the table anew from the ledger."""
    with _history(location) as ledger:
        if not ledger.head():
            raise DataError(f"the ledger {location.ledger_name} holds nothing to rebuild from")
        return catch_up(location, ledger, rebuild=True)


def set_aside(location: Location, key: str) -> tuple[dict[str, int], list[str]]:
    """Before a train, keep any file that the ledger could not bring back.

    Gives the messages of the model being replaced, and what to tell the user.
    """
    notices, messages = [], {}
    suffix = f".before-{key}"
    try:
        if not location.shared:
            database.check(location)
    except DataError:
        with files.writing(location.ledger):
            os.rename(location.ledger, location.ledger + suffix)
        notices.append(
            f"the old ledger could not be used, and is kept as {location.ledger}{suffix}"
        )
    try:
        with Table(location.table) as table, open_ledger(location) as ledger:
            messages = table.classes
            check_table(location, ledger, table)
    except (DataError, NoInputError):
        if os.path.exists(location.table):
            kept = location.beside(suffix)
            with files.writing(kept), open(location.table, "rb") as old:
                files.replace(kept, old)
            notices.append(
                f"the ledger did not hold the old {location.table}; it is kept as {kept}"
            )
    return messages, notices


@contextmanager
def _history(location: Location) -> Iterator[Ledger]:
    """The ledger, with the table locked."""
    if not database.exists(location):
        name = location.ledger_name
        raise NoInputError(f"there is no ledger at {name}, so no history to work from")
    with (
        files.locked_for_refit(location),
        files.locked(location),
        open_ledger(location, create=True) as ledger,
        ledger.database.holding("refit", "table"),
    ):
        check_any_table(location, ledger)
        yield ledger
