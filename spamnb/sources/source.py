"""What every source offers, and the messages that it gives."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol


class Item(NamedTuple):
    """One message, and what its source says of it. It can be sent to a worker."""

    # For people and `--json`: the path as given, or "path:N" for the Nth message or row of a file.
    name: str
    # None until its source has fetched it, or if it has a `reader`.
    data: bytes | None
    label: str | None = None
    # UTF-8 text, never to be taken for mail.
    is_text: bool = False
    # What the ledger calls its mailbox, folder, index or sheet; None for a message by itself.
    folder: str | None = None
    # The file that it lies in.
    path: str | None = None
    # Names it within its folder, whatever its flags, and never names another.
    handle: str = ""
    # Its flags, where its source has any. See `labels_of` for its keywords.
    is_read: bool = True
    is_deleted: bool = False
    keywords: str = ""
    # In seconds since the epoch.
    arrived: float | None = None
    # For a message that is left for a worker to open: how, and about how many bytes it has.
    reader: "Callable[[Item], bytes] | None" = None
    size: int = 0
    # Its source keeps a message that was moved away, with no mark, as Thunderbird does for IMAP.
    may_linger: bool = False
    # The label is the owner's word.
    is_vouched: bool = False
    # Which kind of ham it is, where more than two classes are named.
    class_name: str | None = None
    # How reading it has gone wrong. Only its header may be parsed now.
    failure: str = ""

    def read(self) -> bytes:
        if self.data is not None:
            return self.data
        assert self.reader, "its source has not fetched it"
        return self.reader(self)


class Skipped(NamedTuple):
    """Something in a source that is not read."""

    name: str
    # A short phrase, the same for all of a kind, so that a summary can count them.
    reason: str
    # False for what a healthy mailbox holds (indexes, deleted mail), which cron need not hear of.
    is_fault: bool = False


def size_of(item: Item | Skipped) -> int:
    """The bytes that it takes once it is read."""
    return 0 if isinstance(item, Skipped) else len(item.data or b"") or item.size


def unless_deleted(item: Item | Skipped) -> Item | Skipped:
    return Skipped(item.name, "deleted") if isinstance(item, Item) and item.is_deleted else item


class Source(Protocol):
    """Lists and reads messages. A subclass needs only `name` and `items`."""

    # For people: as it was given.
    name: str
    # What the ledger calls it, if it is a folder even while empty. `open_source` takes this too.
    folder: str | None = None
    # How many bytes must be read to list it, where that is quickly known.
    size: float = math.inf
    # Whether it is no fault to find nothing in it.
    may_be_empty: bool = False
    # Whether nobody has looked at each message, even at one that lies in no folder.
    is_bulk: bool = True

    @abstractmethod
    def items(self) -> Iterator[Item | Skipped]:
        """Everything in it, in order. What has a handle may be left for `fetch`."""

    def fetch(self, wanted: Iterator[Item | Skipped]) -> Iterator[Item | Skipped]:
        """Make these of its items readable. It runs in the listing process, not in a worker."""
        return wanted

    def neighbours(self) -> "list[tuple[Source, str | None]]":
        """Its trash, and the folders within it that `items` leaves out, with their roles."""
        return []
