"""Undoing the encodings that carry bytes through mail, as leniently as mail readers do."""

import binascii
import re

from spamnb.mail._fields import contains
from spamnb.mail.charsets import to_text

_WORD = r"=\?([^?\s]*+)\?([bqBQ])\?([^?]*+)\?="
# Each may need its charset detected. A field shows its reader far fewer.
_MOST_RUNS = 50
# A word that begins with an escape or a byte order mark stands alone.
_RESTARTS = (b"\x1b", b"\xff\xfe", b"\xfe\xff")
_NOT_BASE64 = bytes(b for b in range(256) if not (bytes([b]).isalnum() or b in b"+/="))


def unpacked(content: bytes, encoding: str) -> tuple[bytes, bool]:
    """The bytes, and whether their encoding was damaged."""
    if encoding == "base64":
        return from_base64(content)
    return from_quoted_printable(content) if encoding == "quoted-printable" else content, False


def from_quoted_printable(data: bytes) -> bytes:
    if contains(data, b" \n") or contains(data, b"\t\n"):
        # Relays may pad a line, even one that ends in a soft break.
        data = re.sub(rb"=[ \t]++\n", b"", data)
    return binascii.a2b_qp(data)


def from_base64(data: bytes) -> tuple[bytes, bool]:
    """Skips stray characters, and starts afresh after padding. Also says if it had to."""
    try:
        return binascii.a2b_base64(data.translate(None, b" \t\n"), strict_mode=True), False
    except binascii.Error:
        # Padding at the end of every line is as much as a mailer writes.
        runs = data.translate(None, _NOT_BASE64).split(b"=", 10 + len(data) // 30)
    runs[-1] = runs[-1].replace(b"=", b"")
    pieces = (binascii.a2b_base64(run + b"A=="[len(run) % 4 != 1 :]) for run in runs if run)
    return b"".join(pieces), True


def decode_words(value: str) -> str:
    """RFC 2047. Neighbours in one charset are decoded as one, as a character may span them."""
    pieces = re.split(_WORD, value)
    # Each has its charset, its bytes and the text after it.
    runs: list[tuple[str, bytearray, str]] = []
    for at in range(1, len(pieces), 4):
        label, encoding, text, after = pieces[at : at + 4]
        label, data = label.partition("*")[0].lower(), text.encode()
        data = from_base64(data)[0] if encoding in "bB" else binascii.a2b_qp(data, header=True)
        is_continued = runs and not runs[-1][2] and runs[-1][0] == label
        run = runs.pop()[1] if is_continued and not data.startswith(_RESTARTS) else bytearray()
        run += data
        runs.append((label, run, "" if after.isspace() and at + 4 < len(pieces) else after))
    return pieces[0] + "".join(
        (to_text(bytes(run), label) if place < _MOST_RUNS else run.decode(errors="replace")) + after
        for place, (label, run, after) in enumerate(runs)
    )


def join_parameters(found: dict[str, str]) -> dict[str, str]:
    """RFC 2231: the values that come in numbered pieces, or with a charset and % escapes."""
    joined = {}
    for name in {name.partition("*")[0] for name in found if "*" in name}:
        keys = [f"{name}*"]
        while (key := f"{name}*{len(keys) - 1}") in found or (key := key + "*") in found:
            keys.append(key)
        value = "".join(found.get(key, "") for key in keys)
        if (f"{name}*" in found or f"{name}*0*" in found) and value.count("'") > 1:
            label, _, value = value.split("'", 2)
            value = re.sub("%([0-9A-Fa-f]{2})", lambda code: chr(int(code[1], 16)), value)
            value = to_text(value.encode("latin-1"), label.lower()).encode().decode("latin-1")
        if value:
            joined[name] = value
    return joined
