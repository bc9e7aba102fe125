"""The values of header fields, and the encodings that the MIME library gives up on."""

import binascii
import re

from spamnb import limits
from spamnb.mail.charsets import to_text


def first_value(headers: dict[str, list[str]], name: str) -> str:
    return headers[name][0][: limits.HEADER_CHARACTERS].strip() if name in headers else ""


def declared_charset(fields: str) -> str:
    fields = fields.lower()
    declared = "charset" in fields and re.search(r"charset\s*=[\s\"']*([\w:.-]+)", fields)
    return declared[1] if declared else ""


def subject_of(headers: dict[str, list[str]]) -> str:
    subject = first_value(headers, "subject")
    # The library leaves an encoded word alone when its charset is unknown or it is malformed.
    if "=?" in subject:
        return re.sub(r"=\?([^?\s]*)\?([bqBQ])\?([^?]*)\?=(?:\s+(?==\?))?", _decode_word, subject)
    return subject


def _decode_word(word: re.Match[str]) -> str:
    data = word[3].encode()
    data = lenient_base64(data) if word[2] in "bB" else binascii.a2b_qp(data, header=True)
    return to_text(data, word[1].lower())


def lenient_base64(data: bytes) -> bytes:
    """Decode as mail readers do: skip stray characters, and start afresh after padding."""
    runs = re.sub(rb"[^A-Za-z0-9+/=]+", b"", data[: limits.PART_CHARACTERS]).split(b"=")
    return b"".join(binascii.a2b_base64(run + b"A=="[len(run) % 4 != 1 :]) for run in runs if run)
