"""One message on its way from a source to the ledger."""

from typing import NamedTuple

from spamnb.store.packing import Content


class Lesson(NamedTuple):
    """Intake fills it in, and the plan adds the last two fields. See `Item` for those it shares."""

    name: str
    identity: bytes
    # None to forget it.
    label: str | None
    # None when the ledger has no need of it.
    content: Content | None
    folder: str | None = None
    fingerprint: str = ""
    subject: str = ""
    is_vouched: bool = False
    # The Maildir that it lies in, if it is vouched for.
    home: str | None = None
    # It is new, unread and has our header, so where it lies may be only our own verdict.
    waits: bool = False
    # The verdict in our header: "" for none, and None if the message was not opened.
    verdict: str | None = None
    # When it arrived, by its source; and its age, by its header where that has a date.
    arrived: float | None = None
    dated: float | None = None
    may_linger: bool = False
    # The identity of the filter's report that was around it, under which a ledger may have it.
    former: bytes | None = None
    # For a report given as spam: what is learned in its place, each with it as the `wrapper`.
    attached: "tuple[Lesson, ...]" = ()
    wrapper: bytes | None = None
    # The report came from outside, so its sender, and not the owner, chose what is attached.
    is_hearsay: bool = False
    class_name: str | None = None
    is_row: bool = False
    # What it does to the model, as "learned" or "moved", and the time from which it ages.
    action: str = ""
    learned: float = 0
