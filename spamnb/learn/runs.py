"""train and update. Each commits to the ledger first, and then brings the table up to date."""

import os
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from spamnb.errors import DataError, NoInputError, SpamnbError, UsageError
from spamnb.features.cases import recipe
from spamnb.learn.catch_up import catch_up
from spamnb.learn.intake import Memory, Progress, parted, read_lessons
from spamnb.learn.plan import Plan
from spamnb.learn.queued import learn_queue
from spamnb.learn.recovery import set_aside
from spamnb.learn.sorting import renaming
from spamnb.learn.spawn_learner import login_name
from spamnb.learn.teaching import Outcome, apply, completing, current_settings, record
from spamnb.learn.unchanged import Unchanged
from spamnb.learn.whereabouts import Whereabouts
from spamnb.models.base import CLASSES, Settings
from spamnb.sources import Sources
from spamnb.sources.classes import class_named
from spamnb.store import files
from spamnb.store.ledger import open_ledger
from spamnb.store.lesson import Lesson
from spamnb.store.location import Location
from spamnb.store.table import Table

__all__ = ["Outcome", "current_settings", "rename_class", "teach", "train", "update"]

# Less than this, or than so much for each message that the ledger has, is quicker to tokenize
# than it is to find out what the ledger knows.
_LITTLE_BYTES, _LITTLE_EACH = 2**18, 200


def train(
    location: Location, sources: Sources, settings: Settings, progress: Progress = iter
) -> Outcome:
    """Build a model from these messages alone."""
    lessons, skipped = parted(progress(read_lessons(sources, settings)))
    now = time.time()
    where = Whereabouts(lessons, _swept(sources, lessons), [], set(), now)
    plan = Plan(where, {}, set(), recipe(settings), now)
    learned = Counter(step.label for step in plan.steps)
    if not lessons:
        raise sources.nothing_found(skipped)
    # Two classes of good mail need no spam.
    is_sorting = len({step.class_name for step in plan.steps}) > 1 and not sources.by_label["spam"]
    if not is_sorting and (missing := next((c for c in CLASSES if not learned[c]), None)):
        given = " or ".join(source.name for source in sources.by_label[missing])
        advice = "to learn one class at a time, use 'spamnb update'"
        if any(lesson.waits and lesson.label == missing for lesson in lessons):
            advice = "what is there is new and unread, so look through it, or add --unreviewed"
        raise DataError(
            f"train needs both ham and spam, but found no {missing}{given and ' in '}{given} "
            f"to learn; {advice}"
        )
    settings = settings._replace(from_sheet=all(lesson.is_row for lesson in lessons))
    if settings.from_sheet and location.chosen_by != "--model" and _is_of_mail(location):
        raise UsageError(
            f"{location.table} is your model of mail, which a sheet would replace; "
            "name a model for the sheet with --model"
        )
    key = os.urandom(8).hex()
    with files.locked_for_refit(location), files.locked(location):
        before, notices = set_aside(location, key)
        with open_ledger(location, create=True) as ledger:
            with ledger.transaction():
                plan.keep_vouching(ledger.vouched())
                number = ledger.add_run(
                    key,
                    "train",
                    plan.summary(),
                    settings.stored(),
                    wants_refit=True,
                    teacher=login_name(),
                )
                record(ledger, number, plan, recipe(settings))
            lessons.clear()
            plan.let_go()
            with completing():
                after = catch_up(location, ledger)
            doubted = ledger.count_doubted()
    return Outcome(plan, skipped + plan.skipped, before, after, notices, doubted)


def _is_of_mail(location: Location) -> bool:
    """If the table is lost or damaged, the ledger could still bring it back."""
    with suppress(SpamnbError), Table(location.table) as table:
        return table.settings.is_of_mail
    with suppress(SpamnbError), open_ledger(location) as ledger:
        return bool(ledger.head()) and ledger.settings().is_of_mail
    return False


def update(
    location: Location,
    sources: Sources,
    new_settings: Mapping[str, Any] = {},
    progress: Progress = iter,
    dry_run: bool = False,
    purge: bool = False,
    teacher: str | None = None,
) -> Outcome:
    """Learn more, correct or forget, creating the model if there is none."""
    if sources.forget and len(sources.forget) < len(sources.names):
        raise UsageError("--forget cannot be mixed with mail to learn; run two commands")
    if purge and not sources.forget:
        raise UsageError("--purge goes with --forget")
    queued = None if dry_run else learn_queue(location)
    exists, settings = os.path.exists(location.table), current_settings(location)
    if not exists and (sources.forget or not sources.mail):
        raise NoInputError(f"there is no model at {location.table}; run 'spamnb train' first")
    unchanged, memory = _survey(location, sources)
    lessons, skipped = parted(progress(read_lessons(sources, settings, memory)))
    # A Maildir that is empty tonight is no fault, but a model is never made of nothing.
    may_be_empty = not sources.sheet and all(source.may_be_empty for source in sources.mail)
    if not lessons and not unchanged and not (may_be_empty and (exists or skipped)):
        raise sources.nothing_found(skipped)
    del memory
    swept = _swept(sources, lessons)
    outcome = apply(
        location, settings, lessons, swept, unchanged, new_settings, dry_run, purge, teacher
    )
    return outcome._replace(skipped=(queued.skipped if queued else []) + skipped + outcome.skipped)


def _survey(location: Location, sources: Sources) -> tuple[Unchanged, Memory | None]:
    """What need not be read or tokenized, as far as it pays to ask."""
    unchanged = Unchanged()
    with open_ledger(location) as ledger:
        if sources.folders():
            unchanged.take_from(sources, ledger)
        with ledger.transaction(writes=False):
            little = max(_LITTLE_BYTES, _LITTLE_EACH * sum(ledger.count_known().values()))
            is_much = sum(source.size for source in sources.mail) >= little
            return unchanged, Memory(ledger, is_much) if is_much or sources.folders() else None


def teach(
    location: Location, settings: Settings, lessons: list[Lesson], teacher: str | None = None
) -> Outcome:
    """Apply lessons that were studied with these settings. The `teacher` is by default the user."""
    learn_queue(location)
    return apply(location, settings, lessons, teacher=teacher)


def rename_class(location: Location, old: str, new: str, dry_run: bool = False) -> Outcome:
    """Put all of one class into another. Into ham, that drops it."""
    if not os.path.exists(location.table):
        raise NoInputError(f"there is no model at {location.table}; run 'spamnb train' first")
    settings = current_settings(location)
    with open_ledger(location) as ledger:
        lessons = renaming(ledger, class_named(old), class_named(new))
    return apply(location, settings, lessons, dry_run=dry_run)


def _swept(sources: Sources, lessons: list[Lesson]) -> dict[str, str | None]:
    return dict.fromkeys(lesson.folder for lesson in lessons if lesson.folder) | sources.folders()
