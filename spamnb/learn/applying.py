"""From studied lessons to a run: it is committed to the ledger first, and the table follows."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from spamnb.errors import SpamnbError, WriteError
from spamnb.features.cases import recipe
from spamnb.learn import spawn_learner
from spamnb.learn.catch_up import bring_up_to_date, catch_up, check_table, fetch_from
from spamnb.learn.dropping import aged_out, thrown_out
from spamnb.learn.plan import Plan
from spamnb.learn.sweep import Sweep
from spamnb.models.base import Settings
from spamnb.sources import Skipped
from spamnb.store import files, history, host_copy
from spamnb.store.digests import Digests
from spamnb.store.last_words import LastWords
from spamnb.store.ledger import Ledger, open_ledger
from spamnb.store.lesson import Lesson
from spamnb.store.location import Location
from spamnb.store.messages import Messages
from spamnb.store.table import Table

# An update of this many messages is worth a refit whatever the size of the model.
_MANY = 100


class Outcome(NamedTuple):
    plan: Plan
    skipped: list[Skipped]
    # Messages by class: of the model that a train replaced, and of the model now. Empty for none.
    before: dict[str, int]
    after: dict[str, int]
    # What went wrong, which the user must hear of even under --quiet.
    notices: Sequence[str] = ()
    # How many labels of each class the model now doubts.
    doubted: Mapping[str, int] = {}
    # There was no model before this update.
    is_first: bool = False
    is_sweep: bool = False
    # How many messages wait to be reviewed.
    held_back: int = 0


def current_settings(location: Location) -> Settings:
    """How to study a message for `teach`. Raises if the model cannot learn.

    The table of a shared ledger is brought up to date.
    """
    host_copy.refuse_own_ledger(location)
    # The table is opened first, so its run is in any ledger read after.
    table = Table(location.table) if os.path.exists(location.table) else None
    if table:
        table.close()
    with open_ledger(location) as ledger:
        with ledger.transaction(writes=False):
            if table:
                check_table(location, ledger, table)
            settings = ledger.settings()
        fetch_from(location, ledger)
    return settings


def apply(
    location: Location,
    settings: Settings,
    given: list[Lesson] | Sweep,
    new_settings: Mapping[str, Any] = {},
    dry_run: bool = False,
    purge: bool = False,
    teacher: str | None = None,
    is_patient: bool | None = None,
) -> Outcome:
    """Apply lessons that were studied with these settings.

    A caller that `is_patient` waits for the refit of a large model; by default, all but a few
    lessons do.
    """
    sweep, had_table = given if isinstance(given, Sweep) else None, os.path.exists(location.table)
    lessons = given.all_read if isinstance(given, Sweep) else given
    is_sweep, keys = bool(sweep and sweep.listings), _identities(lessons)
    with open_ledger(location, create=not dry_run and bool(lessons or had_table)) as ledger:
        with ledger.transaction(writes=not dry_run):
            head, now, stored = ledger.head(), time.time(), ledger.settings()
            if recipe(stored) != recipe(settings):
                raise SpamnbError(f"{location.table} was trained anew meanwhile; try again")
            if (stored.from_sheet or not head) and (taught := [it for it in lessons if it.label]):
                new_settings = {**new_settings, "from_sheet": all(it.is_row for it in taught)}
            new_settings = {k: v for k, v in new_settings.items() if v != getattr(stored, k)}
            settings = stored._replace(**new_settings)
            plan = _plan(
                location, ledger, sweep.follow(ledger, now) if sweep else lessons, now, dry_run
            )
            outcome = outcome_of(plan, sweep)
            is_run = bool(plan.steps or new_settings)
            if head and is_run:
                plan.drop(aged_out(ledger, settings, plan, now - head.time, now), "aged out")
            if dry_run:
                ledger.database.rollback()
            if dry_run or not (head or is_run):
                return outcome
            number = head.id if head else 0
            forgets = any(step.action == "forgot" for step in plan.steps)
            is_many = sum(step.action != "aged out" for step in plan.steps) >= _MANY
            is_sweeping_change = forgets or bool(new_settings) or is_many
            if is_run:
                # No refit has yet looked for wrong labels in a ledger that was just migrated.
                wants_refit = is_sweeping_change or ledger.is_just_migrated()
                key, summary = os.urandom(8).hex(), plan.summary() or "changed settings"
                teacher = teacher or spawn_learner.login_name()
                number = ledger.add_run(key, "update", summary, new_settings, wants_refit, teacher)
            record(ledger, number, plan, recipe(settings))
        plan.let_go()
        if sweep:
            sweep.let_go()
            lessons.clear()
        notices = []
        if (
            head
            and not os.path.exists(location.table)
            and ledger.last_refit()
            and not location.shared
        ):
            notices.append(f"{location.table} was missing, and is rebuilt from its ledger")
        if is_patient is None:
            is_patient = is_sweeping_change or is_sweep or not keys
        with completing():
            if purge:
                with (
                    files.locked_for_refit(location),
                    files.locked(location),
                    ledger.database.holding("refit", "table"),
                ):
                    with ledger.transaction():
                        purged = history.purge(ledger, keys)
                    plan.unchanged["purged from the undo history"] = purged
                    catch_up(location, ledger)
            after = bring_up_to_date(location, ledger, is_patient)
        doubted = ledger.count_doubted()
    return outcome._replace(after=after, notices=notices, doubted=doubted, is_first=not head)


def _plan(
    location: Location, ledger: Ledger, given: list[Lesson], now: float, dry_run: bool
) -> Plan:
    is_ordered = location.shared and not dry_run
    lessons = LastWords(ledger.database).admit(given, now) if is_ordered else given
    keys = _identities(lessons).union(it.identity for each in lessons for it in each.attached)
    made_by = recipe(ledger.settings())
    known, digests = ledger.latest_of(keys), Digests(ledger.database).identities()
    plan = Plan(lessons, known, ledger.purged(), made_by, now, ledger.class_names(), digests)
    plan.drop(thrown_out(location, ledger), "trashed")
    if overruled := len(given) - len(lessons):
        plan.unchanged["left as corrected since"] = overruled
    return plan


def outcome_of(plan: Plan, sweep: Sweep | None) -> Outcome:
    """So far as it is known before the table is written."""
    if not sweep:
        return Outcome(plan, plan.skipped, {}, {})
    plan.unchanged.update(sweep.unchanged)
    skipped = sweep.skipped + plan.skipped
    return Outcome(plan, skipped, {}, {}, is_sweep=bool(sweep.listings), held_back=sweep.held_back)


def _identities(lessons: list[Lesson]) -> set[bytes]:
    return {key for lesson in lessons for key in (lesson.identity, lesson.former) if key}


def record(ledger: Ledger, run: int, plan: Plan, made_by: str) -> None:
    ledger.add_lessons(run, made_by, plan.steps)
    store = Messages(ledger.database)
    store.overrule(step for step in plan.steps if step.is_vouched)
    store.record_lessons(plan.done, run, made_by)


@contextmanager
def completing() -> Iterator[None]:
    """Around the work on the table that follows a commit."""
    try:
        yield
    except WriteError as error:
        raise WriteError(
            f"{error}; the old model stands, and the next update or repair completes this one"
        ) from error
