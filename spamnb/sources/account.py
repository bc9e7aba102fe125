"""A set of folders between which mail can be moved: an IMAP account, or a tree of Maildirs."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Protocol

from spamnb.errors import SpamnbError, UnavailableError
from spamnb.sources.source import Item, Skipped

# How much of a body a glance holds, at the least.
GLANCE_BYTES = 3072
# The IMAP keywords by which a mail program passes on what its user said.
_KEYWORDS = {"$junk": "spam", "junk": "spam", "$notjunk": "ham", "nonjunk": "ham"}
# So many of the newest in the trash are followed.
IN_THE_TRASH = 500


def labels_of(keywords: Iterable[str]) -> str:
    """Those that the keywords stand for, sorted, with a space between."""
    return " ".join(sorted({_KEYWORDS.get(keyword.lower(), "") for keyword in keywords})).strip()


class BusyError(UnavailableError):
    """The server refuses for now. `seconds` is how long it asked to be left alone, or 0."""

    status = os.EX_TEMPFAIL

    def __init__(self, message: str, seconds: float = 0) -> None:
        super().__init__(message)
        self.seconds = seconds


class UntrustedError(UnavailableError):
    """Nothing was sent, since the server may be an impostor."""


class FolderError(UnavailableError):
    """One folder, which the message names, cannot be read. The others still can."""


class MoveError(SpamnbError):
    """The message was not moved, and is still where it was."""

    status = os.EX_TEMPFAIL


class UnconfirmedError(MoveError):
    """It may have been copied all the same, so it must not be tried again."""


class Cursor(NamedTuple):
    """What an account needs to take up a folder where it left off."""

    # While this stays the same, so does the handle of each message.
    epoch: str
    # Messages numbered below this are left out.
    floor: int = 0
    # Changes with any change in the folder. Empty where that cannot be relied on.
    token: str = ""


class Account(Protocol):
    """A message that has gone by the time that it is wanted is passed over in silence.

    One that is there but cannot be read is given as `Skipped`, and may be asked for again.
    """

    # The same however the account was spelled, and enough to open it again.
    name: str
    # Lies between the title of a folder and that of one inside it.
    separator: str

    def folders(self) -> dict[str, str | None]:
        """Each folder with its role, or None if it is not to be read. The inbox is first.

        The roles are inbox, junk, trash, sent, all, and archive for any other that holds good mail.
        """

    def resolve(self, name: str) -> str:
        """The folder that a person means by this, whether or not it exists yet."""

    def title(self, folder: str) -> str:
        """The folder's name, for people."""

    def path_of(self, folder: str) -> str:
        """Its real path or its URL, by which the ledger knows it."""

    def create(self, folder: str) -> None: ...

    def survey(
        self, folder: str, cursor: Cursor | None, newest: int
    ) -> tuple[Cursor, list[Item] | None]:
        """Its messages with their handles and flags, or None if nothing has changed.

        A new cursor may leave out all but the `newest`.
        """

    def glance(self, folder: str, handles: Iterable[str]) -> Iterator[Item | Skipped]:
        """Each with its handle, size and time; of its bytes, at least its header and some more."""

    def read(
        self, folder: str, sizes: Mapping[str, int], abridged: bool = False
    ) -> Iterator[tuple[str, Item | Skipped]]:
        """By handle. If `abridged`, large attachments may be cut short."""

    def move(self, folder: str, handle: str, target: str) -> bool:
        """With its bytes, flags and date. False if it has gone or is marked as deleted."""

    def finish_move(self, folder: str, handle: str) -> bool:
        """Remove the original of a message whose move was cut short after the copy was made."""

    def deliver(self, raw: bytes) -> None:
        """Put a message of our own in the inbox, unread. After a `MoveError` it is not there."""

    def wait(self, seconds: float) -> None:
        """Sleep until a folder may differ from any survey since the last wait; this long at most.

        So mail that came in the middle of a pass, too late to be judged, brings on another.
        """

    def close(self) -> None:
        """Close the connection. The next use opens it again."""
