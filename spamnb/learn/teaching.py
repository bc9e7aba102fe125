"""From studied lessons to a run: it is committed to the ledger first, and the table follows."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from spamnb.errors import SpamnbError, WriteError
from spamnb.features.cases import recipe
from spamnb.learn import spawn_learner
from spamnb.learn.catch_up import bring_up_to_date, catch_up, check_table
from spamnb.learn.dropping import aged_out, spam_thrown_out
from spamnb.learn.plan import Plan
from spamnb.learn.unchanged import Unchanged
from spamnb.learn.whereabouts import Whereabouts
from spamnb.models.base import Settings
from spamnb.sources import Skipped
from spamnb.store import files, history, moves, sightings
from spamnb.store.ledger import Ledger, open_ledger
from spamnb.store.lesson import Lesson
from spamnb.store.location import Location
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
    notices: list[str]
    # How many labels of each class the model now doubts.
    doubted: Mapping[str, int] = {}
    # There was no model before this update.
    is_first: bool = False
    is_sweep: bool = False


def current_settings(location: Location) -> Settings:
    """How to study a message for `teach`. Raises if the model cannot learn."""
    # The table is opened first, so its run is in any ledger read after.
    table = Table(location.table) if os.path.exists(location.table) else None
    if table:
        table.close()
    with open_ledger(location) as ledger, ledger.transaction(writes=False):
        if table:
            check_table(location, ledger, table)
        return ledger.settings()


def apply(
    location: Location,
    settings: Settings,
    lessons: list[Lesson],
    swept: Mapping[str, str | None] = {},
    unchanged: Unchanged | None = None,
    new_settings: Mapping[str, Any] = {},
    dry_run: bool = False,
    purge: bool = False,
    teacher: str | None = None,
    is_patient: bool | None = None,
) -> Outcome:
    """Apply lessons that were studied with these settings.

    `swept` has the folders that were read whole, each with its label if it has just one. A caller
    that `is_patient` waits for the refit of a large model; by default, all but a few lessons do.
    """
    unchanged = Unchanged() if unchanged is None else unchanged
    had_table = os.path.exists(location.table)
    with open_ledger(
        location, create=not dry_run and bool(lessons or unchanged or had_table)
    ) as ledger:
        with ledger.transaction(writes=not dry_run):
            head, now, stored = ledger.head(), time.time(), ledger.settings()
            if recipe(stored) != recipe(settings):
                raise SpamnbError(f"{location.table} was trained anew meanwhile; try again")
            if (stored.from_sheet or not head) and (taught := [it for it in lessons if it.label]):
                new_settings = {**new_settings, "from_sheet": all(it.is_row for it in taught)}
            new_settings = {k: v for k, v in new_settings.items() if v != getattr(stored, k)}
            settings = stored._replace(**new_settings)
            plan = _plan(location, ledger, lessons, swept, unchanged, settings, now)
            is_run = bool(plan.steps or new_settings)
            if head and is_run:
                plan.drop(aged_out(ledger, settings, plan, now - head.time, now), "aged out")
            if dry_run or not (head or is_run):
                return Outcome(plan, plan.skipped, {}, {}, [])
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
        notices = []
        if head and not os.path.exists(location.table) and ledger.last_refit():
            notices.append(f"{location.table} was missing, and is rebuilt from its ledger")
        if is_patient is None:
            is_patient = is_sweeping_change or bool(swept) or not lessons
        with completing():
            if purge:
                moves.purge(location, _identities(lessons))
                with files.locked_for_refit(location), files.locked(location):
                    with ledger.transaction():
                        purged = history.purge(ledger, _identities(lessons))
                    plan.unchanged["purged from the undo history"] = purged
                    catch_up(location, ledger)
            after = bring_up_to_date(location, ledger, is_patient)
        doubted = ledger.count_doubted()
    return Outcome(plan, plan.skipped, {}, after, notices, doubted, not head, bool(swept))


def _plan(
    location: Location,
    ledger: Ledger,
    lessons: list[Lesson],
    swept: Mapping[str, str | None],
    unchanged: Unchanged,
    settings: Settings,
    now: float,
) -> Plan:
    """Only the messages at hand are looked up, and those that a sweep may have missed."""
    keys = _identities(lessons) | (unchanged.to_look_at(ledger, swept, now) if swept else set())
    latest = ledger.latest_of(keys.union(it.identity for each in lessons for it in each.attached))
    seen = sightings.current(ledger, keys) if swept else []
    recalled = unchanged.recall(seen)
    swept_before = set(sightings.folders(ledger).values())
    where = Whereabouts([*lessons, *recalled], swept, seen, swept_before, now)
    plan = Plan(where, latest, ledger.purged(), recipe(settings), now, ledger.class_names())
    plan.unchanged += Counter({"already known": len(unchanged) - len(recalled)})
    unchanged.let_go()
    if not settings.classic:
        plan.drop(spam_thrown_out(location, ledger, where, latest), "trashed")
    return plan


def _identities(lessons: list[Lesson]) -> set[bytes]:
    return {key for lesson in lessons for key in (lesson.identity, lesson.former) if key}


def record(ledger: Ledger, run: int, plan: Plan, made_by: str) -> None:
    ledger.add_lessons(run, made_by, plan.steps)
    sightings.record(ledger, run, time.time(), plan.sightings())


@contextmanager
def completing() -> Iterator[None]:
    """Around the work on the table that follows a commit."""
    try:
        yield
    except WriteError as error:
        raise WriteError(
            f"{error}; the old model stands, and the next update or repair completes this one"
        ) from error
