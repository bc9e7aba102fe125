"""Bringing the table up to date with the ledger.

A table is always a refit at some run, plus one step for each later change. So a writer can build
on any table of its ledger, do the work of many writers at once, or make the same table anew.
"""

import os
import time
from contextlib import suppress

from spamnb.errors import DataError, NoInputError
from spamnb.features.tokens import VERSION
from spamnb.models.classifier import LearningClassifier, Standing
from spamnb.models.fitting import fit, refit_is_due
from spamnb.store import files, history
from spamnb.store.ledger import Change, Ledger
from spamnb.store.location import Location, real_path
from spamnb.store.rendering import render
from spamnb.store.table import Provenance, Table


def check_table(location: Location, ledger: Ledger, table: Table) -> None:
    """Refuse a table that the ledger cannot account for: learning would lose what it knows."""
    if ledger.run_with(table.provenance.run) is None and not ledger.table_is_void():
        problem = "belongs to another model or is older than it" if ledger.head() else "is missing"
        raise DataError(
            f"{location.table} classifies but cannot learn, since its ledger {location.ledger} "
            f"{problem}; put the right one there, or train again"
        )


def catch_up(location: Location, ledger: Ledger, rebuild: bool = False) -> dict[str, int]:
    """The caller holds the lock. Gives the number of messages in each class."""
    with ledger.transaction(writes=False):
        head, newest, is_void = ledger.head(), ledger.newest(), ledger.table_is_void()
    if head is None:
        with files.writing(location.table), suppress(FileNotFoundError):
            os.unlink(real_path(location.table))
        ledger.table_was_rebuilt(newest)
        return {}

    refit = ledger.last_refit(head.id)
    base = None
    standings: dict[int, Standing]
    if not rebuild and not is_void:
        with suppress(NoInputError), Table(location.table) as table:
            check_table(location, ledger, table)
            if table.provenance.run == head.key:
                return table.messages
            base = _base(table, ledger, refit, head.id)
    if base:
        (classifier, done), standings = base, {}
    else:
        refit = done = head.id if _refit_is_due(ledger, refit, head.id) else refit
        classifier, standings = _refit(ledger, refit)
    _step(classifier, ledger, done, head.id, standings)

    # The standings go first. If we die before the table is in place, it names an older run or
    # refit, and the next writer does this again.
    with ledger.transaction():
        ledger.record_fit(standings, refit)
        if refit == head.id:
            history.compact(ledger, time.time(), classifier.settings.keep_days)
    learned = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(head.time))
    provenance = Provenance(head.key, refit, learned, VERSION)
    files.replace(location.table, render(classifier, provenance))
    if is_void:
        ledger.table_was_rebuilt(newest)
    return classifier.messages


def _base(
    table: Table, ledger: Ledger, refit: int, head: int
) -> tuple[LearningClassifier, int] | None:
    """The table's classifier and the run that it reflects, if steps can take it to the head."""
    run = ledger.run_with(table.provenance.run) or 0
    if (
        # A copy from a backup may hold what has been undone or purged since.
        table.provenance.refit == refit
        and ledger.stands(run)
        and table.messages == ledger.count_known(run)
        and not _refit_is_due(ledger, refit, head)
    ):
        # Rows that turn out to be damaged are made anew, like the rest, from the ledger.
        with suppress(DataError):
            return table.resume(), run
    return None


def _refit_is_due(ledger: Ledger, refit: int, head: int) -> bool:
    if not refit or ledger.last_to_want_refit(head) > refit:
        return True
    return refit_is_due(ledger.count_changes(refit, head), ledger.count_known(head))


def _refit(ledger: Ledger, run: int) -> tuple[LearningClassifier, dict[int, Standing]]:
    # Identities are hashes: their order is a shuffle that does not depend on how mail was fed.
    known = [change for _, change in sorted(ledger.known(run).items())]
    labels = [change.label or "" for change in known]
    vouched = [bool(change.is_vouched) for change in known]
    classifier, standings = fit(ledger.cases(known), labels, ledger.settings(run), vouched)
    return classifier, {change.id: each for change, each in zip(known, standings, strict=True)}


def _step(
    classifier: LearningClassifier,
    ledger: Ledger,
    after: int,
    upto: int,
    standings: dict[int, Standing],
) -> None:
    last: dict[bytes, Change] = {}
    for change in ledger.changes(after, upto):
        before = last.get(change.identity) or ledger.last_change(change.identity, after)
        if before and before.label:
            [case] = ledger.cases([before])
            classifier.unlearn(case, before.label, standings.get(before.id, before.standing))
        if change.label:
            [case] = ledger.cases([change])
            standings[change.id] = classifier.learn(case, change.label, bool(change.is_vouched))
        last[change.identity] = change
