"""Fuzz mailbox splitting: python -P fuzz/mailbox.py -max_total_time=120"""

import sys

import atheris

with atheris.instrument_imports():
    from spamnb.sources.mailboxes import mbox, status

FROM_LINE = b"From a@example.org Mon Jan  5 10:00:00 2026\n"
# Each high byte stands for a piece of syntax, which the fuzzer cannot learn from a pattern.
SYNTAX = [
    *(FROM_LINE, b"From -\r\n", b"From ", b">From ", b"\n", b"\r\n", b"Subject: a\n", b"x" * 600),
    *(
        b"Content-Length: ",
        b"Content-Length: 45\n\n",
        b"X-Mozilla-Status: 0009\n",
        b"Received: b\n",
    ),
]


def check(data):
    body = b"".join(SYNTAX[byte % len(SYNTAX)] if byte > 127 else bytes([byte]) for byte in data)
    mailbox = FROM_LINE + body
    entries = list(mbox.split(iter([mailbox])))

    size = 1 + sum(data[:2])
    chunks = (mailbox[start : start + size] for start in range(0, len(mailbox), size))
    assert list(mbox.split(chunks)) == entries, "the result depends on where chunks end"

    kept = b"".join(entry.from_line + entry.data for entry in entries)
    assert kept.translate(None, b">\r\n") == mailbox.translate(None, b">\r\n"), "bytes were lost"

    for entry in entries:
        assert entry.from_line.startswith(b"From ")
        assert entry.may_have_status or not status.is_expunged(entry.from_line, entry.data)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
