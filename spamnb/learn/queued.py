"""Learning what waits in the queue. Every learner does so first, which keeps lessons in order."""

import os

from spamnb.errors import DataError, UsageError
from spamnb.guard import guarded
from spamnb.learn.applying import Outcome, apply, current_settings
from spamnb.learn.intake import studying
from spamnb.sources import Item
from spamnb.sources.chunks import reading
from spamnb.sources.mailboxes import files
from spamnb.store import queue
from spamnb.store.lesson import Lesson
from spamnb.store.location import Location


def learn_queue(location: Location) -> Outcome | None:
    """As one run, in which a message has the last label that it was given.

    The files go last. To learn them again after a crash changes nothing. One that cannot be
    learned is set aside, so that it holds up no other.
    """
    if not queue.waiting(location):
        return None
    with queue.taking(location):
        settings = current_settings(location)
        if settings.tokens == "table":
            raise UsageError(f"{location.table} learns from a --table, but mail is in its queue")
        lessons, teachers, skipped, done = {}, set(), [], []
        for item, lesson in guarded(studying(settings), map(_item, queue.waiting(location))):
            path = item.name
            if isinstance(lesson, Lesson):
                given = queue.time_of(path) if location.shared else 0
                lessons[lesson.identity] = lesson._replace(name="-", given=given)
                teachers.add(queue.teacher_of(path))
                done.append(path)
            elif lesson.is_fault:
                skipped.append(lesson._replace(name=queue.set_aside(path)))
            else:
                done.append(path)
        teacher = ", ".join(sorted(teachers))
        outcome = apply(location, settings, [*lessons.values()], teacher=teacher, is_patient=False)
        queue.remove(location, done)
    return outcome._replace(skipped=skipped + outcome.skipped)


def _item(path: str) -> Item:
    label, size = queue.label_of(path), os.path.getsize(path)
    return Item(path, None, label, reader=_read, size=size, is_vouched=True)


def _read(item: Item) -> bytes:
    with reading(item.name):
        found = files.single("-", iter([queue.message_in(item.name)]))
    if isinstance(found, Item):
        return found.read()
    if found.is_fault:
        raise DataError(found.reason)
    return b""
