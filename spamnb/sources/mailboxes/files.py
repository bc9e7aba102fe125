"""The messages in one file: a mailbox, a single message or plain text."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from spamnb import limits
from spamnb.errors import DataError, LimitError, NoInputError
from spamnb.sources.chunks import read_chunks
from spamnb.sources.mailboxes import foreign, mbox
from spamnb.sources.source import Item, Skipped

_EMLX_LENGTH = re.compile(rb"(\d{1,10}) *\r?\n")
# More than a From line or an emlx count takes.
_WRAPPING_BYTES = 2**10
_MISPLACED_START = (
    "a mailbox whose first line is not a From line; remove or mend what is above the first one"
)
_DOUBTFUL_START = "its From line has an odd space, so a sender may have written it and its labels"


def read_file(path: str, folder: str, is_named: bool) -> Iterator[Item | Skipped]:
    """Every message in a file that the user named, or that lies in `folder`."""
    chunks = read_chunks(path)
    try:
        head = next(chunks, b"")
        if mailbox := mbox.as_mbox(head, chunks):
            yield from read_mbox(path, mailbox, folder, is_named)
        elif mbox.starts_late(head) and not _EMLX_LENGTH.match(head):
            yield Skipped(path, _MISPLACED_START, is_fault=True)
        else:
            yield single(path, chain([head], chunks), None if is_named else folder, path)
    except NoInputError:
        if is_named:
            raise
        yield unreadable(path)
    except DataError as error:
        yield _damaged(path, error)


def read_mbox(
    path: str, chunks: Iterator[bytes], folder: str, is_named: bool, has_labels: bool = False
) -> Iterator[Item | Skipped]:
    """Every message in a stream that begins with a From line."""
    entries = mbox.split(chunks)
    first: list[mbox.Entry] = []
    try:
        try:
            first.extend(islice(entries, 2))
        except DataError:
            yield from (_stored(f"{path}:1", entry, folder, path, True) for entry in first)
            raise
        if len(first) == 1:
            yield _stored(path, first[0], None if is_named else folder, path, True)
            return
        for number, entry in enumerate(chain(first, entries), 1):
            if has_labels and number > 1 and not entry.from_line.startswith(b"From "):
                yield Skipped(f"{path}:{number}", _DOUBTFUL_START, is_fault=True)
            else:
                yield _stored(f"{path}:{number}", entry, folder, path, number == 1)
    except DataError as error:
        yield _damaged(path, error)


def read_single(path: str, folder: str | None) -> Item | Skipped:
    """A file or standard input that is one message, whatever lines it holds."""
    try:
        return single(path, read_chunks(path), folder, None if path == "-" else path)
    except DataError as error:
        return _damaged(path, error)


def read_bytes(path: str) -> bytes:
    """The message that is a file of its own."""
    data = _whole_message(path, read_chunks(path))
    if data is None:
        raise LimitError(f"{path} is {too_large(path).reason}, the limit for one message.")
    if reason := foreign.why_not_mail(data):
        raise DataError(f"{path} is {reason}.")
    return data


def single(
    name: str, chunks: Iterator[bytes], folder: str | None = None, path: str | None = None
) -> Item | Skipped:
    head = next(chunks, b"")
    if mbox.first_from_line(head) is None and (reason := foreign.why_not_mail(head)):
        return Skipped(name, reason, is_fault=True)
    return _found(name, _whole_message(name, chain([head], chunks)), folder, path)


def text(
    name: str, content: str, label: str | None = None, folder: str | None = None
) -> Item | Skipped:
    data = content.strip().encode(errors="replace")
    if len(data) > limits.MESSAGE_BYTES:
        return too_large(name)
    return Item(name, data, label, True, folder) if data else empty(name)


def empty(name: str) -> Skipped:
    return Skipped(name, "empty")


def too_large(name: str) -> Skipped:
    return Skipped(name, f"larger than {limits.MESSAGE_BYTES // 2**20} MB", is_fault=True)


def unreadable(name: str) -> Skipped:
    return Skipped(name, "missing or unreadable", is_fault=True)


def _damaged(name: str, error: DataError) -> Skipped:
    if isinstance(error, LimitError):
        return Skipped(name, str(error).removeprefix(f"{name} ").rstrip("."), is_fault=True)
    return Skipped(name, "compressed data cut short or damaged", is_fault=True)


def _whole_message(path: str, chunks: Iterator[bytes]) -> bytes | None:
    """Mail is cut one byte past the limit, for the parser to see. Other text that long is None."""
    pieces, size = [], 0
    while size <= limits.MESSAGE_BYTES + _WRAPPING_BYTES and (chunk := next(chunks, b"")):
        pieces.append(chunk)
        size += len(chunk)
    if size > limits.MESSAGE_BYTES and not foreign.has_header(_unwrapped(path, pieces[0])):
        return None
    data = b"".join(pieces)
    pieces.clear()
    return _unwrapped(path, data)[: limits.MESSAGE_BYTES + 1]


def _unwrapped(path: str, data: bytes) -> bytes:
    if length := _EMLX_LENGTH.match(data):
        end = length.end() + int(length[1])
        if path.lower().endswith(".emlx") or data.startswith(b"<?xml", end):
            return data[length.end() : end]
    return mbox.without_envelope(data)


def _found(name: str, data: bytes | None, folder: str | None, path: str | None) -> Item | Skipped:
    if data is None:
        return too_large(name)
    return (
        Item(name, data, None, False, folder, path) if data and not data.isspace() else empty(name)
    )


def _stored(
    name: str, entry: mbox.Entry, folder: str | None, path: str, is_first: bool
) -> Item | Skipped:
    if entry.is_expunged():
        return Skipped(name, "deleted")
    if is_first and entry.is_folder_data():
        return Skipped(name, "index or housekeeping")
    return _found(name, entry.data, folder, path)
