"""Files that lie in the middle of a text, uuencoded or as BinHex."""

import binascii
import re
from collections.abc import Iterator

_MOST_FILES = 50
# Full lines have one length and no small letters, so no readable text passes for them. Their start
# may have been cut off at a limit.
_UUENCODED = (
    rb"(?m)^(?:begin [0-7]{3,4} (.{1,200})\n(?=[!-M][ -`]*+$)|(?=(?:M[ -`]{60}\n){3}))"
    rb"((?:M[ -`]{50,61}\n)*+)(?:([!-L][ -`]{0,61}\n)?[ `]?\n?end$)?"
)
_BINHEX = rb"(?m)^\(This file must be converted with BinHex.*\s+:(?:[!-r]{63,64}\n)*+(?:[!-r]*:$)?"


def take_out(content: bytes) -> tuple[bytes, list[tuple[str, bytes]]]:
    """The text that is left, and the name and bytes of each file that can be unpacked."""
    pieces = re.split(_UUENCODED, re.sub(_BINHEX, b"", content), maxsplit=_MOST_FILES)
    files = [
        (name.decode("latin-1"), b"".join(_decoded(full + (last or b""))))
        for name, full, last in zip(pieces[1::4], pieces[2::4], pieces[3::4], strict=True)
        if name
    ]
    return b"".join(pieces[::4]), files


def _decoded(lines: bytes) -> Iterator[bytes]:
    for line in lines.splitlines():
        # As a full line, since the library refuses the filling that some encoders use.
        yield binascii.a2b_uu(b"M" + line[1:61])[: line[0] - 32]
