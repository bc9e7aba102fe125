"""One message as it was given to learn."""

from typing import NamedTuple

from spamnb.store.ledger import Content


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
    # The label is the owner's word.
    is_vouched: bool = False
    # It is new, unread and has our header, so where it lies may be only our own verdict.
    waits: bool = False
    # The verdict in our header: "" for none, and None if the message was not opened.
    verdict: str | None = None
    # When it arrived, by its store; and its age, by its header where that has a date.
    arrived: float | None = None
    dated: float | None = None
    # See `Item.may_linger`.
    may_linger: bool = False
    # The identity of the filter's report that was around it, under which a ledger may have it.
    former: bytes | None = None
    # For a report given as spam: what is learned in its place, each with it as the `wrapper`.
    attached: "tuple[Lesson, ...]" = ()
    wrapper: bytes | None = None
