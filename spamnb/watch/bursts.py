"""Holding back a burst of spam verdicts if the model, or a rule, has gone wrong.

A sender chooses what arrives, so no amount of spam shows that. Mail that the owner keeps does: if
the filter would now junk most of it, it cannot be trusted with new mail.
"""

import time

from spamnb.classify import Judge
from spamnb.scorers import open_model
from spamnb.store.moves import Move
from spamnb.watch.filing import judged
from spamnb.watch.visit import LARGE_BYTES, Visit

# The filter is tested after so many spam verdicts.
_BURST = 10
# On two samples of this size. One that is smaller than the least says nothing.
_SAMPLE, _LEAST_SAMPLE = 10, 5


def check(visit: Visit) -> bool:
    """Hold the planned moves, or let them be. Gives whether held mail is to be judged again."""
    tracker, log = visit.tracker, visit.log
    held, planned = log.in_state(tracker.id, "stopped"), _unasked(visit)
    if not (held or (planned and tracker.count_spam_since(tracker.calm_since) >= _BURST)):
        return False
    has_gone_wrong = _junks_kept_mail(visit)
    with tracker.transaction():
        if has_gone_wrong:
            for move in planned:
                move.state = "stopped"
                log.save(move)
            visit.troubles.append(
                "stopped moving mail: the model or a rule now calls most of the mail that you "
                f"keep spam. {len(held + planned):,} messages wait in the inbox. Filing resumes "
                "once that is mended, as by 'spamnb undo'; or run watch once with '--burst move' "
                "or '--burst leave'"
            )
            return False
        tracker.set(calm_since=time.time())
        for move in held:
            log.cancel(move)
            message = tracker.message(move.message)
            message.is_new = True
            tracker.save(message)
    return bool(held)


def _unasked(visit: Visit) -> list[Move]:
    return [move for move in visit.log.in_state(visit.tracker.id, "planned") if not move.is_asked]


def _junks_kept_mail(visit: Visit) -> bool:
    """Both samples must fail: old mail may be full of spam, and a sender may have planted new."""
    has_failed = False
    with Judge(open_model(visit.location.table), visit.rulebook) as judge:
        for is_old in (True, False):
            sample = visit.tracker.kept(is_old, LARGE_BYTES, _SAMPLE)
            if len(sample) >= _LEAST_SAMPLE:
                wanted = [(message, visit.live_copies(message.id)[0]) for message in sample]
                passed = sum(it.verdict.label != "spam" for _, it in judged(visit, judge, wanted))
                if 2 * passed >= len(sample):
                    return False
                has_failed = True
    return has_failed


def settle(visit: Visit, answer: str) -> None:
    """Take the owner's answer to a stop: "move" or "leave"."""
    tracker, log = visit.tracker, visit.log
    if not (held := log.in_state(tracker.id, "stopped")):
        visit.voice.say("No burst is waiting.")
        return
    with tracker.transaction():
        tracker.set(calm_since=time.time())
        for move in held + _unasked(visit):
            move.state, move.is_asked = "planned", True
            log.save(move)
            if answer == "leave":
                log.cancel(move)
