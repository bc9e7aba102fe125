"""From the sources that a user names to lessons: identified, labelled and tokenized messages."""

import hashlib
import json
import time
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from spamnb import sources as stores
from spamnb.errors import DataError, SpamnbError, UsageError
from spamnb.features.cases import row_to_case, to_case
from spamnb.learn.lesson import Lesson
from spamnb.learn.memory import Memory
from spamnb.mail import wrapped
from spamnb.mail.arrival import day_of, verdict_on
from spamnb.mail.identity import identity, split
from spamnb.mail.message import Message
from spamnb.mail.mime import parse
from spamnb.models.base import Settings
from spamnb.parallel import Stages, ordered_map
from spamnb.sources import Item, Skipped
from spamnb.store.history import DAY
from spamnb.store.ledger import pack

_REVIEW_TIME = 3 * DAY
AWAITING_REVIEW = "waiting to be reviewed (unread, and filed by our own verdict)"
# More files than this under one label come from a glob, and nobody has looked at each.
MOST_NAMED = 20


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


# Wraps the stream of results, to show progress.
Watcher = Callable[[Iterator[Lesson | Skipped]], Iterable[Lesson | Skipped]]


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

    by_label = {"ham": sources.ham, "spam": sources.spam, None: sources.forget}
    in_bulk = {label for label, paths in by_label.items() if len(paths) > MOST_NAMED}
    stages = _stages(settings, memory, not sources.unreviewed, in_bulk)
    yield from ordered_map(stages, unfamiliar(), stores.size_of)
    yield from recalled


def gather(results: Iterable[Lesson | Skipped]) -> tuple[list[Lesson], list[Skipped]]:
    """For a caller with no ledger: what a train would learn, and what it would leave out."""
    lessons: list[Lesson] = []
    skipped = []
    for result in results:
        if isinstance(result, Skipped):
            skipped.append(result)
        elif result.waits:
            skipped.append(Skipped(result.source, AWAITING_REVIEW))
        else:
            lessons += result.attached or [result]
    return lessons, skipped


def study(item: Item, settings: Settings) -> Lesson | Skipped:
    """The lesson of one message that the owner has pointed at."""
    read, fill = _stages(settings, None, False, set())
    lesson: Lesson | Skipped = fill(read(item))
    return lesson if isinstance(lesson, Skipped) else lesson._replace(is_vouched=True)


def identify(item: Item) -> bytes | None:
    """The identity under which a message is learned, if it can be read."""
    try:
        return identity(*split(wrapped.original(stores.read(item)), item.is_text))
    except SpamnbError:
        return None


def awaits_review(item: Item, verdict: str) -> bool:
    """Whether where it lies may be no more than the verdict in its header."""
    return bool(item.label and verdict) and (item.unread_since or 0) > time.time() - _REVIEW_TIME


def _stages(
    settings: Settings, memory: Memory | None, may_wait: bool, in_bulk: set[str | None]
) -> Stages:
    def read(item: Item | Skipped) -> tuple[Lesson | Skipped, Message | None]:
        """One odd message never ends a batch: it is skipped, with the reason."""
        if isinstance(item, Skipped):
            return item, None
        try:
            outer = stores.read(item)
            raw = outer if item.is_text else wrapped.original(outer)
            head, body = split(raw, item.is_text)
            if not head and not body.strip():
                return Skipped(item.source, "empty"), None
            verdict = "" if item.is_text else verdict_on(outer)
            lesson = Lesson(
                item.source,
                identity(head, body),
                item.label,
                None,
                item.folder,
                item.stamp or "",
                is_vouched=not item.folder and item.label not in in_bulk,
                waits=may_wait and awaits_review(item, verdict),
                verdict=verdict,
                arrived=item.arrived,
                dated=day_of(head) or item.arrived,
                may_linger=item.may_linger,
                former=None if raw is outer else identity(*split(outer)),
            )
            if not item.label or (memory and memory.has_no_need(lesson)):
                return lesson, None
            if item.label == "spam" and (reported := wrapped.reported(raw)):
                lesson = lesson._replace(attached=tuple(inside(lesson, each) for each in reported))
            return lesson, parse(raw, item.is_text)
        except SpamnbError as error:
            return Skipped(item.source, str(error), is_fault=True), None

    def inside(report: Lesson, raw: bytes) -> Lesson:
        key = identity(*split(raw))
        return filled(report._replace(identity=key, wrapper=report.identity), parse(raw))

    def filled(lesson: Lesson, message: Message) -> Lesson:
        subject = (message.subject or message.text)[:80]
        return lesson._replace(content=pack(to_case(message, settings)), subject=subject)

    def fill(parsed: tuple[Lesson | Skipped, Message | None]) -> Lesson | Skipped:
        lesson, message = parsed
        return filled(lesson, message) if message and isinstance(lesson, Lesson) else lesson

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
