"""train and update. Each commits to the ledger first, and then brings the table up to date."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from spamnb.errors import DataError, NoInputError, SpamnbError, WriteError
from spamnb.features.cases import recipe
from spamnb.learn import ageing, trash
from spamnb.learn.catch_up import catch_up
from spamnb.learn.intake import Sources, Watcher, read_lessons
from spamnb.learn.lesson import Lesson
from spamnb.learn.plan import Plan
from spamnb.learn.recovery import set_aside
from spamnb.learn.survey import is_little, survey, swept_folders, unread_subfolders
from spamnb.learn.whereabouts import Whereabouts
from spamnb.models.base import CLASSES, Settings
from spamnb.sources import Skipped
from spamnb.store import files, history, sightings
from spamnb.store.database import FORMAT, connect, transaction
from spamnb.store.ledger import Ledger, NewChange, Run
from spamnb.store.location import Location

# An update of this many messages is worth a refit whatever the size of the model.
_MANY = 100


class Outcome(NamedTuple):
    plan: Plan
    skipped: list[Skipped]
    # Messages by class: of the model that a train replaced, and of the model now. Empty for none.
    before: dict[str, int]
    after: dict[str, int]
    # What the user must hear of even under --quiet.
    notices: list[str]
    # How many labels of each class the model now doubts.
    doubted: Mapping[str, int] = {}
    # Subfolders of the Maildirs that were given, which may hold mail worth learning.
    unread: tuple[str, ...] = ()


def train(location: Location, sources: Sources, settings: Settings, watch: Watcher) -> Outcome:
    """Build a model from these messages alone."""
    lessons, skipped = _parted(watch(read_lessons(sources, settings)))
    now = time.time()
    where = Whereabouts(lessons, swept_folders(sources, lessons), [], set(), now)
    plan = Plan(where, {}, set(), recipe(settings), now)
    learned = Counter(step.lesson.label for step in plan.steps)
    if not lessons:
        raise nothing_in(sources, skipped)
    if missing := next((label for label in CLASSES if not learned[label]), None):
        given = " or ".join(getattr(sources, missing))
        advice = "to learn one class at a time, use 'spamnb update'"
        if any(lesson.waits and lesson.label == missing for lesson in lessons):
            advice = "what is there is new and unread, so look through it, or add --unreviewed"
        raise DataError(
            f"train needs both ham and spam, but found no {missing}{given and ' in '}{given} "
            f"to learn; {advice}"
        )
    run = _new_run("train", plan.summary())
    with files.locked(location):
        before, notices = set_aside(location, run.stamp)
        with connect(location, create=True) as database:
            ledger = Ledger(database)
            with transaction(database):
                plan.keep_vouching(ledger.vouched())
                number = ledger.add_run(run, settings._asdict(), wants_refit=True)
                sightings.end_all(database, number)
                _record(ledger, number, plan, recipe(settings))
            lessons.clear()
            plan.let_go()
            after = _catch_up(location, ledger)
            doubted = ledger.count_doubted()
    return Outcome(
        plan, skipped + plan.skipped, before, after, notices, doubted, unread_subfolders(sources)
    )


def update(
    location: Location,
    sources: Sources,
    new_settings: dict[str, Any],
    watch: Watcher,
    dry_run: bool = False,
    purge: bool = False,
) -> Outcome:
    """Learn more, correct or forget, creating the model if there is none."""
    before, settings, memory = survey(location, with_memory=not is_little(sources))
    if not before and (sources.forget or sources.table or not sources.paths()):
        raise NoInputError(f"there is no model at {location.table}; run 'spamnb train' first")
    lessons, skipped = _parted(watch(read_lessons(sources, settings, memory)))
    # A Maildir that is empty tonight is no fault, but a model is never made of nothing.
    are_maildirs = all(os.path.isdir(os.path.join(path, "cur")) for path in sources.paths())
    if not lessons and not (are_maildirs and (before or skipped)):
        raise nothing_in(sources, skipped)
    outcome = teach(
        location, settings, lessons, swept_folders(sources, lessons), new_settings, dry_run, purge
    )
    return outcome._replace(skipped=skipped + outcome.skipped, unread=unread_subfolders(sources))


def current_settings(location: Location) -> Settings:
    """How to study a message for `teach`. Raises if the model cannot learn."""
    return survey(location, with_memory=False)[1]


def teach(
    location: Location,
    settings: Settings,
    lessons: list[Lesson],
    swept: Mapping[str, str | None],
    new_settings: dict[str, Any],
    dry_run: bool = False,
    purge: bool = False,
) -> Outcome:
    """Apply lessons that were studied with these settings.

    `swept` has the folders that were read whole, each with its label if it has just one.
    """
    had_table = os.path.exists(location.table)
    with connect(location, create=not dry_run and bool(lessons or had_table)) as database:
        ledger = Ledger(database)
        with transaction(database, "DEFERRED" if dry_run else "IMMEDIATE"):
            head, now, stored = ledger.head(), time.time(), ledger.settings()
            if recipe(stored) != recipe(settings):
                raise SpamnbError(f"{location.table} was trained anew meanwhile; try again")
            new_settings = {k: v for k, v in new_settings.items() if v != getattr(stored, k)}
            settings = stored._replace(**new_settings)
            plan = _plan(location, ledger, lessons, swept, settings, now)
            is_run = bool(plan.steps or new_settings)
            if head and is_run:
                plan.drop(ageing.due(ledger, settings, plan, now - head.time, now), "aged out")
            if dry_run or not (head or is_run):
                return Outcome(plan, plan.skipped, {}, {}, [])
            number = head.id if head else 0
            if is_run:
                forgets = any(step.action == "forgot" for step in plan.steps)
                # No refit has yet looked for wrong labels in a ledger that was just migrated.
                is_migrated = ledger.last_run(f"format = {FORMAT}") < number
                is_many = sum(step.action != "aged out" for step in plan.steps) >= _MANY
                wants_refit = forgets or bool(new_settings) or is_many or is_migrated
                run = _new_run("update", plan.summary() or "changed settings")
                number = ledger.add_run(run, new_settings, wants_refit)
            _record(ledger, number, plan, recipe(settings))
        plan.let_go()
        notices = []
        if not head:
            notices.append(f"created a new model at {location.table}")
        with files.locked(location):
            if purge:
                with transaction(database):
                    purged = history.purge(ledger, _identities(lessons))
                plan.unchanged["purged from the undo history"] = purged
            if head and not os.path.exists(location.table) and ledger.last_run("refitted"):
                notices.append(f"{location.table} was missing, and is rebuilt from its ledger")
            after = _catch_up(location, ledger)
            doubted = ledger.count_doubted()
    return Outcome(plan, plan.skipped, {}, after, notices, doubted)


def _plan(
    location: Location,
    ledger: Ledger,
    lessons: list[Lesson],
    swept: Mapping[str, str | None],
    settings: Settings,
    now: float,
) -> Plan:
    """Without a sweep, only the messages at hand are looked up."""
    database = ledger.database
    latest = ledger.latest() if swept else ledger.latest_of(_identities(lessons))
    seen = sightings.current(database) if swept else []
    where = Whereabouts(lessons, swept, seen, sightings.folders(database), now)
    plan = Plan(where, latest, ledger.purged(), recipe(settings), now)
    if not settings.classic:
        plan.drop(trash.spam_thrown_out(location, ledger, where, latest), "trashed")
    return plan


def nothing_in(sources: Sources, skipped: list[Skipped]) -> SpamnbError:
    cause = next((skip for skip in skipped if skip.is_fault), None) or next(iter(skipped), None)
    detail = f" ({cause.source}: {cause.reason})" if cause else ""
    return DataError(f"found no messages to use in {', '.join(sources.paths())}{detail}")


def _parted(results: Iterable[Lesson | Skipped]) -> tuple[list[Lesson], list[Skipped]]:
    found = list(results)
    return [r for r in found if isinstance(r, Lesson)], [r for r in found if isinstance(r, Skipped)]


def _identities(lessons: list[Lesson]) -> set[bytes]:
    return {key for lesson in lessons for key in (lesson.identity, lesson.former) if key}


def _new_run(command: str, summary: str) -> Run:
    return Run(0, os.urandom(8).hex(), time.time(), command, summary)


def _record(ledger: Ledger, run: int, plan: Plan, made_by: str) -> None:
    steps = sorted(plan.steps, key=lambda step: step.lesson.identity)
    contents = ((s.lesson.identity, s.lesson.content) for s in steps if s.lesson.content)
    ledger.add_contents(made_by, contents)
    changes = (
        NewChange(it.identity, it.label, learned, it.is_vouched, it.wrapper, it.dated, it.source)
        for it, _, learned in steps
    )
    ledger.add_changes(run, made_by, changes)
    sightings.record(ledger.database, run, time.time(), plan.sightings())


def _catch_up(location: Location, ledger: Ledger) -> dict[str, int]:
    try:
        return catch_up(location, ledger)
    except WriteError as error:
        raise WriteError(
            f"{error}; the old model stands, and the next update or repair completes this one"
        ) from error
