"""Stopping when far more new mail looks like spam than is usual, since the fault may be ours."""

import math
import time

from spamnb.classify import Judge, open_table
from spamnb.store.moves import Move
from spamnb.watch.visit import Visit

_BURST_SECONDS = 3600
_FEWEST_SPAM = 20
_HISTORY = 5000
# Until the account has a history, the model's share of spam counts for this many verdicts.
_PRIOR_WEIGHT = 100
_DEVIATIONS = 3


def is_unusual(spam: int, total: int, usual: float) -> bool:
    """Whether the share is over half way from the usual one to all, and not by chance."""
    spread = math.sqrt(total * usual * (1 - usual))
    return (
        spam >= _FEWEST_SPAM
        and spam > total * (1 + usual) / 2
        and spam > total * usual + _DEVIATIONS * spread
    )


def allowed(visit: Visit) -> list[Move]:
    """The planned moves that may go ahead."""
    tracker, log = visit.tracker, visit.log
    planned = log.in_state(tracker.id, "planned")
    unasked = [move for move in planned if not move.is_asked]
    stopped = log.in_state(tracker.id, "stopped")
    if unasked and not stopped and _is_burst(visit, {move.message for move in unasked}):
        with tracker.transaction():
            tracker.set(calm_since=time.time())
            for move in (stopped := unasked):
                move.state = "stopped"
                log.save(move)
    if not stopped:
        return planned
    visit.troubles.append(
        f"stopped moving mail: most of a burst looks like spam, which is unlike this account. "
        f"{len({move.id for move in stopped + unasked}):,} messages wait in the inbox; look at "
        "them, and run watch once with '--burst move' or '--burst leave'"
    )
    return [move for move in planned if move.is_asked]


def _is_burst(visit: Visit, waiting: set[int]) -> bool:
    start = max(time.time() - _BURST_SECONDS, visit.tracker.calm_since)
    burst: list[bool] = []
    earlier: list[bool] = []
    for message, verdict, judged in visit.tracker.verdicts(_HISTORY):
        (burst if judged > start or message in waiting else earlier).append(verdict == "spam")
    with Judge(open_table(visit.location.table)) as judge:
        prior = judge.learned.get("spam", 0) / max(1, sum(judge.learned.values()))
    usual = (sum(earlier) + _PRIOR_WEIGHT * prior) / (len(earlier) + _PRIOR_WEIGHT)
    return is_unusual(sum(burst), len(burst), usual)


def settle(visit: Visit, answer: str) -> None:
    """Take the owner's answer to a stop: "move" or "leave"."""
    tracker, log = visit.tracker, visit.log
    if not (stopped := log.in_state(tracker.id, "stopped")):
        visit.voice.say("No burst is waiting.")
        return
    waiting = stopped + [move for move in log.in_state(tracker.id, "planned") if not move.is_asked]
    with tracker.transaction():
        tracker.set(calm_since=time.time())
        for move in waiting:
            move.state, move.is_asked = "planned", True
            log.save(move)
            if answer == "leave":
                log.cancel(move)
                # So that the next such burst is no more usual for it.
                message = tracker.message(move.message)
                message.verdict = "unsure"
                tracker.save(message)
