"""From the sources that a user names to lessons: identified, labelled and tokenized messages."""

import hashlib
import json
import time
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

from spamnb.errors import DataError, UsageError
from spamnb.features.cases import row_to_case, to_case
from spamnb.features.origin import origin_of
from spamnb.guard import Stages, guarded
from spamnb.learn.recognizing import traits_of
from spamnb.mail import wrapped
from spamnb.mail.arrival import day_of
from spamnb.mail.bounces import is_bounce
from spamnb.mail.fields import raw_fields
from spamnb.mail.identity import identity, split
from spamnb.mail.last_resort import parse_or_header
from spamnb.mail.message import Message
from spamnb.mail.mime import parse
from spamnb.mail.route import is_from_outside
from spamnb.models.base import SENT, Case, Settings
from spamnb.sources import Item, Skipped, Sources
from spamnb.sources.classes import label_and_class
from spamnb.store.history import DAY
from spamnb.store.lesson import Basis, Lesson
from spamnb.store.packing import pack, unpack

_REVIEW_TIME = 3 * DAY
AWAITING_REVIEW = "waiting to be reviewed (unread, and filed by our own verdict)"
# Wraps the stream of results, to show progress.
Progress = Callable[[Iterator[Any]], Iterable[Any]]


class Parsed(NamedTuple):
    raw: bytes
    message: Message
    is_text: bool


def read_lessons(
    sources: Sources,
    settings: Settings,
    taught: Container[tuple[bytes, str]] = (),
    must_read: Callable[[Item | Skipped], bool] | None = None,
) -> Iterator[tuple[Item, Lesson | Skipped]]:
    """Each message with its lesson, in the order of the sources."""
    if (settings.tokens == "table") != bool(sources.sheet) and sources.names:
        had, given = ("mail", "a --table") if sources.sheet else ("a --table", "mail")
        raise UsageError(f"this model learns from {had}, and cannot also learn from {given}")
    if sources.sheet:
        return ((Item(row.name, None), row) for row in _rows(sources, settings))
    return guarded(studying(settings, taught), sources.read(must_read))


def read_cases(
    sources: Sources, settings: Settings, progress: Progress = iter
) -> tuple[list[tuple[Lesson, Case]], list[Skipped]]:
    """For a caller with no ledger: what a train would learn, and what it would leave out."""
    lessons, skipped = list[Lesson](), []
    for _, found in progress(read_lessons(sources, settings)):
        if isinstance(found, Skipped):
            skipped.append(found)
        elif found.waits and not sources.unreviewed:
            skipped.append(Skipped(found.name, AWAITING_REVIEW))
        else:
            # What came from outside is what the filter had to judge.
            lessons += found.attached if found.attached and not found.is_hearsay else [found]
    if not lessons:
        raise sources.nothing_found(skipped)
    cases = unpack(lesson.content for lesson in lessons if lesson.content)
    return list(zip(lessons, cases, strict=True)), skipped


def study(item: Item, settings: Settings) -> Lesson:
    """The lesson of one message, as the owner's word."""
    [(_, lesson)] = guarded(studying(settings), [item._replace(is_vouched=True)])
    if isinstance(lesson, Lesson):
        return lesson
    raise DataError(f"cannot learn {lesson.name}: {lesson.reason}")


def identified(items: Iterable[Item | Skipped]) -> Iterator[tuple[Item | Skipped, bytes | None]]:
    """Each message with the identity under which it is learned, if it can be read."""
    for item, found in guarded([identify], items):
        yield item, None if isinstance(found, Skipped) else found


def identify(item: Item) -> bytes:
    """The identity of one message. It parses mail, so it must run behind a guard."""
    return identity(*split(unwrapped(item), item.is_text))


def unwrapped(item: Item) -> bytes:
    return item.read() if item.is_text else wrapped.original(item.read())


def with_handles(items: Iterable[Item | Skipped]) -> set[str]:
    """The handles of a folder's messages. Those that have none are read."""
    handles: set[str] = set()

    def lacks_handle(item: Item | Skipped) -> bool:
        if isinstance(item, Item) and item.handle and not item.is_deleted:
            handles.add(item.handle)
        return isinstance(item, Item) and not item.handle

    for _, key in identified(filter(lacks_handle, items)):
        handles.add(handle_in_file(key or b"", handles))
    return handles


def handle_in_file(key: bytes, taken: Container[str]) -> str:
    """Copies are numbered, since a message that is moved back shows as one more."""
    return next(handle for n in count() if (handle := f"{key.hex()} {n}") not in taken)


def awaits_review(is_read: bool, arrived: float | None) -> bool:
    """Of a message that we have judged: whether the owner may not have seen it yet."""
    return not is_read and (arrived or 0) > time.time() - _REVIEW_TIME


def studying(settings: Settings, taught: Container[tuple[bytes, str]] = ()) -> Stages:
    """From a message to its lesson, for a guard.

    One in a folder is not tokenized if its identity and label are among those `taught`.
    """

    def read(item: Item) -> tuple[Lesson, Parsed | None] | Skipped:
        outer, raw = item.read(), unwrapped(item)
        head, body = split(raw, item.is_text)
        if not head and not body.strip():
            return Skipped(item.name, "empty")
        key, may_be_report = identity(head, body), item.label == "spam" and not item.failure
        reported = wrapped.reported(raw) if may_be_report else []
        traits = traits_of(item, (head, body) if head and raw is outer else None)
        lesson = Lesson(
            item.name,
            key,
            item.label,
            basis=Basis.WORD if item.is_vouched else Basis.PLACE,
            class_name=item.class_name,
            dated=day_of(head) or item.arrived,
            is_row=item.is_text and bool(item.folder),
            waits=bool(traits.stamped) and awaits_review(item.is_read, item.arrived),
            traits=traits._replace(identity=key),
            former=None if raw is outer else identity(*split(outer)),
            is_hearsay=bool(reported) and (is_from_outside(head) or is_bounce(raw_fields(head)[0])),
        )
        if item.label == SENT:
            return lesson._replace(content=pack(Case(b"", {}, origin_of(raw, is_sent=True)))), None
        if not item.label or (item.folder and (key, item.label) in taught):
            return lesson, None
        if reported:
            lesson = lesson._replace(attached=tuple(inside(lesson, each) for each in reported))
        return lesson, Parsed(*parse_or_header(raw, item.is_text, item.failure), item.is_text)

    def inside(report: Lesson, raw: bytes) -> Lesson:
        head, body = split(raw)
        key, dated = identity(head, body), day_of(head) or (report.traits and report.traits.arrived)
        lesson = report._replace(identity=key, wrapper=report.identity, dated=dated)
        return filled(lesson, Parsed(raw, parse(raw), False))

    def filled(lesson: Lesson, parsed: Parsed | None) -> Lesson:
        if not parsed:
            return lesson
        raw, message, is_text = parsed
        # A sender must not choose whom we stop trusting.
        origin = None if is_text or (lesson.wrapper and lesson.is_hearsay) else origin_of(raw)
        content = pack(to_case(message, settings)._replace(origin=origin))
        return lesson._replace(content=content, subject=(message.subject or message.text)[:80])

    return read, lambda parsed: filled(*parsed)


def _rows(sources: Sources, settings: Settings) -> Iterator[Lesson]:
    """Equal rows are separate cases, so a row is known by its sheet and its place in it."""
    sheet = sources.cases.spelled_as(columns := settings.columns)
    if set(sheet.columns) != set(columns):
        raise DataError(f"{sources.sheet} does not have the model's columns: {', '.join(columns)}")
    whole = hashlib.sha256(json.dumps([row.attributes for row in sheet.rows]).encode()).digest()
    for place, row in enumerate(sheet.rows):
        row_id = hashlib.sha256(b"%d %s" % (place, whole)).digest()[:16]
        label, class_name = label_and_class(row.label or "")
        content = pack(row_to_case(row.attributes, settings))
        yield Lesson(row.name, row_id, label, content, class_name=class_name, is_row=True)
