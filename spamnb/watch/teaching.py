"""Handing the model what is due: the owner's word at once, and the rest once it has been seen."""

import os
from collections.abc import Iterator

from spamnb.features.cases import recipe
from spamnb.learn.following import is_held_back, is_settled, lesson_of
from spamnb.learn.intake import studying
from spamnb.learn.runs import current_settings, teach
from spamnb.models.base import SENT, Settings
from spamnb.sources import Skipped
from spamnb.store.accounts import AccountNotes
from spamnb.store.copies import Copy
from spamnb.store.lesson import Lesson
from spamnb.store.location import Location
from spamnb.store.messages import Message, Messages
from spamnb.watch.options import Output
from spamnb.watch.reader import LARGE_BYTES, MailReader

# An interrupted run loses no more work than this.
_AT_A_TIME = 1000
# Of larger sent mail only the start is fetched.
_SENT_BYTES = 2**16


def learn(location: Location, reader: MailReader, notes: AccountNotes, output: Output) -> None:
    """In equal batches, so that the last is as large as any, and is followed by a refit."""
    store, settings = Messages(notes.database), current_settings(location)
    store.share_out(notes.id, notes.newest, LARGE_BYTES)
    due = [
        (message, copies[-1])
        for message in store.to_watch(notes.id, recipe(settings), LARGE_BYTES)
        if is_settled(message) and not is_held_back(message)
        if not (settings.classic and message.is_deleted)
        if (copies := reader.own_copies(message, message.to_learn_from))
    ]
    # With no lesson, a run still looks at the trash, and brings back a table that was lost.
    has_other_work = bool(store.trashed()) or not os.path.exists(location.table)
    batches = max(-(-len(due) // _AT_A_TIME), has_other_work)

    def teach_all() -> Iterator[None]:
        for number in range(batches):
            lessons = []
            for message, read in _studied(reader, settings, due[number::batches]):
                if isinstance(read, Skipped):
                    output.warn(f"cannot learn {read.name}: {read.reason}")
                    store.set(message, state="taught", recipe=recipe(settings))
                else:
                    lessons.append(lesson_of(message, read))
                yield
            summary = teach(location, settings, lessons).plan.summary()
            if summary and notes.is_introduced:
                output.say(f"{summary[0].upper()}{summary[1:]}.")

    for _ in output.progress(teach_all(), "Learning", len(due)):
        pass


def _studied(
    reader: MailReader, settings: Settings, due: list[tuple[Message, Copy]]
) -> Iterator[tuple[Message, Lesson | Skipped]]:
    """Of sent mail only the header is needed, so large attachments are not fetched."""
    large = {m.id: (m, copy) for m, copy in due if m.label == SENT and m.size > _SENT_BYTES}
    yield from reader.work_on(studying(settings), large.values(), abridged=True)
    yield from reader.work_on(studying(settings), (it for it in due if it[0].id not in large))
