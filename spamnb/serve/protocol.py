"""Reading a spamd request from the bytes that arrive. No input or output happens here."""

import os
import re
import zlib
from typing import NamedTuple

HEAD_BYTES = 8192
# The most that spamc will send. It holds both before and after decompression.
BODY_BYTES = 256 * 2**20

SCORING_VERBS = ("CHECK", "SYMBOLS", "REPORT", "REPORT_IFSPAM", "PROCESS", "HEADERS")
_BARE_VERBS = ("PING", "SKIP")
_FIRST_LINE = re.compile(r"([A-Z_]+) SPAMC/1\.([0-9]{1,2})")
_END_OF_HEAD = re.compile(rb"\n\r?\n")


class Refusal(Exception):
    """Answered with one line that has this sysexits.h status."""

    def __init__(self, reason: str, status: int = os.EX_PROTOCOL) -> None:
        super().__init__(reason)
        self.status = status


class Request(NamedTuple):
    verb: str
    # The x of SPAMC/1.x.
    version: int
    # By name, in lower case.
    fields: dict[str, str]
    message: bytes = b""


class RequestReader:
    """Takes one request in pieces of any size."""

    def __init__(self) -> None:
        # The bytes of message held so far.
        self.size = 0
        self._head = b""
        self._request: Request | None = None
        self._length: int | None = None
        self._received = 0
        self._pieces: list[bytes] = []
        self._inflater: zlib._Decompress | None = None

    @property
    def has_begun(self) -> bool:
        return bool(self._head)

    def feed(self, data: bytes) -> Request | None:
        """Give the request once it is whole, or raise Refusal. No data means the end of input."""
        has_ended = not data
        if self._request is None:
            self._head += data
            data = self._read_head(has_ended)
        if self._request is None or self._request.verb in _BARE_VERBS:
            return self._request
        self._keep(data if self._length is None else data[: self._length - self._received])
        if self._received != self._length:
            if not has_ended:
                return None
            if self._length is not None:
                raise Refusal("the message is shorter than its Content-length")
        if self._inflater and (not self._inflater.eof or self._inflater.unused_data):
            raise Refusal("the message is not one whole zlib stream")
        message, self._pieces = b"".join(self._pieces), []
        return self._request._replace(message=message)

    def _read_head(self, has_ended: bool) -> bytes:
        """Give what follows the head."""
        first, is_whole, _ = self._head[:HEAD_BYTES].partition(b"\n")
        if is_whole:
            verb, version = _first_line(first)
            if verb in _BARE_VERBS:
                self._request = Request(verb, version, {})
                return b""
            if end := _END_OF_HEAD.search(self._head, 0, HEAD_BYTES):
                fields = _fields(self._head[: end.start()].split(b"\n")[1:])
                self._expect(fields)
                self._request = Request(verb, version, fields)
                return self._head[end.end() :]
        if len(self._head) >= HEAD_BYTES:
            raise Refusal(f"the request's headers are longer than {HEAD_BYTES} bytes")
        if has_ended:
            raise Refusal("the request ends before its headers do")
        return b""

    def _expect(self, fields: dict[str, str]) -> None:
        if (length := fields.get("content-length")) is not None:
            if not re.fullmatch("[0-9]{1,20}", length):
                raise Refusal("Content-length is not a number")
            self._length = int(length)
            _check_size(self._length)
        if "compress" in fields:
            if fields["compress"].lower() != "zlib":
                raise Refusal("the only compression is zlib")
            self._inflater = zlib.decompressobj()

    def _keep(self, data: bytes) -> None:
        self._received += len(data)
        if self._inflater:
            try:
                data = self._inflater.decompress(data, BODY_BYTES + 1 - self.size)
            except zlib.error:
                raise Refusal("the message is not one whole zlib stream") from None
        self.size += len(data)
        _check_size(max(self.size, self._received))
        self._pieces.append(data)


def label_to_learn(request: Request) -> str | None:
    """What a TELL asks for: "spam", "ham", or None to forget the message."""
    sets, removes = (
        "local" in re.split(r"[\s,]+", request.fields.get(name, "").lower())
        for name in ("set", "remove")
    )
    if sets == removes:
        raise Refusal("TELL needs either Set: local or Remove: local", os.EX_USAGE)
    if removes:
        return None
    label = request.fields.get("message-class", "").lower()
    if label not in ("spam", "ham"):
        raise Refusal("Message-class must be spam or ham", os.EX_USAGE)
    return label


def _first_line(line: bytes) -> tuple[str, int]:
    found = _FIRST_LINE.fullmatch(line.decode("latin-1").rstrip())
    if not found or found[1] not in (*SCORING_VERBS, *_BARE_VERBS, "TELL"):
        raise Refusal("the first line is not a spamd request")
    return found[1], int(found[2])


def _fields(lines: list[bytes]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for line in lines:
        name, has_colon, value = (
            part.strip(" \t\r") for part in line.decode("latin-1").partition(":")
        )
        if not has_colon:
            raise Refusal("a header of the request has no colon")
        if fields.setdefault(name.lower(), value) != value:
            raise Refusal("a header of the request has two values")
    return fields


def _check_size(size: int) -> None:
    if size > BODY_BYTES:
        raise Refusal(f"the message is larger than {BODY_BYTES >> 20} MB", os.EX_DATAERR)
