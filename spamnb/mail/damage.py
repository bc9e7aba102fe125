"""Reading what the MIME library gives up on. Most mail never needs this loaded."""

import binascii
import re
from collections.abc import Iterator

from spamnb import limits
from spamnb.mail.charsets import to_text


def decode_words(subject: str) -> str:
    """The library leaves an encoded word alone when its charset is unknown or it is malformed."""
    return re.sub(r"=\?([^?\s]*)\?([bqBQ])\?([^?]*)\?=(?:\s+(?==\?))?", _decode_word, subject)


def _decode_word(word: re.Match[str]) -> str:
    data = word[3].encode()
    data = _lenient_base64(data) if word[2] in "bB" else binascii.a2b_qp(data, header=True)
    return to_text(data, word[1].lower())


def decode_content(data: bytes, encoding: str) -> bytes:
    is_quoted = encoding.startswith("quoted-printable")
    return binascii.a2b_qp(data) if is_quoted else _lenient_base64(data)


def _lenient_base64(data: bytes) -> bytes:
    """Decode as mail readers do: skip stray characters, and start afresh after padding."""
    runs = re.sub(rb"[^A-Za-z0-9+/=]+", b"", data[: limits.PART_CHARACTERS]).split(b"=")
    return b"".join(binascii.a2b_base64(run + b"A=="[len(run) % 4 != 1 :]) for run in runs if run)


def salvage(body: bytes) -> Iterator[tuple[str, bool]]:
    """The texts of a body whose boundaries are wrong, and whether each is HTML."""
    for piece in re.split(rb"(?m)^--\S*[ \t]*\n", body):
        head, _, content = piece.partition(b"\n\n")
        if not re.search(rb"(?im)^content-type:", head):
            yield to_text(piece), b"<html" in piece.lower()
        elif re.search(rb"(?im)^content-type:\s*(?:text|multipart|message)/", head):
            if b"base64" in head.lower():
                content = _lenient_base64(content)
            elif b"quoted-printable" in head.lower():
                content = binascii.a2b_qp(content)
            yield to_text(content), b"text/html" in head.lower()
