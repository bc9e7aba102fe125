"""Learning what waits in the queue. Every learner does so first, which keeps lessons in order."""

from spamnb.errors import SpamnbError, UsageError
from spamnb.learn.intake import study
from spamnb.learn.teaching import Outcome, apply, current_settings
from spamnb.models.base import Settings
from spamnb.sources import Skipped
from spamnb.sources.mailboxes import files
from spamnb.store import queue
from spamnb.store.lesson import Lesson
from spamnb.store.location import Location


def learn_queue(location: Location) -> Outcome | None:
    """As one run, in which a message has the last label that it was given.

    The files go last. To learn them again after a crash changes nothing.
    """
    if not queue.waiting(location):
        return None
    with queue.taking(location):
        settings = current_settings(location)
        if settings.tokens == "table":
            raise UsageError(f"{location.table} learns from a --table, but mail is in its queue")
        lessons, teachers, skipped, done = {}, set(), [], []
        for path in queue.waiting(location):
            try:
                label, teacher, raw = queue.read(path)
                lesson = _study(raw, label, settings)
            except MemoryError:
                # It must not hold up the rest, and a learner with a higher limit may come.
                continue
            done.append(path)
            if isinstance(lesson, Skipped):
                skipped.append(lesson)
            else:
                lessons[lesson.identity] = lesson
                teachers.add(teacher)
        teacher = ", ".join(sorted(teachers))
        outcome = apply(location, settings, [*lessons.values()], teacher=teacher, is_patient=False)
        queue.remove(location, done)
    return outcome._replace(skipped=skipped + outcome.skipped)


def _study(raw: bytes, label: str, settings: Settings) -> Lesson | Skipped:
    try:
        item = files.single("-", iter([raw]))
        return item if isinstance(item, Skipped) else study(item._replace(label=label), settings)
    except SpamnbError as error:
        return Skipped("-", str(error), is_fault=True)
