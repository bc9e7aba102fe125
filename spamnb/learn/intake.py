"""From the sources that a user names to lessons: identified, labelled and tokenized messages."""

import hashlib
import json
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from spamnb.errors import DataError, SpamnbError, UsageError
from spamnb.features.cases import recipe, row_to_case, to_case
from spamnb.mail import stores
from spamnb.mail.fields import split
from spamnb.mail.identity import identity
from spamnb.mail.message import Message
from spamnb.mail.mime import parse_split
from spamnb.mail.stamp import is_stamped
from spamnb.mail.stores import Item, Skipped
from spamnb.models.base import Settings
from spamnb.parallel import Stages, ordered_map
from spamnb.store.history import DAY
from spamnb.store.ledger import Change, Content, pack
from spamnb.store.sightings import Sighting

REVIEW_DAYS = 3
AWAITING_REVIEW = "waiting to be reviewed (unread, and filed by our own verdict)"


class Sources(NamedTuple):
    spam: tuple[str, ...] = ()
    ham: tuple[str, ...] = ()
    labelled: tuple[str, ...] = ()
    table: str | None = None
    # The name of the spam label in a Takeout whose language we do not know.
    spam_label: str | None = None
    forget: tuple[str, ...] = ()
    # Learn even mail that awaits review.
    unreviewed: bool = False

    def paths(self) -> list[str]:
        return [*self.spam, *self.ham, *self.labelled, *self.forget, *filter(None, [self.table])]


class Lesson(NamedTuple):
    source: str
    identity: bytes
    # None to forget it.
    label: str | None
    # None when the ledger has no need of it.
    content: Content | None
    folder: str | None = None
    stamp: str = ""
    subject: str = ""


# Wraps the stream of results, to show progress.
Watcher = Callable[[Iterator[Lesson | Skipped]], Iterable[Lesson | Skipped]]


class Memory:
    """What the ledger knows already, so that a sweep reads and tokenizes only what is new."""

    def __init__(
        self, settings: Settings, known: dict[bytes, Change], sightings: Collection[Sighting]
    ) -> None:
        self.known = known
        self.recipe = recipe(settings)
        self.by_stamp = {(s.folder, s.stamp): s.identity for s in sightings if s.stamp}
        self.places = {sighting[:3] for sighting in sightings}

    def has_no_need(self, item: Item, message: bytes) -> bool:
        change = self.known.get(message)
        if change and change.recipe != self.recipe:
            return False
        return (item.folder, message, item.label) in self.places or (
            change is not None and change.label == item.label
        )

    def recall(self, item: Item) -> Lesson | None:
        """The lesson of a file that is as it was, without opening it."""
        if item.folder and item.stamp:
            message = self.by_stamp.get((item.folder, item.stamp))
            if message and self.has_no_need(item, message):
                return Lesson(item.source, message, item.label, None, item.folder, item.stamp)
        return None


def read_lessons(
    sources: Sources, settings: Settings, memory: Memory | None = None
) -> Iterator[Lesson | Skipped]:
    """In the order of the sources: labelled ones, then ham, then spam."""
    if (settings.tokens == "table") != bool(sources.table) and sources.paths():
        had, given = ("mail", "a table") if sources.table else ("a table", "mail")
        raise UsageError(f"this model learns from {had}, and cannot also learn from {given}")
    if sources.paths().count("-") > 1:
        raise UsageError("standard input can be named only once")
    if sources.table:
        yield from _rows(sources.table, settings)
        return
    recalled = []

    def unfamiliar() -> Iterator[Item | Skipped]:
        for item in read_items(sources):
            if memory and isinstance(item, Item) and (lesson := memory.recall(item)):
                recalled.append(lesson)
            else:
                yield item

    reviewed_before = float("inf") if sources.unreviewed else time.time() - REVIEW_DAYS * DAY
    stages = _stages(settings, memory, reviewed_before)
    yield from ordered_map(stages, unfamiliar(), stores.size_of)
    yield from recalled


def gather(results: Iterable[Lesson | Skipped]) -> tuple[list[Lesson], list[Skipped]]:
    found = list(results)
    return [r for r in found if isinstance(r, Lesson)], [r for r in found if isinstance(r, Skipped)]


def study(item: Item, settings: Settings) -> Lesson | Skipped:
    """The lesson of one message."""
    read, fill = _stages(settings, None, float("inf"))
    lesson: Lesson | Skipped = fill(read(item))
    return lesson


def _stages(settings: Settings, memory: Memory | None, reviewed_before: float) -> Stages:
    def read(item: Item | Skipped) -> tuple[Lesson | Skipped, Message | None]:
        """One odd message never ends a batch: it is skipped, with the reason."""
        if isinstance(item, Skipped):
            return item, None
        try:
            raw = stores.read(item)
            if item.label and (item.unread_since or 0) > reviewed_before and is_stamped(raw):
                return Skipped(item.source, AWAITING_REVIEW), None
            head, body = split(raw, item.is_text)
            if not head and not body.strip():
                return Skipped(item.source, "empty"), None
            key = identity(head, body)
            is_needed = item.label and not (memory and memory.has_no_need(item, key))
            lesson = Lesson(item.source, key, item.label, None, item.folder, item.stamp or "")
            return lesson, parse_split(head, body) if is_needed else None
        except SpamnbError as error:
            return Skipped(item.source, str(error), is_fault=True), None

    def fill(parsed: tuple[Lesson | Skipped, Message | None]) -> Lesson | Skipped:
        lesson, message = parsed
        if isinstance(lesson, Skipped) or not message:
            return lesson
        subject = (message.subject or message.text)[:80]
        return lesson._replace(content=pack(to_case(message, settings)), subject=subject)

    return read, fill


def read_items(sources: Sources) -> Iterator[Item | Skipped]:
    """The messages of the sources, each with its label."""
    for path in sources.labelled:
        yield from stores.read_labelled(path, sources.spam_label)
    for label, paths in (("ham", sources.ham), ("spam", sources.spam), (None, sources.forget)):
        for path in paths:
            for item in stores.read_path(path, with_junk=label != "ham"):
                yield item._replace(label=label) if isinstance(item, Item) else item


@lru_cache(maxsize=1)
def labelled_table(path: str) -> "stores.Table":
    """Kept, since a pipe cannot be read once for its columns and again for its rows."""
    return stores.read_table(path, labelled=True)


def _rows(path: str, settings: Settings) -> Iterator[Lesson]:
    """Equal rows are separate cases, so a row is known by its table and its place in it."""
    table, columns = labelled_table(path), settings.columns
    if set(table.columns) != set(columns):
        raise DataError(f"{path} does not have the model's columns: {', '.join(columns)}")
    whole = hashlib.sha256(json.dumps([row.attributes for row in table.rows]).encode()).digest()
    for place, row in enumerate(table.rows):
        row_id = hashlib.sha256(b"%d %s" % (place, whole)).digest()[:16]
        yield Lesson(row.source, row_id, row.label, pack(row_to_case(row.attributes, settings)))
