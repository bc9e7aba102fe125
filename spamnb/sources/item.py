"""One message, as found in a mail store."""

import os
from typing import NamedTuple


class Item(NamedTuple):
    """Where a message is and what its store says of it. Small enough to send to a worker."""

    # For people and `--json`: the path as given, or "path:N" for the Nth message or row of a file.
    source: str
    # The message, or None for a plain file at `source` that `read` opens only when it is needed.
    data: bytes | None
    # "spam" or "ham" where the store carries labels.
    label: str | None = None
    # The cell of a sheet: UTF-8 text, never to be taken for mail.
    is_text: bool = False
    # The real path of the mailbox, folder, index or sheet; None for a message named by itself.
    folder: str | None = None
    # Stays the same while a message with a file of its own is unchanged, whatever its flags.
    stamp: str | None = None
    # When a Maildir message that is still unread arrived, in seconds since the epoch.
    unread_since: float | None = None
    # When any Maildir message arrived.
    arrived: float | None = None
    # Its store keeps a message that was moved away, with no mark, as Thunderbird does for IMAP.
    may_linger: bool = False


class Skipped(NamedTuple):
    """Something in a store that is not read."""

    source: str
    # A short phrase, the same for all of a kind, so that a summary can count them.
    reason: str
    # False for what a healthy store holds (indexes, deleted mail), which cron need not hear of.
    is_fault: bool = False


def size_of(item: Item | Skipped) -> int:
    """The bytes that it takes once it is read."""
    if isinstance(item, Skipped):
        return 0
    try:
        return os.path.getsize(item.source) if item.data is None else len(item.data)
    except OSError:
        return 0
