"""Fuzz spamd requests and their replies: python -P fuzz/spamd.py -max_total_time=120"""

import sys
import zlib
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["spamnb"]):
    from spamnb.models.classifier import Verdict
    from spamnb.serve import protocol, replies

# Each high byte stands for a piece of syntax, which the fuzzer cannot learn from a pattern.
SYNTAX = [
    *(f"{verb} SPAMC/1.5\r\n".encode() for verb in (*protocol.SCORING_VERBS, "TELL", "PING")),
    *(b"Content-length: ", b"Compress: zlib\r\n", b"Set: local\r\n", b"Remove: local\r\n"),
    *(b"Message-class: spam\r\n", b"\r\n", b"\n", b"X-Spam-Flag: NO\n", b"From a\n", b"x" * 3000),
    *(zlib.compress(b"Subject: a\n\nb"), zlib.compress(bytes(2**21)), b"\xb2"),
]


def read(data, size):
    reader = protocol.RequestReader()
    try:
        for start in range(0, len(data), size):
            if request := reader.feed(data[start : start + size]):
                return request
        request = reader.feed(b"")
        assert request, "the end of input settled nothing"
        return request
    except protocol.Refusal as refusal:
        assert replies.refused(refusal).count(b"\n") == 1
        assert reader.size <= protocol.BODY_BYTES + 1
        return None


def check(data):
    sent = b"".join(SYNTAX[byte % len(SYNTAX)] if byte > 127 else bytes([byte]) for byte in data)
    request = read(sent, len(sent) + 1)
    size = max(1 + sum(data[-1:]), len(sent) // 50)
    assert read(sent, size) == request, "the result depends on where pieces end"
    if request and request.verb == "TELL":
        with suppress(protocol.Refusal):
            assert protocol.label_to_learn(request) in ("spam", "ham", None)
    elif request and request.verb == "PROCESS":
        head, body = replies.scored(request, Verdict("spam", 7.0))
        assert b"Content-length: %d\r\n" % len(body) in head
        assert body.endswith(request.message.partition(b"\n\n")[2]), "the body was changed"
    elif request and request.verb in protocol.SCORING_VERBS:
        assert replies.scored(request, Verdict("ham", -7.0))[0].endswith(b"\r\n\r\n")


if __name__ == "__main__":
    # Within the fuzzer's reach.
    protocol.BODY_BYTES = 2**20
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
