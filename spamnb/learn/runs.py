"""train and update. Each commits to the ledger first, and then brings the table up to date."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from spamnb.errors import DataError, SpamnbError, UsageError
from spamnb.features.cases import recipe
from spamnb.learn.applying import Outcome, apply, completing, current_settings, outcome_of, record
from spamnb.learn.catch_up import catch_up
from spamnb.learn.classes import renaming
from spamnb.learn.intake import Progress
from spamnb.learn.plan import Plan
from spamnb.learn.queued import learn_queue
from spamnb.learn.recovery import set_aside
from spamnb.learn.spawn_learner import login_name
from spamnb.learn.sweep import Sweep
from spamnb.models.base import CLASSES, Settings
from spamnb.sources import Sources
from spamnb.sources.classes import class_named
from spamnb.store import account_locks, files, host_copy
from spamnb.store.accounts import account_names
from spamnb.store.copies import Copies, Folder
from spamnb.store.digests import Digests
from spamnb.store.ledger import open_ledger
from spamnb.store.lesson import Lesson
from spamnb.store.location import Location
from spamnb.store.messages import Messages
from spamnb.store.table import Table, no_model

__all__ = ["Outcome", "current_settings", "rename_class", "teach", "train", "update"]


def train(
    location: Location, sources: Sources, settings: Settings, progress: Progress = iter
) -> Outcome:
    """Build a model from these messages alone."""
    host_copy.refuse_own_ledger(location)
    with _folders_of(location, sources) as folders:
        watched = {path: folder for path, folder in folders.items() if folder.account}
        sweep = Sweep(sources, settings, watched)
        sweep.read(None, progress)
        return _train(location, sources, settings, sweep)


def _train(location: Location, sources: Sources, settings: Settings, sweep: Sweep) -> Outcome:
    if not (lessons := sweep.all_read):
        raise sources.nothing_found(sweep.skipped)
    ready = [lesson for lesson in lessons if sources.unreviewed or not lesson.waits]
    _check_classes(ready, lessons, sources)
    is_of_rows = all(lesson.is_row for lesson in lessons)
    settings = settings._replace(from_sheet=is_of_rows, text_columns=sources.text_columns() or ())
    if settings.from_sheet and location.chosen_by != "--model" and _is_of_mail(location):
        raise UsageError(
            f"{location.table} is your model of mail, which a sheet would replace; "
            "name a model for the sheet with --model"
        )
    key = os.urandom(8).hex()
    with files.locked_for_refit(location), files.locked(location):
        before, notices = set_aside(location, key)
        with (
            open_ledger(location, create=True) as ledger,
            ledger.database.holding("refit", "table"),
        ):
            with ledger.transaction():
                now = time.time()
                Messages(ledger.database).start_afresh()
                digests = Digests(ledger.database).identities()
                plan = Plan(
                    sweep.follow(ledger, now), {}, set(), recipe(settings), now, (), digests
                )
                _check_classes(plan.steps, lessons, sources)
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
            del lessons, ready
            sweep.let_go()
            plan.let_go()
            with completing():
                after = catch_up(location, ledger)
            doubted = ledger.count_doubted()
    outcome = outcome_of(plan, sweep)
    return outcome._replace(before=before, after=after, notices=notices, doubted=doubted)


def _check_classes(learned: list[Lesson], read: list[Lesson], sources: Sources) -> None:
    labels = {lesson.label for lesson in learned}
    # Two classes of good mail need no spam.
    is_sorting = len({it.class_name for it in learned}) > 1 and not sources.by_label["spam"]
    if not is_sorting and (missing := next((c for c in CLASSES if c not in labels), None)):
        given = " or ".join(source.name for source in sources.by_label[missing])
        advice = "to learn one class at a time, use the command update"
        if any(lesson.waits and lesson.label == missing for lesson in read):
            advice = "what is there is new and unread, so look through it, or add --unreviewed"
        raise DataError(
            f"train needs both ham and spam, but found no {missing}{given and ' in '}{given} "
            f"to learn; {advice}"
        )


@contextmanager
def _folders_of(
    location: Location, sources: Sources, takes_turn: bool = True
) -> Iterator[dict[str, Folder]]:
    """Those that the ledger knows. Meanwhile `watch` files nothing in the ones that are given, or
    its moves could pass for the owner's.
    """
    folders, names = {}, {}
    # A train replaces a ledger that is damaged.
    with suppress(DataError), open_ledger(location) as ledger:
        folders, names = Copies(ledger.database).folders(), account_names(ledger.database)
    accounts = {folders[path].account for path in sources.folders() if path in folders}
    with ExitStack() as turns:
        for number in sorted(filter(None, accounts)) if takes_turn else ():
            turns.enter_context(account_locks.turn(location, names[number]))
        yield folders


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
    settings, exists = current_settings(location), os.path.exists(location.table)
    if not exists and (sources.forget or not sources.mail):
        raise no_model(location.table)
    with _folders_of(location, sources, takes_turn=not dry_run) as folders:
        sweep = Sweep(sources, settings, folders)
        with open_ledger(location) as ledger:
            sweep.read(ledger, progress)
        # A Maildir that is empty tonight is no fault, but a model is never made of nothing.
        may_be_empty = not sources.sheet and all(source.may_be_empty for source in sources.mail)
        has_mail = sweep.lessons or sweep.held_back or any(sweep.listings.values())
        if not has_mail and not (may_be_empty and (exists or sweep.skipped)):
            raise sources.nothing_found(sweep.skipped)
        if sources.text_columns() and not settings.text_columns:
            new_settings = {**new_settings, "text_columns": sources.text_columns()}
        outcome = apply(location, settings, sweep, new_settings, dry_run, purge, teacher)
    return outcome._replace(skipped=(queued.skipped if queued else []) + outcome.skipped)


def teach(
    location: Location, settings: Settings, lessons: list[Lesson], teacher: str | None = None
) -> Outcome:
    """Apply lessons that were studied with these settings. The `teacher` is by default the user."""
    learn_queue(location)
    return apply(location, settings, lessons, teacher=teacher)


def rename_class(location: Location, old: str, new: str, dry_run: bool = False) -> Outcome:
    """Put all of one class into another. Into ham, that drops it."""
    settings = current_settings(location)
    if not os.path.exists(location.table):
        raise no_model(location.table)
    with open_ledger(location) as ledger:
        lessons = renaming(ledger, class_named(old), class_named(new))
    return apply(location, settings, lessons, dry_run=dry_run)
