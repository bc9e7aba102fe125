"""Whether each account is being filed: what a watcher notes down, and what `status` makes of it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from spamnb.errors import SpamnbError, UsageError, reason_for
from spamnb.store import account_locks, host_copy
from spamnb.store.accounts import AccountNotes, account_names
from spamnb.store.copies import Copies
from spamnb.store.database import connect
from spamnb.store.location import Location, command_for
from spamnb.store.messages import Messages
from spamnb.store.moves import MoveLog

# A watcher that was told to stop, as for a restart, should be back within this long.
_RESTART_SECONDS = 600
# One that is running makes a pass far more often than this.
_SILENT_SECONDS = 3600
_WEEK = 7 * 86_400
_MOST_TROUBLES = 10


@contextmanager
def noting_pass(notes: AccountNotes, troubles: list[str]) -> Iterator[None]:
    """A pass is good if it leaves no new mail that it could not judge or move."""
    began = time.time()
    try:
        yield
    except Exception as error:
        if not isinstance(error, UsageError):
            notes.set(failure=reason_for(error))
        raise
    unread = [
        copy
        for copy in Copies(notes.database).unrecognized()
        if (copy.folder.account, copy.role, copy.found) == (notes.id, "inbox", "singly")
        and not copy.is_deleted
    ]
    unjudged = [each for each in Messages(notes.database).unjudged(notes.id) if each.live]
    waiting = len(unread) + len(unjudged) + MoveLog(notes.database).count_waiting(notes.id)
    lines = list(dict.fromkeys(" ".join(each.split()) for each in troubles))[-_MOST_TROUBLES:]
    failure = f"new mail is stuck in the inbox ({waiting:,})" if waiting and troubles else ""
    notes.set(troubles="\n".join(lines), failure=failure, passed=notes.passed if failure else began)


@contextmanager
def noting_service(location: Location, account: str) -> Iterator[None]:
    """From now on the account should be watched, unless its owner presses Ctrl-C."""

    def need_from(moment: float) -> None:
        host_copy.refuse_own_ledger(location)
        with connect(location, create=True) as database:
            AccountNotes(database, account).set(needed_from=moment)

    with account_locks.running(location, account):
        need_from(time.time())
        try:
            yield
        except (KeyboardInterrupt, SystemExit) as stop:
            with suppress(SpamnbError):
                need_from(time.time() + _RESTART_SECONDS if isinstance(stop, SystemExit) else 0)
            raise


def retire(location: Location, account: str) -> None:
    """Stop expecting that an account is watched. What is known of it stays."""
    with connect(location) as database:
        if account not in account_names(database).values():
            status = command_for(location.table, "status")
            raise UsageError(f"{account} has not been watched; '{status}' lists the accounts")
    with connect(location, create=True) as database:
        AccountNotes(database, account).set(needed_from=0, failure="", troubles="")


def accounts(location: Location) -> list[dict[str, Any]]:
    """The facts on each. One that was only ever tried, perhaps mistyped, is left out."""
    found = []
    with connect(location) as database:
        log = MoveLog(database)
        for number, name in account_names(database).items():
            notes, is_running = (
                AccountNotes(database, name),
                account_locks.is_running(location, name),
            )
            if notes.started or is_running:
                facts = {
                    "account": name,
                    "running": is_running,
                    "last_good_pass": notes.passed or None,
                    "moved": log.count_made(number, 0),
                    "moved_this_week": log.count_made(number, time.time() - _WEEK),
                    "stopped": _why_stopped(notes, is_running),
                    "troubles": notes.troubles.splitlines(),
                }
                found.append(facts)
    return found


def _why_stopped(notes: AccountNotes, is_running: bool) -> str | None:
    now = time.time()
    if not is_running and 0 < notes.needed_from <= now:
        cause = f" ({notes.failure})" if notes.failure else ""
        return f"its watcher is not running{cause}; start it, or run watch with --retire"
    is_silent = notes.passed and max(notes.passed, notes.needed_from) < now - _SILENT_SECONDS
    if is_running and is_silent and not notes.failure:
        return "its watcher has finished no pass for an hour; restart it"
    return notes.failure or None
