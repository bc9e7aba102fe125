"""The process that `spawn_learner` starts. Its arguments are the table and an open lock."""

import fcntl
import gc
import os
import sys
import time
from contextlib import nullcontext

# A bulk move comes one message at a time, and is over when none has come for so long.
_STILL_SECONDS = 2
# However long it lasts, its first message takes effect within a minute.
_MOST_SECONDS = 50


def main(table: str, lock: int) -> None:
    # Only now, since whoever started us waits until the fork.
    from spamnb.learn.catch_up import fetch_from, refit_while_due
    from spamnb.learn.queued import learn_queue
    from spamnb.store import files, queue
    from spamnb.store.address import users_mark
    from spamnb.store.ledger import open_ledger
    from spamnb.store.location import Location, with_ledger

    location, deadline = with_ledger(Location(table)), time.monotonic() + _MOST_SECONDS
    seen: list[str] = []
    while (now := queue.waiting(location)) != seen and time.monotonic() < deadline:
        seen = now
        time.sleep(_STILL_SECONDS)
    # Users who share a database take turns, so that they need only one connection.
    mark = location.shared and users_mark(table)
    with files.locked_folder_of(mark) if mark else nullcontext():
        # A message that is queued from now on starts another learner.
        fcntl.flock(lock, fcntl.LOCK_UN)
        learn_queue(location)
        with open_ledger(location) as ledger:
            fetch_from(location, ledger)
            refit_while_due(location, ledger)


# The first process ends at once and is waited for, so a long-lived caller is left no zombie.
if __name__ == "__main__" and not os.fork():
    gc.set_threshold(100_000)
    main(sys.argv[1], int(sys.argv[2]))
