"""Taking the changes since a table was written, with only the rows that they touch in memory."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from spamnb.features.tokens import VERSION
from spamnb.models.base import Case
from spamnb.models.classifier import Standing
from spamnb.models.counting.model import CountingModel
from spamnb.store import files
from spamnb.store.ledger import Change, Ledger, Run
from spamnb.store.location import Location
from spamnb.store.rendering import Printer, printer, splice
from spamnb.store.table import Provenance, Table

# By the number of the change.
Standings = dict[int, Standing]

# The tokens of one batch of steps. Their rows take some twenty times as much memory.
_BATCH_BYTES = 2**21


class _Step(NamedTuple):
    """What is taken back, and what is learned. Either may be missing."""

    before: tuple[Change, Case] | None
    after: tuple[Change, Case] | None

    @property
    def tokens(self) -> bytes:
        return b"\n".join(half[1].tokens for half in self if half)


def provenance(run: Run, refit: int) -> Provenance:
    learned = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(run.time))
    return Provenance(run.key, refit, learned, VERSION)


@contextmanager
def take_steps(
    location: Location, ledger: Ledger, table: Table, head: Run, standings: Standings
) -> Iterator[Iterator[bytes]]:
    """The text of the table at the head. The standings that the steps give are added."""
    made = provenance(head, table.provenance.refit)
    batches = _batches(ledger, ledger.run_with(table.provenance.run) or 0, head.id)
    with ExitStack() as drafts:
        pieces = _take(ledger, table, next(batches), standings, made)
        for batch in batches:
            draft = files.unnamed(location, pieces)
            drafts.close()
            table = drafts.enter_context(Table(location.table, draft))
            pieces = _take(ledger, table, batch, standings, made)
        yield pieces


def _batches(ledger: Ledger, after: int, upto: int) -> Iterator[list[_Step]]:
    """At least one, even if it is empty."""

    def with_case(change: Change | None) -> tuple[Change, Case] | None:
        return (change, next(ledger.cases([change]))) if change and change.label else None

    last: dict[bytes, Change] = {}
    batch: list[_Step] = []
    size = 0
    for change in ledger.changes(after, upto):
        if size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        before = last.get(change.identity) or ledger.last_change(change.identity, after)
        last[change.identity] = change
        batch.append(_Step(with_case(before), with_case(change)))
        size += len(batch[-1].tokens)
    yield batch


def _take(
    ledger: Ledger, table: Table, steps: list[_Step], standings: Standings, made: Provenance
) -> Iterator[bytes]:
    """A row is printed as of the last step that touched it, whatever the batches were."""
    classifier = table.resume(b"\n".join(step.tokens for step in steps))
    printers: dict[bytes, Printer] = {}
    for step in steps:
        if step.before:
            change, case = step.before
            standing = standings.get(change.id) or ledger.standing_of(change)
            classifier.unlearn(case, change.label or "", standing, change.class_name)
        if step.after:
            change, case = step.after
            is_vouched, is_attached = bool(change.is_vouched), bool(change.wrapper)
            standings[change.id] = classifier.learn(
                case, change.label or "", is_vouched, is_attached, change.class_name
            )
        if isinstance(classifier.model, CountingModel):
            tokens = filter(None, step.tokens.split(b"\n"))
            printers |= dict.fromkeys(tokens, printer(classifier.model))
    return splice(table, classifier, made, printers)
