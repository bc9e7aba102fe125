"""Holding back a burst of spam verdicts if the model, or a rule, has gone wrong.

A sender chooses what arrives, so no amount of spam shows that. Mail that the owner keeps does: if
the filter would now junk most of it, it cannot be trusted with new mail.
"""

import time

from spamnb.store.accounts import AccountNotes
from spamnb.store.location import command_for
from spamnb.store.messages import Messages
from spamnb.store.moves import Move, MoveLog
from spamnb.watch.filing import Filer
from spamnb.watch.reader import LARGE_BYTES

# The filter is tested after so many spam verdicts.
_BURST = 10
# On two samples of this size. One that is smaller than the least says nothing.
_SAMPLE, _LEAST_SAMPLE = 10, 5


def check(table: str, notes: AccountNotes, filer: Filer, troubles: list[str]) -> bool:
    """Hold the planned moves, or let them be. Gives whether held mail is to be judged again."""
    log, store = MoveLog(notes.database), Messages(notes.database)
    held, planned = log.in_state(notes.id, "stopped"), _unasked(notes)
    if not (held or (planned and store.count_spam_since(notes.id, notes.calm_since) >= _BURST)):
        return False
    has_gone_wrong = _junks_kept_mail(notes, filer)
    with notes.transaction():
        if has_gone_wrong:
            for move in planned:
                move.state = "stopped"
                log.save(move)
            troubles.append(
                "stopped moving mail: the model or a rule now calls most of the mail that you "
                f"keep spam. {len(held + planned):,} messages wait in the inbox. Filing resumes "
                f"once that is mended, as by '{command_for(table, 'undo')}'; or run watch once "
                "with '--burst move' or '--burst leave'"
            )
            return False
        notes.set(calm_since=time.time())
        for move in held:
            log.cancel(move)
            store.set(store.get(move.message), is_new=True)
    return bool(held)


def _unasked(notes: AccountNotes) -> list[Move]:
    planned = MoveLog(notes.database).in_state(notes.id, "planned")
    return [move for move in planned if not move.is_asked]


def _junks_kept_mail(notes: AccountNotes, filer: Filer) -> bool:
    """Both samples must fail: old mail may be full of spam, and a sender may have planted new."""
    has_failed = False
    for is_old in (True, False):
        sample = Messages(notes.database).kept(notes.id, is_old, LARGE_BYTES, _SAMPLE)
        if len(sample) >= _LEAST_SAMPLE:
            if 2 * sum(label != "spam" for label in filer.verdicts(sample)) >= len(sample):
                return False
            has_failed = True
    return has_failed


def settle(notes: AccountNotes, answer: str) -> bool:
    """Take the owner's answer to a stop: "move" or "leave". Gives whether there was a stop."""
    log = MoveLog(notes.database)
    if held := log.in_state(notes.id, "stopped"):
        with notes.transaction():
            notes.set(calm_since=time.time())
            for move in held + _unasked(notes):
                move.state, move.is_asked = "planned", True
                log.save(move)
                if answer == "leave":
                    log.cancel(move)
    return bool(held)
