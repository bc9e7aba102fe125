"""Judging what has arrived, and planning where it goes."""

import os
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from spamnb.classify import Judge
from spamnb.errors import NoInputError
from spamnb.learn.intake import identify, unwrapped
from spamnb.models.classifier import Verdict
from spamnb.scorers import open_model
from spamnb.sources import Item, Skipped
from spamnb.sources.classes import key_of
from spamnb.store.ledger import open_ledger
from spamnb.store.moves import Move
from spamnb.store.tracking import Copy, Tracked
from spamnb.watch.visit import LARGE_BYTES, Visit, class_in

_LOGGED_CHARACTERS = 200


class Arrival(NamedTuple):
    verdict: Verdict
    sender: str = ""
    subject: str = ""
    identity: bytes | None = None
    # It came in a filter's report, so its identity is that of only a part of it.
    is_wrapped: bool = False


def destination(verdict: Verdict, visit: Visit, judge: Judge) -> str | None:
    """The role of the folder in which new mail belongs; None if it stays in the inbox."""
    if verdict.label == "spam":
        return "junk"
    can_tell = all(judge.scorer.learned.get(label) for label in ("ham", "spam"))
    if verdict.label == "unsure" and visit.choices.unsure and can_tell:
        return "unsure"
    sorting = verdict.sorting
    if sorting and sorting.is_sure and (verdict.label == "ham" or not sorting.has_verdict):
        roles = filter(class_in, visit.roles.values())
        return next((r for r in roles if key_of(class_in(r)) == key_of(sorting.name)), None)
    return None


def judge_arrivals(visit: Visit, backlog: bool) -> bool:
    """Whether there were any. The `backlog` is the inbox's mail that was never taken for new."""
    tracker = visit.tracker
    messages = {m.id: m for m in (tracker.never_judged() if backlog else []) + tracker.unjudged()}
    wanted = [
        (message, copies[0])
        for message in messages.values()
        if (copies := [copy for copy in visit.live_copies(message.id) if copy.role == "inbox"])
        and "ham" not in message.keywords
    ]
    if not wanted:
        return False
    with (
        Judge(open_model(visit.location.table), visit.rulebook) as judge,
        open_ledger(visit.location) as ledger,
    ):
        arrivals = _arrivals(visit, judge, wanted)
        for message, arrival in visit.voice.progress(arrivals, "Judging", len(wanted)):
            is_asked, message.is_new, verdict = not message.is_new, False, arrival.verdict
            # What is known of an attachment says nothing of a new message around it.
            is_whole = is_asked or not arrival.is_wrapped
            known = ledger.last_change(arrival.identity or b"") if is_whole else None
            if known and known.label != "ham":
                known = None
            if known and known.log_odds and not (verdict.rule or verdict.reason):
                # Having been learned as ham, it would speak for itself.
                verdict = judge.scorer.table.load().verdict_at(known.log_odds)
            is_spared = known and known.is_vouched
            target = None if is_spared else destination(verdict, visit, judge)
            if is_asked and target != "junk":
                continue
            message.verdict, message.judged = verdict.label, time.time()
            arrival = arrival._replace(verdict=verdict)
            moves = _moves(visit, message, arrival, target) if target else []
            with tracker.transaction():
                tracker.save(message)
                for move in moves:
                    visit.log.save(replace(move, is_asked=is_asked))
    return True


def _arrivals(
    visit: Visit, judge: Judge, wanted: list[tuple[Tracked, Copy]]
) -> Iterator[tuple[Tracked, Arrival]]:
    """No message is moved on less than all of it, which a rule may look at, too."""
    large = {m.id: (m, copy) for m, copy in wanted if m.size > LARGE_BYTES and not judge.rulebook}
    whole = [(message, copy) for message, copy in wanted if message.id not in large]
    for message, arrival in judged(visit, judge, [*large.values()], abridged=True):
        if destination(arrival.verdict, visit, judge):
            whole.append(large[message.id])
        else:
            yield message, arrival
    yield from judged(visit, judge, whole)


def judged(
    visit: Visit, judge: Judge, wanted: list[tuple[Tracked, Copy]], abridged: bool = False
) -> Iterator[tuple[Tracked, Arrival]]:
    def examine(item: Item) -> Arrival:
        parsed = judge.tokenize(judge.parse(item.read(), failure=item.failure))
        try:
            verdict = judge.conclude(parsed, explain=False).verdict
        except NoInputError:
            # An account with no mail to learn has no model yet.
            if os.path.exists(visit.location.table):
                raise
            verdict = Verdict("unsure", 0.0)
        arrival = Arrival(verdict, parsed.message.sender, parsed.message.subject)
        if item.failure:
            return arrival
        return arrival._replace(identity=identify(item), is_wrapped=unwrapped(item) != item.data)

    for message, result in visit.work_on([examine], wanted, abridged):
        if isinstance(result, Skipped):
            visit.voice.warn(f"cannot judge {result.name}, which stays: {result.reason}")
            result = Arrival(Verdict("unsure", 0.0))
        yield message, result


def _moves(visit: Visit, message: Tracked, arrival: Arrival, target: str) -> list[Move]:
    """One for each copy in the inbox."""
    assert message.id
    verdict, sender, subject, message.identity, _ = arrival
    probability, rule = verdict.probability, verdict.rule
    if class_in(target) and verdict.sorting:
        probability, rule = verdict.sorting.probabilities[verdict.sorting.name], None
    facts = sender[:_LOGGED_CHARACTERS], subject[:_LOGGED_CHARACTERS], probability
    return [
        Move(None, visit.tracker.id, message.id, "inbox", target, *facts, rule)
        for copy in visit.live_copies(message.id)
        if copy.role == "inbox"
    ]
