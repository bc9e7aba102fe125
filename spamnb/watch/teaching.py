"""Handing the model what is due: the owner's word at once, and the rest once it has been seen."""

import os
from collections.abc import Iterator

from spamnb.features.cases import recipe
from spamnb.learn.dropping import unlike_ham
from spamnb.learn.intake import TRASHED, awaits_review, studying
from spamnb.learn.runs import current_settings, teach
from spamnb.models.base import CLASSES, Settings
from spamnb.sources import Item, Skipped
from spamnb.store.ledger import Ledger, open_ledger
from spamnb.store.lesson import Lesson
from spamnb.store.tracking import Copy, Tracked, Tracker
from spamnb.watch.visit import LARGE_BYTES, Visit, side_of

# An interrupted run loses no more work than this.
_AT_A_TIME = 1000


def learn(visit: Visit) -> None:
    """A lesson is ticked off after the ledger has it. To give it twice changes nothing."""
    tracker, location = visit.tracker, visit.location
    settings = current_settings(location)
    with open_ledger(location) as ledger:
        is_same = (tracker.recipe, tracker.origin) == (recipe(settings), ledger.origin())
        if not (is_same and os.path.exists(location.table)):
            _start_again(tracker, ledger, settings)
    due = _due(visit)
    for _ in visit.voice.progress(_teach(visit, due, settings), "Learning", len(due)):
        pass
    _look_in_the_trash(visit, settings)


def _start_again(tracker: Tracker, ledger: Ledger, settings: Settings) -> None:
    """For a model that was lost or trained anew, or whose tokens are stale."""
    # The model may have been given a later word than ours.
    said = {change.identity: change.label for change in ledger.vouched()}
    with tracker.transaction():
        for message in tracker.words():
            if said.get(message.identity or b"", message.label) != message.label:
                message.is_word = False
                tracker.save(message)
        tracker.teach_again()
        tracker.set(recipe=recipe(settings), origin=ledger.origin())


def _due(visit: Visit) -> list[tuple[Tracked, Copy]]:
    tracker = visit.tracker
    if tracker.has_old_to_teach():
        for label in CLASSES:
            tracker.pass_over(label, tracker.newest, LARGE_BYTES)
    due = []
    for message in tracker.untaught():
        copies = visit.live_copies(message.id)
        if copies and (message.is_word or _lies_at_rest(message, copies)):
            due.append((message, copies[-1]))
    return due


def _lies_at_rest(message: Tracked, copies: list[Copy]) -> bool:
    """Whether its place is evidence, and more than our own verdict."""
    unread_since = None if any(copy.is_read for copy in copies) else message.arrived
    item = Item("", None, message.label, unread_since=unread_since)
    # Old mail that we move has been learned as ham, which must not stand meanwhile.
    own = "" if message.is_old else message.verdict
    return (
        message.size <= LARGE_BYTES
        and all(side_of(copy.role) == message.side for copy in copies)
        and not awaits_review(item, message.stamped or own)
    )


def _teach(visit: Visit, due: list[tuple[Tracked, Copy]], settings: Settings) -> Iterator[None]:
    """In equal batches, so that the last is as large as any, and is followed by a refit."""
    batches = -(-len(due) // _AT_A_TIME)
    for number in range(batches):
        lessons: list[Lesson] = []
        taught = []
        for message, lesson in visit.work_on(studying(settings), due[number::batches]):
            if isinstance(lesson, Skipped):
                visit.voice.warn(f"cannot learn {lesson.name}: {lesson.reason}")
            else:
                class_name = message.class_name if message.label == "ham" else ""
                is_word = bool(message.is_word)
                lessons.append(lesson._replace(is_vouched=is_word, class_name=class_name or None))
                message.identity = lesson.identity
            taught.append(message)
            yield
        _apply(visit, settings, lessons)
        with open_ledger(visit.location) as ledger, visit.tracker.transaction():
            # These lessons may have begun the model.
            visit.tracker.set(origin=visit.tracker.origin or ledger.origin())
            for message in taught:
                message.is_taught = True
                visit.tracker.save(message)


def _look_in_the_trash(visit: Visit, settings: Settings) -> None:
    if not (trashed := visit.tracker.trashed()):
        return
    identities = {message.identity for message in trashed if message.identity}
    with open_ledger(visit.location) as ledger:
        changes = ledger.latest_of(() if settings.classic else identities).values()
        ham = [change for change in changes if change.label == "ham" and not change.is_vouched]
        dropped = {c.identity for c in unlike_ham(visit.location, ledger, ham)} if ham else set()
    lessons = [Lesson("(trashed)", key, None, None, action=TRASHED) for key in dropped]
    _apply(visit, settings, lessons)
    with visit.tracker.transaction():
        for message in trashed:
            # What is forgotten is learned again if it comes back.
            message.trash, message.is_taught = "seen", message.identity not in dropped
            visit.tracker.save(message)


def _apply(visit: Visit, settings: Settings, lessons: list[Lesson]) -> None:
    if lessons:
        summary = teach(visit.location, settings, lessons).plan.summary()
        if summary and visit.tracker.is_introduced:
            visit.voice.say(f"{summary[0].upper()}{summary[1:]}.")
