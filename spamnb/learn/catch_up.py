"""Bringing the table up to date with the ledger.

A table is always a refit at some run, plus one step for each later change. So a writer can build
on any table of its ledger, do the work of many writers at once, or make the same table anew.

Steps need the table's lock. A refit that is only due takes a second lock instead, so that lessons
go on meanwhile. Undo and purge take both. Each is a file, and in a shared ledger also a lock there.
"""

import os
import time
from contextlib import suppress

from spamnb.errors import DataError, NoInputError
from spamnb.learn import spawn_learner
from spamnb.learn.steps import Standings, provenance, take_steps
from spamnb.models.fitting import fit, refit_is_due
from spamnb.models.sorter_fitting import add_sorter, sorter_is_due
from spamnb.store import files, history, host_copy
from spamnb.store.ledger import Ledger, open_ledger
from spamnb.store.location import Location, real_path
from spamnb.store.rendering import render
from spamnb.store.runs import Run
from spamnb.store.table import NewerFormatError, Table

# A refit of up to so many messages is quick, so it is never left to another process.
_SMALL = 5_000


def check_table(location: Location, ledger: Ledger, table: Table) -> None:
    """Refuse a table that the ledger cannot account for: learning would lose what it knows."""
    if ledger.run_with(table.provenance.run) is None and not ledger.table_is_void():
        # A host may have been away for longer than runs are kept.
        if ledger.newest() and host_copy.is_marked(location):
            return
        problem = "belongs to another model or is older than it" if ledger.head() else "is missing"
        advice = "put the right one there, or train again"
        if location.shared:
            advice = (
                "to share it, see 'spamnb ledger copy --help'; "
                "to go on with what that ledger has, move the table away"
            )
        elif os.path.exists(location.beside(host_copy.SUFFIX)):
            advice = "it is a copy of a shared model, so give --ledger"
        raise DataError(
            f"{location.table} classifies but cannot learn, "
            f"since its ledger {location.ledger_name} {problem}; {advice}"
        )


def fetch(location: Location) -> None:
    """Bring this host's table up to date with what other hosts have learned."""
    if location.shared:
        with open_ledger(location) as ledger:
            fetch_from(location, ledger)


def fetch_from(location: Location, ledger: Ledger) -> None:
    if location.shared and host_copy.lag(location, ledger) is not None:
        check_any_table(location, ledger)
        bring_up_to_date(location, ledger, is_patient=False)


def check_any_table(location: Location, ledger: Ledger) -> None:
    """A missing or damaged table has nothing to lose; a sound one from elsewhere has."""
    try:
        table = Table(location.table)
    except NewerFormatError:
        raise
    except (DataError, NoInputError):
        return
    with table:
        check_table(location, ledger, table)


def bring_up_to_date(location: Location, ledger: Ledger, is_patient: bool) -> dict[str, int]:
    """For a caller with no lock. Unless it is patient, a large refit is left to another process."""
    if due := _due(ledger):
        is_patient = is_patient or sum(ledger.count_known(due.id).values()) <= _SMALL
    if due and is_patient:
        _refit_aside(location, ledger)
    with files.locked(location), ledger.database.holding("table"):
        messages = catch_up(location, ledger)
    if _due(ledger) and not is_patient and not files.is_being_refitted(location):
        spawn_learner.send(location)
    return messages


def refit_while_due(location: Location, ledger: Ledger) -> None:
    """Returns at once if another process is refitting."""
    while _due(ledger) and not files.is_being_refitted(location):
        _refit_aside(location, ledger)


def catch_up(location: Location, ledger: Ledger, rebuild: bool = False) -> dict[str, int]:
    """By steps if it can be. The caller holds the lock. Gives the messages in each class."""
    with ledger.transaction(writes=False):
        head, newest, is_void = ledger.head(), ledger.newest(), ledger.table_is_void()
    if head is None:
        with files.writing(location.table), suppress(FileNotFoundError):
            os.unlink(real_path(location.table))
        ledger.table_was_rebuilt(newest)
        return {}

    refit = ledger.last_refit(head.id)
    if not rebuild and not is_void:
        with suppress(NoInputError), Table(location.table) as table:
            check_table(location, ledger, table)
            if (table.provenance.run, table.provenance.refit) == (head.key, refit):
                host_copy.mark(location)
                return table.classes
            # Rows that turn out to be damaged are made anew, like the rest, from the ledger.
            with suppress(DataError):
                if _can_build_on(table, ledger, refit):
                    return _advance(location, ledger, table, head, {})
    run = head if _refit_is_due(ledger, head.id) else ledger.run(refit)
    table, standings = _refit(location, ledger, run)
    with table:
        messages = _advance(location, ledger, table, head, standings)
    if is_void:
        ledger.table_was_rebuilt(newest)
    return messages


def _due(ledger: Ledger) -> Run | None:
    """The head, if a refit is due there. A void table is not refitted aside, but rebuilt."""
    with ledger.transaction(writes=False):
        head = None if ledger.table_is_void() else ledger.head()
        return head if head and _refit_is_due(ledger, head.id) else None


def _refit_is_due(ledger: Ledger, head: int) -> bool:
    refit = ledger.last_refit(head)
    if not refit or ledger.last_to_want_refit(head) > refit:
        return True
    if sorter_is_due(ledger.count_classes(refit), ledger.count_classes(head)):
        return True
    return refit_is_due(ledger.count_changes(refit, head), ledger.count_known(head))


def _refit_aside(location: Location, ledger: Ledger) -> None:
    """Lessons go on meanwhile. The lock of refits keeps runs from being undone or purged."""
    with files.locked_for_refit(location), ledger.database.holding("refit"):
        if not (run := _due(ledger)):
            return
        table, standings = _refit(location, ledger, run)
        with table, files.locked(location), ledger.database.holding("table"):
            with suppress(NoInputError), Table(location.table) as old:
                check_table(location, ledger, old)
            # A learner that found no table to build on may have refitted at a later run.
            if ledger.last_refit() < run.id:
                _advance(location, ledger, table, ledger.head() or run, standings)


def _can_build_on(table: Table, ledger: Ledger, refit: int) -> bool:
    """A copy from a backup, or on another host, may hold what has been undone or purged since."""
    run = ledger.run_with(table.provenance.run)
    return (
        run is not None
        and not table.is_reformatted
        and table.provenance.refit == refit
        and ledger.stands(run)
        and ledger.run(run).key == table.provenance.run
        and table.messages == ledger.count_known(run)
        and bool(table.sorter) == bool(ledger.class_names())
    )


def _refit(location: Location, ledger: Ledger, run: Run) -> tuple[Table, Standings]:
    """The table at this run, in a temporary file, and the standing of each change."""
    # Identities are hashes: their order is a shuffle that does not depend on how mail was fed.
    changes, contents, labels, grounds, sent = ledger.columns(run.id)
    cases, settings = ledger.contents(contents), ledger.settings(run.id)
    classifier, standings = fit(cases, labels, settings, grounds, ledger.contents(sent))
    if ledger.count_classes(run.id):
        known = [change for _, change in sorted(ledger.known(run.id).items())]
        names = [change.class_name or change.label or "" for change in known]
        dates = [change.dated or 0 for change in known]
        add_sorter(
            classifier, standings, names, dates, lambda some: ledger.cases([known[i] for i in some])
        )
    draft = files.unnamed(location, render(classifier, provenance(run, run.id)))
    return Table(location.table, draft), dict(zip(changes, standings, strict=True))


def _advance(
    location: Location, ledger: Ledger, table: Table, head: Run, standings: Standings
) -> dict[str, int]:
    """Take the steps to the head, commit the standings, and only then put the table in place.

    After a crash between the last two, the table names an older run, so the next writer repeats it.
    """
    host_copy.mark(location)
    with (
        take_steps(location, ledger, table, head, standings) as pieces,
        files.replacing(location.table, pieces) as draft,
        Table(draft) as new,
        ledger.transaction(),
    ):
        ledger.record_fit(standings, new.provenance.refit, head.id, new.messages)
        if new.provenance.refit == head.id:
            history.compact(ledger, time.time(), new.settings.keep_days)
    return new.classes
