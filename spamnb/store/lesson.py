"""One message on its way from a source to the ledger."""

from enum import IntEnum
from typing import NamedTuple

from spamnb.models.base import SENT
from spamnb.store.packing import Content


class Basis(IntEnum):
    """The grounds for a label, from the weakest. The ledger stores these numbers."""

    # None: the lesson only brings fresh tokens.
    RENEWAL = 0
    # The message lies in a folder of that label, which is evidence that may be doubted.
    PLACE = 1
    # The same, in a folder that had been given to `--forget`.
    PLACE_AGAIN = 2
    # The owner seems to have moved it. That is their word, unless they have given one before.
    HINT = 3
    # The owner has named, moved or marked it.
    WORD = 4


class Traits(NamedTuple):
    """What tells which message a copy is."""

    # A hash of its header and of the start of its body, which takes little to download.
    key: bytes | None
    # A hash that stays the same even if a mail program rewrites the message.
    mark: bytes | None
    # The ledger's, once the message has been read whole.
    identity: bytes | None
    size: int
    arrived: float | None
    # The verdict in our header, if delivery added one.
    stamped: str
    # The same for all mail from one address, or through one mailing list.
    sender: int = 0


class Lesson(NamedTuple):
    """Intake fills it in, and the plan adds the last two fields. See `Item` for those it shares."""

    name: str
    identity: bytes
    # None to forget it.
    label: str | None
    # None when the ledger has no need of it.
    content: Content | None = None
    basis: int = Basis.PLACE
    class_name: str | None = None
    subject: str = ""
    # Its age, by its header where that has a date.
    dated: float | None = None
    is_row: bool = False
    # It is spam only in that it was deleted unopened.
    is_deleted: bool = False
    # It is new, unread and has our header, so where it lies may be only our own verdict.
    waits: bool = False
    # For one that lies in a folder, `message` is its number in the ledger.
    traits: Traits | None = None
    message: int | None = None
    # Another identity under which the ledger may have it: that of a filter's report around it,
    # or its own before a mail program rewrote it.
    former: bytes | None = None
    # For a report given as spam: what is learned in its place, each with it as the `wrapper`.
    attached: "tuple[Lesson, ...]" = ()
    wrapper: bytes | None = None
    # The report came from outside, so its sender, and not the owner, chose what is attached.
    is_hearsay: bool = False
    # When the owner gave it, if it has waited while other hosts could learn.
    given: float = 0
    # What it does to the model, as "learned" or "moved", and the time from which it ages.
    action: str = ""
    learned: float = 0

    @property
    def is_vouched(self) -> bool:
        return self.basis >= Basis.HINT

    def recipe(self, usual: str) -> str:
        """How its content is made. Sent mail has no tokens, so it is stored apart."""
        return SENT if self.label == SENT else usual
