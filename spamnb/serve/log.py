"""The server's log, on standard error. It never waits for a reader, since mail would wait too."""

import os
import select
import time
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote

from spamnb.mail.stamp import field_values, header_of

_HEADER_BYTES = 2**16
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
        """Nothing from the message is logged but its Message-ID."""
        if self._has_messages:
            taken = f"{1000 * (time.monotonic() - began):.0f}"
            named = b" ".join(field_values(header_of(raw[:_HEADER_BYTES]), b"message-id"))
            identifier = b"".join(named.split()[:1])[:200]
            fields = {"user": user, "message-id": identifier, **facts, "ms": taken}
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
