"""Taking the changes since a table was written, with only the rows that they touch in memory."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from spamnb.features.tokens import VERSION
from spamnb.models.base import Case
from spamnb.models.classifier import Standing
from spamnb.models.counting.model import CountingModel
from spamnb.models.senders import keys_of
from spamnb.store import files
from spamnb.store.changes import Change
from spamnb.store.ledger import Ledger
from spamnb.store.location import Location
from spamnb.store.rendering import Printer, printer, splice
from spamnb.store.runs import Run
from spamnb.store.table import Provenance, Table

# By the number of the change.
Standings = dict[int, Standing]

# The tokens of one batch of steps. Their rows take some twenty times as much memory.
_BATCH_BYTES = 2**21
# About what the keys of its sender add to each.
_KEYS_BYTES = 500


class _Step(NamedTuple):
    change: Change
    case: Case
    # Or else it is taken back.
    is_learned: bool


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
    last: dict[bytes, Change] = {}
    batch: list[_Step] = []
    size = 0
    for change in ledger.changes(after, upto):
        if size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        before = last.get(change.identity) or ledger.last_change(change.identity, after)
        last[change.identity] = change
        for each in filter(None, (before, change)):
            if each.label:
                batch.append(_Step(each, next(ledger.cases([each])), is_learned=each is change))
                size += len(batch[-1].case.tokens) + _KEYS_BYTES
    yield batch


def _take(
    ledger: Ledger, table: Table, steps: list[_Step], standings: Standings, made: Provenance
) -> Iterator[bytes]:
    """A row is printed as of the last step that touched it, whatever the batches were."""
    keys = b"\n".join(keys_of(step.case) for step in steps)
    classifier = table.resume(b"\n".join(step.case.tokens for step in steps), keys)
    printers: dict[bytes, Printer] = {}
    for change, case, is_learned in steps:
        label, name = change.label or "", change.class_name
        if is_learned:
            standings[change.id] = classifier.learn(case, label, change.grounds, name)
        else:
            standing = standings.get(change.id) or change.standing
            classifier.unlearn(case, label, standing, change.grounds, name)
        if isinstance(classifier.model, CountingModel):
            tokens = filter(None, case.tokens.split(b"\n"))
            printers |= dict.fromkeys(tokens, printer(classifier.model))
    return splice(table, classifier, made, printers, keys)
