"""Handing the model what is due: the owner's word at once, and the rest once it has been seen."""

import os
from collections.abc import Iterator

from spamnb.errors import DataError
from spamnb.features.cases import recipe
from spamnb.learn.dropping import unlike_ham
from spamnb.learn.intake import TRASHED, awaits_review, study
from spamnb.learn.runs import current_settings, teach
from spamnb.models.base import CLASSES, Settings
from spamnb.sources import Item
from spamnb.store.ledger import open_ledger
from spamnb.store.lesson import Lesson
from spamnb.store.tracking import Copy, Tracked
from spamnb.watch.visit import LARGE_BYTES, Visit, side_of

# An interrupted run loses no more work than this.
_AT_A_TIME = 1000


def learn(visit: Visit) -> None:
    """A lesson is ticked off after the ledger has it. To give it twice changes nothing."""
    tracker, location = visit.tracker, visit.location
    settings = current_settings(location)
    is_lost = not os.path.exists(location.table)
    if is_lost or tracker.recipe != recipe(settings):
        with tracker.transaction():
            # A model that is there may have been given a later word than ours.
            tracker.teach_again(with_words=is_lost)
            tracker.set(recipe=recipe(settings))
    due = _due(visit)
    for _ in visit.voice.progress(_teach(visit, due, settings), "Learning", len(due)):
        pass
    _look_in_the_trash(visit, settings)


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
        for message, item in visit.read(due[number::batches]):
            try:
                lesson = study(
                    item._replace(label=message.label, arrived=message.arrived), settings
                )
                class_name = message.class_name if message.label == "ham" else ""
                is_word = bool(message.is_word)
                lessons.append(lesson._replace(is_vouched=is_word, class_name=class_name or None))
                message.identity = lesson.identity
            except DataError as error:
                visit.voice.warn(str(error))
            taught.append(message)
            yield
        _apply(visit, settings, lessons)
        with visit.tracker.transaction():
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
