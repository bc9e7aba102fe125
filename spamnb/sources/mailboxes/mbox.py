"""Splitting an mbox of any variant into its messages."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from spamnb import limits
from spamnb.errors import SpamnbError
from spamnb.mail.stamp import header_of

# Many writers leave "From " unquoted in a body, so the word alone does not start a message.
# The line must carry the usual date, or be a sender or another kind of date with a header below.
# Editors turn spaces into tabs and no-break spaces; such a line needs a date and a header.
_FROM_LINE = re.compile(
    rb"""From (?<![^\n]From) (?:
        [ ] [^\n]{0,300}? (?:[A-Z][a-z]{2}[ ]{1,9}){2} \d\d?[ ]{1,9}\d\d?:\d\d [^\n]{0,60} \n
      | (?: [ ] \S{0,300}+ [ \t\r]{0,9}
          | (?:[ \t] | \xc2?\xa0) (?=[^\n]{0,300}\d:\d\d) (?=[^\n]{0,300}\d{4}) [^\n]{0,300}+
        ) \n (?=[!-9;-~]{1,80}:)
    )""",
    re.VERBOSE,
)
# More than `_FROM_LINE` can need to see.
_LOOKAHEAD = 1024
_BLANK_LINE = re.compile(rb"\n\r?\n")
_FROM = re.compile(rb"From(?<=[\n>]From)[ \t\xa0\xc2]")
# The first field that a mail store adds, or else the end of the header.
_STORE_FIELD = re.compile(rb"\n(?=[\r\nCX])(?:\r?\n|(Content-[Ll]ength:|X-Mozilla-Status:))")
_FIELD = rb"[!-9;-~]{1,80}:"
_LINE_ENDS = re.compile(rb"[\r\n]{0,8}")
_CONTENT_LENGTH = rb"\nContent-[Ll]ength:[ \t]*(\d{1,12})[ \t\r]*\n"
_MOZILLA_STATUS = rb"\nX-Mozilla-Status: *([0-9A-Fa-f]{4})\s"
_MOZILLA_EXPUNGED = 0x0008
_QUOTED_FROM = rb"(?m)^>(?=>*From )"
# A substitution takes many times the memory of the short lines that it changes.
_UNQUOTE_BYTES = 2**16


class Entry(NamedTuple):
    """One message of an mbox."""

    from_line: bytes
    # Cut one byte past `limits.MESSAGE_BYTES`, so that the parser sees that there was more.
    # None when it is that long and has no header.
    data: bytes | None
    # False if it is sure to have no X-Mozilla-Status header.
    may_have_status: bool = False

    def is_expunged(self) -> bool:
        """Whether Thunderbird has moved or deleted it."""
        if not self.may_have_status:
            return False
        # A From line with no sender is Thunderbird's own, and then so is the topmost status.
        is_thunderbirds = self.from_line.split()[1:2] in ([], [b"-"])
        status = re.search(_MOZILLA_STATUS, self._header(is_whole=is_thunderbirds))
        return bool(status and int(status[1], 16) & _MOZILLA_EXPUNGED)

    def is_folder_data(self) -> bool:
        """Whether this first message of an mbox is the one where UW-IMAP keeps its state."""
        header = self._header(is_whole=False)
        return b"\nX-IMAP:" in header and b"FOLDER INTERNAL DATA" in header

    def _header(self, is_whole: bool) -> bytes:
        """All of it, or only the fields above Received, which no sender can have written."""
        header = b"\n" + header_of(self.data or b"")
        return header if is_whole else header.partition(b"\nReceived:")[0] + b"\n"


def as_mbox(head: bytes, rest: Iterator[bytes]) -> Iterator[bytes] | None:
    """The stream from its first From line on, or None if `head` does not begin an mbox."""
    if b"\n" not in head:
        # Mail programs of the classic Mac OS end their lines with a carriage return alone.
        head = head.replace(b"\r", b"\n")
        rest = (chunk.replace(b"\r", b"\n") for chunk in rest)
    start = first_from_line(head)
    return None if start is None else chain([head[start:]], rest)


def starts_late(head: bytes) -> bool:
    """Whether messages follow a first line that is no header, such as a title."""
    if re.match(_FIELD, head.removeprefix(b"\xef\xbb\xbf").lstrip()) or b"\0" in head[:512]:
        return False
    return any(re.match(_FIELD, head[line.end() :][:99]) for line in _FROM_LINE.finditer(head))


def without_envelope(data: bytes) -> bytes:
    """One whole message, less what an mbox would have added to it."""
    start = first_from_line(data)
    if start is None:
        return data
    start = data.index(b"\n", start) + 1
    return _unquote(data[start : _before_separator(data, start, len(data))])


def split(chunks: Iterator[bytes]) -> Iterator[Entry]:
    """Split a stream that begins with a From line, holding about one message at a time."""
    window = _Window(chunks)
    buffer = window.buffer
    while window.fill(_LOOKAHEAD) or buffer:
        start = buffer.find(b"\n") + 1
        from_line = bytes(buffer[:start])
        # The first "From " usually begins the next message, and then nothing needs unquoting.
        first = found.start() if (found := _FROM.search(buffer, start)) else -1
        end = window.next_from_line(max(first, start))
        if window.overflowed:
            entry = Entry(from_line, window.overflow, may_have_status=True)
        else:
            entry, end = _cut_entry(window, from_line, end, first < end)
        if window.failure and end == len(buffer):
            break
        del buffer[:end]
        yield entry
    if window.failure:
        raise window.failure


class _Window:
    """The part of a stream that has been read and not yet handed on."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.chunks = chunks
        self.buffer = bytearray()
        # Whether the last search had to drop the beginning of its message, and that beginning.
        self.overflowed = False
        self.overflow: bytes | None = None
        # Kept until the whole messages that were read before it have been handed on.
        self.failure: SpamnbError | None = None

    def fill(self, size: int) -> bool:
        """Read until `size` bytes are held; False if the stream ends first."""
        try:
            while len(self.buffer) < size and (chunk := next(self.chunks, b"")):
                self.buffer += chunk
        except SpamnbError as error:
            self.failure = error
        return len(self.buffer) >= size

    def next_from_line(self, position: int) -> int:
        """Where the next From line begins, from `position` on, or else where the stream ends."""
        buffer = self.buffer
        self.overflowed, self.overflow = False, None
        while not (found := _FROM_LINE.search(buffer, position)):
            position = max(position, len(buffer) - _LOOKAHEAD)
            if not self.fill(len(buffer) + 1):
                return len(buffer)
            if self.overflowed or position > limits.MESSAGE_BYTES + _LOOKAHEAD:
                if not self.overflowed:
                    self.overflow = _cut_to_limit(buffer, buffer.find(b"\n") + 1)
                    self.overflowed = True
                del buffer[: position - 1]
                position = 1
        return found.start()

    def boundary_at(self, position: int) -> int | None:
        """Where the next message begins, if only line ends lie between `position` and it."""
        self.fill(position + _LOOKAHEAD)
        if position > len(self.buffer) or not (gap := _LINE_ENDS.match(self.buffer, position)):
            return None
        end = gap.end()
        return end if end == len(self.buffer) or _FROM_LINE.match(self.buffer, end) else None


def _cut_entry(
    window: _Window, from_line: bytes, end: int, may_be_quoted: bool
) -> tuple[Entry, int]:
    """The first message in the window, and where it ends: at `end`, unless it gives its length."""
    buffer, start = window.buffer, len(from_line)
    has_store_header = bool((field := _STORE_FIELD.search(buffer, start - 1, end)) and field[1])
    if has_store_header and (counted := _counted_end(window, start, end)):
        data, end = bytes(buffer[start : counted[0]]), counted[1]
    else:
        data = bytes(memoryview(buffer)[start : _before_separator(buffer, start, end)])
        if may_be_quoted:
            data = _unquote(data)
    kept = data if len(data) <= limits.MESSAGE_BYTES else _cut_to_limit(data, 0)
    return Entry(from_line, kept, has_store_header), end


def _cut_to_limit(data: bytes | bytearray, start: int) -> bytes | None:
    if not re.match(_FIELD, data[start : start + _LOOKAHEAD]):
        return None
    return bytes(memoryview(data)[start : start + limits.MESSAGE_BYTES + 1])


def _counted_end(window: _Window, start: int, end: int) -> tuple[int, int] | None:
    """Where Content-Length says that the message ends, and where the next then begins."""
    buffer = window.buffer
    blank = _BLANK_LINE.search(buffer, start - 1, end)
    length = blank and re.search(_CONTENT_LENGTH, bytes(buffer[start - 1 : blank.end()]))
    if not blank or not length:
        return None
    stop = blank.end() + int(length[1])
    # A sender can write this header too, so it counts only if a message ends exactly there.
    boundary = stop <= limits.MESSAGE_BYTES and window.boundary_at(stop)
    return (stop, boundary) if boundary else None


def first_from_line(head: bytes) -> int | None:
    start = len(head) - len(head.removeprefix(b"\xef\xbb\xbf").lstrip(b"\r\n"))
    return start if _FROM_LINE.match(head[start : start + _LOOKAHEAD]) else None


def _before_separator(data: bytes | bytearray, start: int, end: int) -> int:
    """Where a message ends without the empty line that an mbox puts after it."""
    if data.endswith(b"\n\n", start, end):
        return end - 1
    return end - 2 if data.endswith(b"\n\r\n", start, end) else end


def _unquote(data: bytes) -> bytes:
    if b">From " not in data:
        return data
    blocks, start = [], 0
    while start < len(data):
        end = data.find(b"\n", start + _UNQUOTE_BYTES) + 1 or len(data)
        blocks.append(re.sub(_QUOTED_FROM, b"", data[start:end]))
        start = end
    return b"".join(blocks)
