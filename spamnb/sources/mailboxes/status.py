"""The headers that a mail store adds to a message, told apart from a sender's forgeries."""

import re

_MOZILLA_STATUS = rb"\nX-Mozilla-Status: *([0-9A-Fa-f]{4})\s"
_MOZILLA_EXPUNGED = 0x0008


def header_block(data: bytes) -> bytes:
    """The header lines of a message, each of them after a line feed."""
    blank = re.search(rb"(?m)^\r?\n", data)
    return b"\n" + data[: blank.start() if blank else None]


def is_expunged(from_line: bytes, data: bytes) -> bool:
    """Whether Thunderbird has moved or deleted this message of an mbox."""
    headers = header_block(data)
    # A From line with no sender is Thunderbird's own, and then so is the topmost status.
    if from_line.split()[1:2] not in ([], [b"-"]):
        headers = _above_received(headers)
    status = re.search(_MOZILLA_STATUS, headers)
    return bool(status and int(status[1], 16) & _MOZILLA_EXPUNGED)


def is_folder_data(data: bytes) -> bool:
    """Whether this first message of an mbox is the one where UW-IMAP keeps its state."""
    headers = _above_received(header_block(data))
    return b"\nX-IMAP:" in headers and b"FOLDER INTERNAL DATA" in headers


def _above_received(headers: bytes) -> bytes:
    """The headers that no sender can have written."""
    return headers.partition(b"\nReceived:")[0] + b"\n"
