"""The server's log, on standard error. It never waits for a reader, since mail would wait too."""

import os
import re
import select
import time
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote

from spamnb.mail.stamp import header_span

_HEADER_BYTES = 2**16
_MESSAGE_ID = re.compile(rb"(?i)\nmessage-id[ \t]*:(?:[ \t]|\r?\n[ \t])*+([^\s]{1,200})")
# Neither a space, a quote nor = is among them, so no value can pass for another field.
_UNQUOTED = "<>@+$!#&*/:?^{}|[]"


class Log:
    def __init__(self, has_messages: bool = True) -> None:
        self._has_messages = has_messages
        self._lost = 0
        self._once = lru_cache(lambda text, _minute: self._write(text))

    def remark(self, text: str) -> None:
        """At most once a minute for each text, so that a broken client cannot flood the log."""
        self._once(text, time.monotonic() // 60)

    def message(
        self, event: str, user: str | None, raw: bytes, began: float, **facts: str | None
    ) -> None:
        """Of the message itself, only its Message-ID is told."""
        if self._has_messages:
            taken = f"{1000 * (time.monotonic() - began):.0f}"
            fields = {"user": user, "message-id": _message_id(raw), **facts, "ms": taken}
            pairs = (f"{name}={quote(value or '-', _UNQUOTED)}" for name, value in fields.items())
            self._write(f"{event} {' '.join(pairs)}")

    def _write(self, text: str) -> None:
        if not text.isprintable():
            text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
        lines = f"spamnb: {text}\n"
        if self._lost:
            lines = f"spamnb: {self._lost} lines were lost, as the log was not read\n{lines}"
        self._lost += 1
        with suppress(OSError):
            if select.select([], [2], [], 0)[1]:
                os.write(2, lines.encode())
                self._lost = 0


def _message_id(raw: bytes) -> bytes | None:
    top = raw[:_HEADER_BYTES]
    found = _MESSAGE_ID.search(b"\n" + top[: header_span(top)[1]])
    return found[1] if found else None
