"""From the sources that a user names to lessons: identified, labelled and tokenized messages."""

import hashlib
import json
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from spamnb.errors import DataError, UsageError
from spamnb.features.cases import recipe, row_to_case, to_case
from spamnb.guard import Stages, guarded
from spamnb.mail import wrapped
from spamnb.mail.arrival import day_of, verdict_on
from spamnb.mail.identity import identity, split
from spamnb.mail.last_resort import parse_or_header
from spamnb.mail.message import Message
from spamnb.mail.mime import parse
from spamnb.mail.route import is_from_outside
from spamnb.models.base import Case, Settings
from spamnb.sources import Item, Skipped, Sources, home_of
from spamnb.sources.classes import label_and_class
from spamnb.store import moves, sightings
from spamnb.store.history import DAY
from spamnb.store.ledger import Ledger
from spamnb.store.lesson import Lesson
from spamnb.store.packing import pack, unpack

_REVIEW_TIME = 3 * DAY
AWAITING_REVIEW = "waiting to be reviewed (unread, and filed by our own verdict)"
_PUT_BACK = "put back, which teaches nothing until you move or mark it"
# The `action` with which a lesson reaches the plan if a watch has moved the message to where it
# lies, or has found it in the trash.
PLACED, TRASHED = "placed", "trashed"
# Wraps the stream of results, to show progress.
Progress = Callable[[Iterator[Any]], Iterable[Any]]


class Memory:
    """What the ledger knows already, so that a sweep reads and tokenizes only what is new."""

    def __init__(self, ledger: Ledger, is_whole: bool = True) -> None:
        """Unless it `is_whole`, it knows only what a watch has placed."""
        known = ledger.known() if is_whole else {}
        self._known = {c.wrapper: c for c in known.values() if c.wrapper} | known
        self._recipe = recipe(ledger.settings())
        settled = [s for s in sightings.current(ledger) if not s.is_held] if is_whole else []
        self._identities = {(s.folder, s.fingerprint): s.identity for s in settled if s.fingerprint}
        self.placed = moves.placed(ledger)
        self._places = {sighting[:3] for sighting in settled}

    def has_no_need(self, lesson: Lesson) -> bool:
        """Whether the ledger can do without the message's tokens."""
        change = self._known.get(lesson.identity)
        if change and change.recipe != self._recipe:
            return False
        return (lesson.folder, lesson.identity, lesson.label) in self._places or (
            change is not None and change.label == lesson.label
        )

    def recall(self, item: Item) -> Lesson | None:
        """The lesson of a message that is as it was, without reading it."""
        if key := self._identities.get((item.folder or "", item.fingerprint)):
            lesson = Lesson(item.name, key, item.label, None, item.folder, item.fingerprint)
            if self.has_no_need(lesson):
                return lesson._replace(class_name=item.class_name) if item.class_name else lesson
        return None


def read_lessons(
    sources: Sources, settings: Settings, memory: Memory | None = None
) -> Iterator[Lesson | Skipped]:
    """In the order of the sources, but for what is recalled, which comes last."""
    if (settings.tokens == "table") != bool(sources.sheet) and sources.names:
        had, given = ("mail", "a --table") if sources.sheet else ("a --table", "mail")
        raise UsageError(f"this model learns from {had}, and cannot also learn from {given}")
    if sources.sheet:
        yield from _rows(sources, settings)
        return
    recalled = []

    def is_unfamiliar(item: Item | Skipped) -> bool:
        if memory and isinstance(item, Item) and (lesson := memory.recall(item)):
            recalled.append(lesson)
            return False
        return True

    stages = studying(settings, memory, may_wait=not sources.unreviewed)
    yield from (lesson for _, lesson in guarded(stages, sources.read(is_unfamiliar)))
    yield from recalled


def parted(results: Iterable[Lesson | Skipped]) -> tuple[list[Lesson], list[Skipped]]:
    found = list(results)
    return [r for r in found if isinstance(r, Lesson)], [r for r in found if isinstance(r, Skipped)]


def read_cases(
    sources: Sources, settings: Settings, progress: Progress = iter
) -> tuple[list[tuple[Lesson, Case]], list[Skipped]]:
    """For a caller with no ledger: what a train would learn, and what it would leave out."""
    found, skipped = parted(progress(read_lessons(sources, settings)))
    skipped += [Skipped(lesson.name, AWAITING_REVIEW) for lesson in found if lesson.waits]
    lessons = [each for lesson in found if not lesson.waits for each in lesson.attached or [lesson]]
    if not lessons:
        raise sources.nothing_found(skipped)
    cases = unpack(lesson.content for lesson in lessons if lesson.content)
    return list(zip(lessons, cases, strict=True)), skipped


def study(item: Item, settings: Settings) -> Lesson:
    """The lesson of one message that the owner has pointed at."""
    [(_, lesson)] = guarded(studying(settings), [item._replace(is_vouched=True)])
    if isinstance(lesson, Lesson):
        return lesson
    raise DataError(f"cannot learn {lesson.name}: {lesson.reason}")


def identified(items: Iterable[Item | Skipped]) -> Iterator[tuple[Item | Skipped, bytes | None]]:
    """Each message with the identity under which it is learned, if it can be read."""
    for item, found in guarded([identify], items):
        yield item, None if isinstance(found, Skipped) else found


def identify(item: Item) -> bytes:
    """For a caller that is behind a guard."""
    return identity(*split(unwrapped(item), item.is_text))


def unwrapped(item: Item) -> bytes:
    return item.read() if item.is_text else wrapped.original(item.read())


def awaits_review(item: Item, verdict: str) -> bool:
    """Whether where it lies may be no more than the verdict in its header."""
    return bool(item.label and verdict) and (item.unread_since or 0) > time.time() - _REVIEW_TIME


def studying(settings: Settings, memory: Memory | None = None, may_wait: bool = False) -> Stages:
    """From a message to its lesson, for a guard. If it `may_wait`, it may be held for review."""

    def read(item: Item) -> tuple[Lesson, Message | None] | Skipped:
        outer, raw = item.read(), unwrapped(item)
        head, body = split(raw, item.is_text)
        if not head and not body.strip():
            return Skipped(item.name, "empty")
        verdict = "" if item.is_text else verdict_on(outer)
        may_be_report = item.label == "spam" and not item.failure
        reported = wrapped.reported(raw) if may_be_report else []
        lesson = Lesson(
            item.name,
            identity(head, body),
            item.label,
            None,
            item.folder,
            item.fingerprint,
            is_vouched=item.is_vouched,
            home=home_of(item) if item.is_vouched else None,
            waits=may_wait and awaits_review(item, verdict),
            verdict=verdict,
            arrived=item.arrived,
            dated=day_of(head) or item.arrived,
            may_linger=item.may_linger,
            class_name=item.class_name,
            former=None if raw is outer else identity(*split(outer)),
            is_hearsay=bool(reported) and is_from_outside(head),
            is_row=item.is_text and bool(item.folder),
        )
        if memory and item.folder and (place := (lesson.identity, item.label)) in memory.placed:
            if memory.placed[place]:
                return Skipped(item.name, _PUT_BACK)
            waits = may_wait and awaits_review(item, item.label or "")
            lesson = lesson._replace(action=PLACED, waits=waits)
        if not item.label or (memory and memory.has_no_need(lesson)):
            return lesson, None
        if reported:
            lesson = lesson._replace(attached=tuple(inside(lesson, each) for each in reported))
        return lesson, parse_or_header(raw, item.is_text, item.failure)[1]

    def inside(report: Lesson, raw: bytes) -> Lesson:
        key = identity(*split(raw))
        return filled(report._replace(identity=key, wrapper=report.identity), parse(raw))

    def filled(lesson: Lesson, message: Message | None) -> Lesson:
        if not message:
            return lesson
        subject = (message.subject or message.text)[:80]
        return lesson._replace(content=pack(to_case(message, settings)), subject=subject)

    return read, lambda parsed: filled(*parsed)


def _rows(sources: Sources, settings: Settings) -> Iterator[Lesson]:
    """Equal rows are separate cases, so a row is known by its sheet and its place in it."""
    sheet, columns = sources.cases, settings.columns
    if set(sheet.columns) != set(columns):
        raise DataError(f"{sources.sheet} does not have the model's columns: {', '.join(columns)}")
    whole = hashlib.sha256(json.dumps([row.attributes for row in sheet.rows]).encode()).digest()
    for place, row in enumerate(sheet.rows):
        row_id = hashlib.sha256(b"%d %s" % (place, whole)).digest()[:16]
        label, class_name = label_and_class(row.label or "")
        content = pack(row_to_case(row.attributes, settings))
        yield Lesson(row.name, row_id, label, content, class_name=class_name, is_row=True)
