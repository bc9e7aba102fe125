"""train and update. Each commits to the ledger first, and then brings the table up to date."""

import os
import time
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from spamnb.errors import DataError, NoInputError, SpamnbError, UsageError, WriteError
from spamnb.features.cases import recipe
from spamnb.learn.catch_up import catch_up, check_table
from spamnb.learn.dropping import aged_out, spam_thrown_out
from spamnb.learn.intake import Memory, Watcher, parted, read_lessons
from spamnb.learn.plan import Plan
from spamnb.learn.recovery import set_aside
from spamnb.learn.whereabouts import Whereabouts
from spamnb.models.base import CLASSES, Settings
from spamnb.sources import Skipped, Sources
from spamnb.store import files, history, sightings
from spamnb.store.ledger import Ledger, open_ledger
from spamnb.store.lesson import Lesson
from spamnb.store.location import Location
from spamnb.store.table import Table

# An update of this many messages is worth a refit whatever the size of the model.
_MANY = 100
# Less than this is quicker to tokenize than it is to find out what the ledger knows.
_LITTLE_BYTES = 2**18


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


def train(
    location: Location, sources: Sources, settings: Settings, watch: Watcher = iter
) -> Outcome:
    """Build a model from these messages alone."""
    lessons, skipped = parted(watch(read_lessons(sources, settings)))
    now = time.time()
    where = Whereabouts(lessons, _swept(sources, lessons), [], set(), now)
    plan = Plan(where, {}, set(), recipe(settings), now)
    learned = Counter(step.label for step in plan.steps)
    if not lessons:
        raise sources.nothing_found(skipped)
    if missing := next((label for label in CLASSES if not learned[label]), None):
        given = " or ".join(source.name for source in sources.by_label[missing])
        advice = "to learn one class at a time, use 'spamnb update'"
        if any(lesson.waits and lesson.label == missing for lesson in lessons):
            advice = "what is there is new and unread, so look through it, or add --unreviewed"
        raise DataError(
            f"train needs both ham and spam, but found no {missing}{given and ' in '}{given} "
            f"to learn; {advice}"
        )
    key = os.urandom(8).hex()
    with files.locked(location):
        before, notices = set_aside(location, key)
        with open_ledger(location, create=True) as ledger:
            with ledger.transaction():
                plan.keep_vouching(ledger.vouched())
                number = ledger.add_run(
                    key, "train", plan.summary(), settings._asdict(), wants_refit=True
                )
                _record(ledger, number, plan, recipe(settings))
            lessons.clear()
            plan.let_go()
            after = _catch_up(location, ledger)
            doubted = ledger.count_by_class(only_doubted=True)
    return Outcome(plan, skipped + plan.skipped, before, after, notices, doubted)


def update(
    location: Location,
    sources: Sources,
    new_settings: Mapping[str, Any] = {},
    watch: Watcher = iter,
    dry_run: bool = False,
    purge: bool = False,
) -> Outcome:
    """Learn more, correct or forget, creating the model if there is none."""
    if sources.forget and len(sources.forget) < len(sources.names):
        raise UsageError("--forget cannot be mixed with mail to learn; run two commands")
    if purge and not sources.forget:
        raise UsageError("--purge goes with --forget")
    is_little = sum(source.size for source in sources.mail) < _LITTLE_BYTES
    exists, settings, memory = _survey(location, with_memory=not is_little)
    if not exists and (sources.forget or not sources.mail):
        raise NoInputError(f"there is no model at {location.table}; run 'spamnb train' first")
    lessons, skipped = parted(watch(read_lessons(sources, settings, memory)))
    # A Maildir that is empty tonight is no fault, but a model is never made of nothing.
    may_be_empty = not sources.sheet and all(source.may_be_empty for source in sources.mail)
    if not lessons and not (may_be_empty and (exists or skipped)):
        raise sources.nothing_found(skipped)
    outcome = teach(
        location, settings, lessons, _swept(sources, lessons), new_settings, dry_run, purge
    )
    return outcome._replace(skipped=skipped + outcome.skipped)


def current_settings(location: Location) -> Settings:
    """How to study a message for `teach`. Raises if the model cannot learn."""
    return _survey(location, with_memory=False)[1]


def _survey(location: Location, with_memory: bool) -> tuple[bool, Settings, Memory | None]:
    """Whether there is a table. It is opened first, so its run is in any ledger read after."""
    table = Table(location.table) if os.path.exists(location.table) else None
    if table:
        table.close()
    with open_ledger(location) as ledger, ledger.transaction(writes=False):
        if table:
            check_table(location, ledger, table)
        return bool(table), ledger.settings(), Memory(ledger) if with_memory else None


def teach(
    location: Location,
    settings: Settings,
    lessons: list[Lesson],
    swept: Mapping[str, str | None] = {},
    new_settings: Mapping[str, Any] = {},
    dry_run: bool = False,
    purge: bool = False,
) -> Outcome:
    """Apply lessons that were studied with these settings.

    `swept` has the folders that were read whole, each with its label if it has just one.
    """
    had_table = os.path.exists(location.table)
    with open_ledger(location, create=not dry_run and bool(lessons or had_table)) as ledger:
        with ledger.transaction(writes=not dry_run):
            head, now, stored = ledger.head(), time.time(), ledger.settings()
            if recipe(stored) != recipe(settings):
                raise SpamnbError(f"{location.table} was trained anew meanwhile; try again")
            new_settings = {k: v for k, v in new_settings.items() if v != getattr(stored, k)}
            settings = stored._replace(**new_settings)
            plan = _plan(location, ledger, lessons, swept, settings, now)
            is_run = bool(plan.steps or new_settings)
            if head and is_run:
                plan.drop(aged_out(ledger, settings, plan, now - head.time, now), "aged out")
            if dry_run or not (head or is_run):
                return Outcome(plan, plan.skipped, {}, {}, [])
            number = head.id if head else 0
            if is_run:
                forgets = any(step.action == "forgot" for step in plan.steps)
                # No refit has yet looked for wrong labels in a ledger that was just migrated.
                is_migrated = ledger.is_just_migrated()
                is_many = sum(step.action != "aged out" for step in plan.steps) >= _MANY
                wants_refit = forgets or bool(new_settings) or is_many or is_migrated
                key, summary = os.urandom(8).hex(), plan.summary() or "changed settings"
                number = ledger.add_run(key, "update", summary, new_settings, wants_refit)
            _record(ledger, number, plan, recipe(settings))
        plan.let_go()
        notices = []
        if not head:
            notices.append(f"created a new model at {location.table}")
        with files.locked(location):
            if purge:
                with ledger.transaction():
                    purged = history.purge(ledger, _identities(lessons))
                plan.unchanged["purged from the undo history"] = purged
            if head and not os.path.exists(location.table) and ledger.last_refit():
                notices.append(f"{location.table} was missing, and is rebuilt from its ledger")
            after = _catch_up(location, ledger)
            doubted = ledger.count_by_class(only_doubted=True)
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
    latest = ledger.latest() if swept else ledger.latest_of(_identities(lessons))
    seen = sightings.current(ledger) if swept else []
    where = Whereabouts(lessons, swept, seen, set(sightings.folders(ledger).values()), now)
    plan = Plan(where, latest, ledger.purged(), recipe(settings), now)
    if not settings.classic:
        plan.drop(spam_thrown_out(location, ledger, where, latest), "trashed")
    return plan


def _swept(sources: Sources, lessons: list[Lesson]) -> dict[str, str | None]:
    return dict.fromkeys(lesson.folder for lesson in lessons if lesson.folder) | sources.folders()


def _identities(lessons: list[Lesson]) -> set[bytes]:
    return {key for lesson in lessons for key in (lesson.identity, lesson.former) if key}


def _record(ledger: Ledger, run: int, plan: Plan, made_by: str) -> None:
    ledger.add_lessons(run, made_by, plan.steps)
    sightings.record(ledger, run, time.time(), plan.sightings())


def _catch_up(location: Location, ledger: Ledger) -> dict[str, int]:
    try:
        return catch_up(location, ledger)
    except WriteError as error:
        raise WriteError(
            f"{error}; the old model stands, and the next update or repair completes this one"
        ) from error
