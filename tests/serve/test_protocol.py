import asyncio
import os
import tracemalloc
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamnb.serve import protocol
from spamnb.serve.protocol import Refusal, Request, label_to_learn, read_request
from tests.serve.running import request

SYNTAX = [
    *(b"CHECK SPAMC/1.5\r\n", b"PING SPAMC/1.2\n", b"Content-length: ", b"Compress: zlib\r\n"),
    *(b"\r\n", b"\n", b"\r", b"3", b"11", b"-", b":", b"\xb2", b"x" * 3000, zlib.compress(b"abc")),
]


def read(data, size=2**16):
    pieces = (data[start : start + size] for start in range(0, len(data), size))

    async def receive(held):
        assert held <= protocol.BODY_BYTES
        return next(pieces, b"")

    return asyncio.run(read_request(receive))


@given(st.binary(), st.integers(1, 50), st.booleans())
def test_any_message_arrives_whole_in_pieces_of_any_size(message, size, compressed):
    fields, body = (["Compress: zlib"], zlib.compress(message)) if compressed else ([], message)
    assert read(request("PROCESS", body, *fields), size).message == message


@given(st.lists(st.sampled_from(SYNTAX)).map(b"".join), st.integers(1, 50))
def test_any_input_is_a_request_or_is_refused_wherever_the_pieces_end(rest, size):
    def outcome(size):
        try:
            return read(SYNTAX[0] + rest, size)
        except Refusal:
            return "refused"

    assert outcome(size) is not None
    assert outcome(size) == outcome(2**20)


def test_line_ends_and_letter_case_are_free_and_the_length_is_optional():
    assert read(b"CHECK SPAMC/1.2\nUSER:  kim \n\nhello") == ("CHECK", 2, {"user": "kim"}, b"hello")


def test_ping_needs_no_empty_line():
    assert read(b"PING SPAMC/1.5\r\n").verb == "PING"


def test_a_client_that_sends_nothing_is_not_refused():
    assert read(b"").verb == "SKIP"


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"GET / HTTP/1.1\r\n\r\n", "first line"),
        (b"DANCE SPAMC/1.5\r\n\r\n", "first line"),
        (b"CHECK SPAMC/1.5\r\nUser: kim\r\n", "ends before"),
        (b"CHECK SPAMC/1.5\r\nno colon\r\n\r\n", "no colon"),
        (b"CHECK SPAMC/1.5\r\nContent-length: -1\r\n\r\n", "not a number"),
        (b"CHECK SPAMC/1.5\r\nContent-length: 9999999999\r\n\r\n", "larger than 256 MB"),
        (b"x" * 9000, "longer than"),
        (request("CHECK", b"abc", "Content-length: 2"), "two values"),
        (request("CHECK", b"abc")[:-1], "shorter than"),
        (request("CHECK", b"abc", "Compress: lz4"), "only compression"),
        (request("CHECK", b"abc", "Compress: zlib"), "zlib stream"),
        (request("CHECK", zlib.compress(b"abc")[:-1], "Compress: zlib"), "zlib stream"),
        (request("CHECK", zlib.compress(b"abc") + b"d", "Compress: zlib"), "zlib stream"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_with_the_cause(data, reason):
    with pytest.raises(Refusal, match=reason):
        read(data)


def test_decompression_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(protocol, "BODY_BYTES", 2**20)
    bomb = request("CHECK", zlib.compress(bytes(2**24)), "Compress: zlib")
    tracemalloc.start()
    with pytest.raises(Refusal, match="larger than") as caught:
        read(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert caught.value.status == os.EX_DATAERR and peak < 2**22


@pytest.mark.parametrize(
    ("fields", "label"),
    [
        ({"message-class": "spam", "set": "local, remote"}, "spam"),
        ({"message-class": "Ham", "set": "local", "remove": "remote"}, "ham"),
        ({"message-class": "spam", "remove": "local"}, None),
    ],
)
def test_what_tell_asks_for(fields, label):
    assert label_to_learn(Request("TELL", 5, fields)) == label


@pytest.mark.parametrize(
    "fields",
    [
        {"message-class": "spam"},
        {"set": "local"},
        {"message-class": "eggs", "set": "local"},
        {"message-class": "spam", "set": "local", "remove": "local"},
    ],
)
def test_an_unclear_tell_is_refused(fields):
    with pytest.raises(Refusal):
        label_to_learn(Request("TELL", 5, fields))
