"""Judging what has arrived, and planning where it goes."""

import os
import time
from collections.abc import Iterator
from dataclasses import replace

from spamnb.classify import Judge, locate_rules, open_rules, open_table
from spamnb.errors import NoInputError
from spamnb.learn.intake import identify
from spamnb.mail.mime import parse
from spamnb.models.classifier import Verdict
from spamnb.sources import Item
from spamnb.sources.classes import key_of
from spamnb.store.ledger import open_ledger
from spamnb.store.moves import Move
from spamnb.store.tracking import Copy, Tracked
from spamnb.watch.visit import LARGE_BYTES, Visit, class_in

_LOGGED_CHARACTERS = 200


def destination(verdict: Verdict, visit: Visit, judge: Judge) -> str | None:
    """The role of the folder in which new mail belongs; None if it stays in the inbox."""
    if verdict.label == "spam":
        return "junk"
    can_tell = all(judge.learned.get(label) for label in ("ham", "spam"))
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
    rulebook = open_rules(locate_rules(visit.choices.rules))
    with (
        Judge(open_table(visit.location.table), rulebook) as judge,
        open_ledger(visit.location) as ledger,
    ):
        verdicts = _verdicts(visit, judge, wanted)
        for message, item, verdict in visit.voice.progress(verdicts, "Judging", len(wanted)):
            is_asked, message.is_new = not message.is_new, False
            known = ledger.last_change(identify(item) or b"")
            if known and known.log_odds and not (verdict.rule or verdict.reason):
                # Having been learned as ham, it would speak for itself.
                verdict = judge.table.load().verdict_at(known.log_odds)
            is_spared = known and known.is_vouched and known.label == "ham"
            target = None if is_spared else destination(verdict, visit, judge)
            if is_asked and target != "junk":
                continue
            message.verdict, message.judged = verdict.label, time.time()
            moves = _moves(visit, message, item, verdict, target) if target else []
            with tracker.transaction():
                tracker.save(message)
                for move in moves:
                    visit.log.save(replace(move, is_asked=is_asked))
    return True


def _verdicts(
    visit: Visit, judge: Judge, wanted: list[tuple[Tracked, Copy]]
) -> Iterator[tuple[Tracked, Item, Verdict]]:
    """No message is moved on less than all of it, which a rule may look at, too."""
    large = {m.id: (m, copy) for m, copy in wanted if m.size > LARGE_BYTES and not judge.rulebook}
    whole = [(message, copy) for message, copy in wanted if message.id not in large]
    for message, item in visit.read(large.values(), abridged=True):
        verdict = _verdict(visit, judge, item)
        if destination(verdict, visit, judge):
            whole.append(large[message.id])
        else:
            yield message, item, verdict
    for message, item in visit.read(whole):
        yield message, item, _verdict(visit, judge, item)


def _verdict(visit: Visit, judge: Judge, item: Item) -> Verdict:
    try:
        return judge.judge(item.read()).verdict
    except NoInputError:
        # An account with no mail to learn has no model yet.
        if os.path.exists(visit.location.table):
            raise
        return Verdict("unsure", 0.0)


def _moves(visit: Visit, message: Tracked, item: Item, verdict: Verdict, target: str) -> list[Move]:
    """One for each copy in the inbox."""
    assert message.id
    message.identity = identify(item)
    parsed = parse(item.read())
    sender = parsed.headers.get("from", [""])[0].strip()
    probability, rule = verdict.probability, verdict.rule
    if class_in(target) and verdict.sorting:
        probability, rule = verdict.sorting.probabilities[verdict.sorting.name], None
    facts = sender[:_LOGGED_CHARACTERS], parsed.subject[:_LOGGED_CHARACTERS], probability
    return [
        Move(None, visit.tracker.id, message.id, "inbox", target, *facts, rule)
        for copy in visit.live_copies(message.id)
        if copy.role == "inbox"
    ]
