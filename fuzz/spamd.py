"""Fuzz spamd requests and their replies: make fuzz-spamd"""

import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["spamnb"]):
    from spamnb.models.classifier import Verdict
    from spamnb.serve import protocol, replies


def read(data, size):
    pieces = (data[start : start + size] for start in range(0, len(data), size))

    async def receive(held):
        assert held <= protocol.BODY_BYTES
        return next(pieces, b"")

    try:
        # It never has to wait, so one step takes it to its end.
        protocol.read_request(receive).send(None)
    except StopIteration as done:
        return done.value
    except protocol.Refusal as refusal:
        assert replies.refused(refusal).count(b"\n") == 1
        return None
    raise AssertionError("the end of input settled nothing")


def check(sent):
    request = read(sent, len(sent) + 1)
    size = max(1 + sum(sent[-1:]), len(sent) // 50)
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
