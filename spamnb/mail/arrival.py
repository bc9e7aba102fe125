"""What a header says of a message's arrival. A sender can forge all of it."""

import re

from spamnb.mail.stamp import header_span

_MONTHS = b"jan feb mar apr may jun jul aug sep oct nov dec".split()
_DATE = re.compile(rb"[;:,]\s+(\d\d? [A-Z][a-z][a-z] \d{4}) ")
_VERDICT = re.compile(rb"\nx-(?:spamnb-status|bogosity):[ \t]*(\w*)")


def verdict_on(raw: bytes) -> str:
    """The verdict in the topmost header that is ours or bogofilter's, or "" if there is none."""
    start, end = header_span(raw)
    found = _VERDICT.search(b"\n" + raw[start:end].lower())
    if not found:
        return ""
    return found[1].decode() if found[1] in (b"ham", b"spam") else "unsure"


def day_of(head: bytes) -> float | None:
    """Roughly the topmost date, which is the last server's, in seconds since the epoch."""
    found = _DATE.search(head)
    return _seconds(found[1]) if found else None


def _seconds(date: bytes) -> float | None:
    day, month, year = date.lower().split()
    if month not in _MONTHS:
        return None
    return (((int(year) - 1970) * 12 + _MONTHS.index(month)) * 30.437 + int(day) - 1) * 86_400
