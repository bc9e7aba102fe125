"""Reading only the header of a message whose body has made us raise, hang or crash."""

from spamnb.mail.message import Message
from spamnb.mail.mime import parse
from spamnb.mail.stamp import header_span

_HEADER_BYTES = 2**18


def parse_or_header(raw: bytes, is_text: bool, failure: str) -> tuple[bytes, Message]:
    """The bytes that were read, and the message. `failure` is how reading all of it went wrong."""
    if not failure:
        return raw, parse(raw, is_text)
    raw = raw[:_HEADER_BYTES]
    raw = raw[: header_span(raw)[1]] + b"\n"
    # The body is not really missing, so neither are its boundaries.
    return raw, parse(raw, is_text)._replace(tricks=[], parts=[], overruns=(("scoring", failure),))
