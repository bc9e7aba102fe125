"""Whether each account is being filed: what a watcher notes down, and what `status` makes of it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from spamnb.errors import SpamnbError, UsageError, reason_for
from spamnb.store import watched
from spamnb.store.location import Location
from spamnb.store.moves import MoveLog
from spamnb.store.tracking import Tracker
from spamnb.watch.visit import Visit

# A watcher that was told to stop, as for a restart, should be back within this long.
_RESTART_SECONDS = 600
# One that is running makes a pass far more often than this.
_SILENT_SECONDS = 3600
_WEEK = 7 * 86_400
_MOST_TROUBLES = 10


@contextmanager
def noting_pass(visit: Visit) -> Iterator[None]:
    """A pass is good if it leaves no new mail that it could not judge or move."""
    tracker = visit.tracker
    try:
        yield
    except Exception as error:
        if not isinstance(error, UsageError):
            tracker.set(failure=reason_for(error))
        raise
    unread = [c for c in tracker.strangers() if c.role == "inbox" and c.found == "singly"]
    waiting = len(unread) + len(tracker.unjudged()) + visit.log.count_waiting(tracker.id)
    troubles = list(dict.fromkeys(" ".join(each.split()) for each in visit.troubles))
    with tracker.transaction():
        tracker.set(troubles="\n".join(troubles[-_MOST_TROUBLES:]))
        if waiting and troubles:
            tracker.set(failure=f"new mail is stuck in the inbox ({waiting:,})")
        else:
            tracker.set(failure="", passed=visit.began)


@contextmanager
def noting_service(location: Location, account: str) -> Iterator[None]:
    """From now on the account should be watched, unless its owner presses Ctrl-C."""

    def need_from(moment: float) -> None:
        with watched.connect(location) as database:
            Tracker(database, account).set(needed_from=moment)

    with watched.running(location, account):
        need_from(time.time())
        try:
            yield
        except (KeyboardInterrupt, SystemExit) as stop:
            with suppress(SpamnbError):
                need_from(time.time() + _RESTART_SECONDS if isinstance(stop, SystemExit) else 0)
            raise


def retire(location: Location, account: str) -> None:
    """Stop expecting that an account is watched. What is known of it stays."""
    with watched.connect(location, create=False) as database:
        if account not in MoveLog(database).accounts().values():
            raise UsageError(f"{account} has not been watched; 'spamnb status' lists the accounts")
    with watched.connect(location) as database:
        Tracker(database, account).set(needed_from=0, failure="", troubles="")


def accounts(location: Location) -> list[dict[str, Any]]:
    """The facts on each. One that was only ever tried, perhaps mistyped, is left out."""
    found = []
    with watched.connect(location, create=False) as database:
        log = MoveLog(database)
        for number, name in log.accounts().items():
            tracker, is_running = Tracker(database, name), watched.is_running(location, name)
            if tracker.started or is_running:
                facts = {
                    "account": name,
                    "running": is_running,
                    "last_good_pass": tracker.passed or None,
                    "moved": log.count_made(number, 0),
                    "moved_this_week": log.count_made(number, time.time() - _WEEK),
                    "stopped": _why_stopped(tracker, is_running),
                    "troubles": tracker.troubles.splitlines(),
                }
                found.append(facts)
    return found


def _why_stopped(tracker: Tracker, is_running: bool) -> str | None:
    now = time.time()
    if not is_running and 0 < tracker.needed_from <= now:
        cause = f" ({tracker.failure})" if tracker.failure else ""
        return f"its watcher is not running{cause}; start it, or run watch with --retire"
    is_silent = tracker.passed and max(tracker.passed, tracker.needed_from) < now - _SILENT_SECONDS
    if is_running and is_silent and not tracker.failure:
        return "its watcher has finished no pass for an hour; restart it"
    return tracker.failure or None
