"""-s, -n, -S and -N: each call is one update."""

import os
from collections.abc import Iterator

from spamnb.bogofilter import answers
from spamnb.bogofilter.options import Call
from spamnb.guard import Result
from spamnb.learn.catch_up import fetch
from spamnb.learn.intake import identified
from spamnb.learn.runs import update
from spamnb.sources import Item, Skipped, Source, Sources, open_source
from spamnb.sources.mailboxes import files
from spamnb.store.ledger import open_ledger
from spamnb.store.lesson import Lesson
from spamnb.store.location import Location, locate, with_ledger
from spamnb.store.packing import unpack
from spamnb.store.privileges import become_user


def register(call: Call) -> int:
    location = with_ledger(become_user(locate(call.model)))
    label = "spam" if call.has("s") else "ham" if call.has("n") else None
    former = "spam" if call.has("S") else "ham" if call.has("N") else None
    fetch(location)
    # With no model, there is nothing to take back.
    if not label and not any(map(os.path.lexists, (location.table, location.ledger))):
        return 0
    wrong = _learned_as(location, former) if former else set()
    given = [
        _Registered(_Input() if path == "-" else open_source(path, label != "ham"), wrong, label)
        for path in call.paths()
    ]
    if not given:
        return 0
    sources = Sources(
        ham=given if label == "ham" else (),
        spam=given if label == "spam" else (),
        forget=() if label else given,
    )
    words = messages = 0

    def count(results: Iterator[Result]) -> Iterator[Result]:
        nonlocal words, messages
        for item, result in results:
            if isinstance(result, Lesson):
                messages += 1
                if result.content and (call.has("v") or call.has("l")):
                    words += len(next(unpack([result.content])).tokens.split())
            yield item, result

    faults = [skip for skip in update(location, sources, progress=count).skipped if skip.is_fault]
    for skip in faults:
        answers.complain(f"left out {skip.name}: {skip.reason}")
    if call.has("v"):
        answers.say(f"# {words} words, {messages} message{'s' * (messages != 1)}\n", 2)
    letters = "".join(filter(call.has, "SNsn"))
    answers.log(call, f"register-{letters}, {words} words, {messages} messages")
    return answers.ERROR if faults and not messages else 0


def _learned_as(location: Location, label: str) -> set[bytes]:
    """The identities of these messages, and of the forwards that they came in."""
    with open_ledger(location) as ledger, ledger.transaction(writes=False):
        changes = [change for change in ledger.known().values() if change.label == label]
    return {key for change in changes for key in (change.identity, change.wrapper) if key}


class _Input(Source):
    """Standard input, which may be one message or an mbox."""

    name, size, is_bulk = "-", 0, False

    def items(self) -> Iterator[Item | Skipped]:
        # A mailbox that is redirected is the same folder as when it is named.
        folder = os.path.realpath("/dev/stdin") if os.path.isfile("/dev/stdin") else "-"
        return files.read_file("-", folder, is_named=True)


class _Registered(Source):
    """A source, less what an unregistering does not apply to.

    `wrong` is what the model holds under the label that -S or -N names. Only that is forgotten, so
    that `-n` and then `-S` leave a ham. If it is given a new label, that is the owner's word.
    """

    may_be_empty = True

    def __init__(self, source: Source, wrong: set[bytes], label: str | None) -> None:
        self._source, self._wrong, self._label = source, wrong, label
        self._is_unchanged = bool(label) and not wrong
        self.name, self.folder = source.name, source.folder
        self.size, self.is_bulk = source.size, source.is_bulk

    def items(self) -> Iterator[Item | Skipped]:
        if self._is_unchanged:
            yield from self._source.items()
            return
        for item, identity in identified(self._source.fetch(self._source.items())):
            if isinstance(item, Item) and identity in self._wrong:
                # With no folder it counts as named, even if it was seen in this one before.
                named = Item(item.name, item.read(), path=item.path, is_vouched=True)
                yield named if self._label else item
            elif isinstance(item, Skipped) or self._label:
                yield item

    def fetch(self, wanted: Iterator[Item | Skipped]) -> Iterator[Item | Skipped]:
        return self._source.fetch(wanted) if self._is_unchanged else wanted
