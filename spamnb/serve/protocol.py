"""Reading a spamd request from the bytes that arrive, in pieces of any size."""

import os
import re
import zlib
from collections.abc import Awaitable, Callable
from typing import NamedTuple

HEAD_BYTES = 8192
# The most that spamc will send. It holds both before and after decompression.
BODY_BYTES = 256 * 2**20

SCORING_VERBS = ("CHECK", "SYMBOLS", "REPORT", "REPORT_IFSPAM", "PROCESS", "HEADERS")
_BARE_VERBS = ("PING", "SKIP")
_FIRST_LINE = re.compile(r"([A-Z_]+) SPAMC/1\.([0-9]{1,2})")
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_NOT_ZLIB = "the message is not one whole zlib stream"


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


# Takes the size of the message so far. Gives the next piece, which is empty at the end.
Receive = Callable[[int], Awaitable[bytes]]


async def read_request(receive: Receive) -> Request:
    """Raises Refusal. A client that sends nothing at all only checks that we are there."""
    head = b""
    while len(head) < HEAD_BYTES and (piece := await receive(0)):
        head += piece
        first, is_whole, _ = head[:HEAD_BYTES].partition(b"\n")
        if not is_whole:
            continue
        verb, version = _first_line(first)
        if verb in _BARE_VERBS:
            return Request(verb, version, {})
        if end := _END_OF_HEAD.search(head, 0, HEAD_BYTES):
            fields = _fields(head[: end.start()].split(b"\n")[1:])
            message = await _message(fields, head[end.end() :], receive)
            return Request(verb, version, fields, message)
    if len(head) >= HEAD_BYTES:
        raise Refusal(f"the request's headers are longer than {HEAD_BYTES} bytes")
    if head:
        raise Refusal("the request ends before its headers do")
    return Request("SKIP", 0, {})


async def _message(fields: dict[str, str], piece: bytes, receive: Receive) -> bytes:
    """`piece` is as much of it as came with the headers."""
    if not re.fullmatch("[0-9]{1,20}", length := fields.get("content-length", "0")):
        raise Refusal("Content-length is not a number")
    _check_size(int(length))
    if fields.get("compress", "zlib").lower() != "zlib":
        raise Refusal("the only compression is zlib")
    expected = int(length) if "content-length" in fields else None
    inflater = zlib.decompressobj() if "compress" in fields else None
    pieces: list[bytes] = []
    received = size = 0
    while True:
        piece = piece[: expected and expected - received]
        received += len(piece)
        try:
            pieces.append(inflater.decompress(piece, BODY_BYTES + 1 - size) if inflater else piece)
        except zlib.error:
            raise Refusal(_NOT_ZLIB) from None
        size += len(pieces[-1])
        _check_size(max(size, received))
        if received == expected or not (piece := await receive(size)):
            break
    if received < int(length):
        raise Refusal("the message is shorter than its Content-length")
    if inflater and (not inflater.eof or inflater.unused_data):
        raise Refusal(_NOT_ZLIB)
    return b"".join(pieces)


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
