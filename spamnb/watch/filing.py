"""Judging what has arrived, and planning where it goes."""

import os
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from spamnb.classify import Judge
from spamnb.errors import NoInputError
from spamnb.features.origin import origin_of
from spamnb.learn.intake import identify, unwrapped
from spamnb.models.base import Case, Origin
from spamnb.models.classifier import Verdict
from spamnb.rules.lists import BLOCK
from spamnb.rules.rulebook import Rulebook
from spamnb.scorers import open_model
from spamnb.sources import Item, Skipped
from spamnb.sources.classes import key_of
from spamnb.store.accounts import AccountNotes
from spamnb.store.copies import Copy, class_in
from spamnb.store.digests import Digests
from spamnb.store.ledger import Ledger
from spamnb.store.location import Location
from spamnb.store.messages import Message, Messages
from spamnb.store.moves import Move, MoveLog
from spamnb.watch.options import Output, WatchOptions
from spamnb.watch.reader import LARGE_BYTES, MailReader, Wanted

_LOGGED_CHARACTERS = 200


class Arrival(NamedTuple):
    verdict: Verdict
    sender: str = ""
    subject: str = ""
    identity: bytes | None = None
    # It came in a filter's report, so its identity is that of only a part of it.
    is_wrapped: bool = False
    origin: Origin | None = None


class Filer:
    def __init__(
        self,
        location: Location,
        rulebook: Rulebook | None,
        reader: MailReader,
        options: WatchOptions,
        output: Output,
    ) -> None:
        self._table, self._rulebook = location.table, rulebook
        self._reader, self._options, self._output = reader, options, output

    def judge_arrivals(self, notes: AccountNotes, backlog: bool) -> bool:
        """Whether there were any. The `backlog` is the mail that was never taken for new."""
        store = Messages(notes.database)
        found = (store.never_judged(notes.id) if backlog else []) + store.unjudged(notes.id)
        wanted = [
            (message, copies[0])
            for message in {each.id: each for each in found}.values()
            if (copies := self._in_inbox(message)) and "ham" not in message.place.keywords
        ]
        if wanted:
            with self._judge() as judge:
                arrivals = self._arrivals(judge, wanted)
                for message, arrival in self._output.progress(arrivals, "Judging", len(wanted)):
                    self._plan(store, judge, message, arrival)
        return bool(wanted)

    def verdicts(self, messages: list[Message]) -> list[str]:
        """Of those that can be read, or "blocked" for a blocked sender's. Nothing is noted."""
        wanted = [(it, copy) for it in messages for copy in self._reader.own_copies(it)[:1]]
        with self._judge() as judge:
            verdicts = [arrival.verdict for _, arrival in self._judged(judge, wanted)]
        return [
            "blocked" if (it.rule or "").startswith(BLOCK + " ") else it.label for it in verdicts
        ]

    def _judge(self) -> Judge:
        return Judge(open_model(self._table), self._rulebook)

    def _in_inbox(self, message: Message) -> list[Copy]:
        return [copy for copy in self._reader.own_copies(message) if copy.role == "inbox"]

    def _plan(self, store: Messages, judge: Judge, message: Message, arrival: Arrival) -> None:
        if not arrival.is_wrapped and Digests(store.database).claim(arrival.identity, message.mark):
            # With no mark, it cannot make an imitation pass for mail that has been seen before.
            store.set(message, is_new=False, mark=None)
            return
        is_asked, verdict = not message.is_new, arrival.verdict
        # What is known of an attachment says nothing of a new message around it.
        is_whole = is_asked or not arrival.is_wrapped
        known = Ledger(store.database).last_change(arrival.identity or b"") if is_whole else None
        if known and known.label != "ham":
            known = None
        if known and known.log_odds and not (verdict.rule or verdict.reason):
            # Having been learned as ham, it would speak for itself.
            table, case = judge.scorer.table, Case(b"", {}, arrival.origin)
            verdict = table.load().verdict_at(known.log_odds)
            verdict = verdict.by_sender(table.senders_for(case), case, table.calibration)
        target = None if known and known.is_vouched else self._destination(verdict, judge)
        if is_asked and target != "junk":
            return
        with store.transaction():
            store.set(message, is_new=False, verdict=verdict.label, judged=time.time())
            log, arrival = MoveLog(store.database), arrival._replace(verdict=verdict)
            if target:
                for _ in self._in_inbox(message):
                    log.save(_move(message, arrival, target, is_asked))
            elif verdict.label == "unsure" and _can_tell(judge):
                stay = _move(message, arrival, "inbox", is_asked)
                log.save(replace(stay, state="stayed", time=time.time()))
            else:
                return
            store.set(message, identity=message.identity or arrival.identity)

    def _destination(self, verdict: Verdict, judge: Judge) -> str | None:
        """The role of the folder in which new mail belongs; None if it stays in the inbox."""
        if verdict.label == "spam":
            return "junk"
        if verdict.label == "unsure" and self._options.unsure and _can_tell(judge):
            return "unsure"
        sorting = verdict.sorting
        if sorting and sorting.is_sure and (verdict.label == "ham" or not sorting.has_verdict):
            roles = filter(class_in, self._reader.roles.values())
            return next((r for r in roles if key_of(class_in(r)) == key_of(sorting.name)), None)
        return None

    def _arrivals(
        self, judge: Judge, wanted: list[tuple[Message, Copy]]
    ) -> Iterator[tuple[Message, Arrival]]:
        """No message is moved on less than all of it, which a rule may look at, too."""
        large = {m.id: (m, c) for m, c in wanted if m.size > LARGE_BYTES and not judge.rulebook}
        whole = [(message, copy) for message, copy in wanted if message.id not in large]
        for message, arrival in self._judged(judge, large.values(), abridged=True):
            if self._destination(arrival.verdict, judge):
                whole.append(large[message.id])
            else:
                yield message, arrival
        yield from self._judged(judge, whole)

    def _judged(
        self, judge: Judge, wanted: Wanted, abridged: bool = False
    ) -> Iterator[tuple[Message, Arrival]]:
        def examine(item: Item) -> Arrival:
            parsed = judge.tokenize(judge.parse(item.read(), failure=item.failure))
            try:
                verdict = judge.conclude(parsed, explain=False).verdict
            except NoInputError:
                # An account with no mail to learn has no model yet.
                if os.path.exists(self._table):
                    raise
                verdict = Verdict("unsure", 0.0)
            arrival = Arrival(verdict, parsed.message.sender, parsed.message.subject)
            if item.failure:
                return arrival
            return arrival._replace(
                identity=identify(item),
                is_wrapped=unwrapped(item) != item.data,
                origin=origin_of(parsed.raw),
            )

        for message, result in self._reader.work_on([examine], wanted, abridged):
            if isinstance(result, Skipped):
                self._output.warn(f"cannot judge {result.name}, which stays: {result.reason}")
                result = Arrival(Verdict("unsure", 0.0))
            yield message, result


def _can_tell(judge: Judge) -> bool:
    return all(judge.scorer.learned.get(label) for label in ("ham", "spam"))


def _move(message: Message, arrival: Arrival, target: str, is_asked: bool) -> Move:
    assert message.account
    verdict, sender, subject, *_ = arrival
    probability, rule = verdict.probability, verdict.rule
    if class_in(target) and verdict.sorting:
        probability, rule = verdict.sorting.probabilities[verdict.sorting.name], None
    facts = sender[:_LOGGED_CHARACTERS], subject[:_LOGGED_CHARACTERS], probability, rule
    return Move(None, message.account, message.id, "inbox", target, *facts, is_asked)
