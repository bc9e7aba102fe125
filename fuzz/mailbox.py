"""Fuzz mailbox splitting: make fuzz-mailbox"""

import sys

import atheris

with atheris.instrument_imports():
    from spamnb.sources.mailboxes import mbox

FROM_LINE = b"From a@example.org Mon Jan  5 10:00:00 2026\n"


def check(data):
    mailbox = FROM_LINE + data
    entries = list(mbox.split(iter([mailbox])))

    size = 1 + sum(data[:2])
    chunks = (mailbox[start : start + size] for start in range(0, len(mailbox), size))
    assert list(mbox.split(chunks)) == entries, "the result depends on where chunks end"

    kept = b"".join(entry.from_line + entry.data for entry in entries)
    assert kept.translate(None, b">\r\n") == mailbox.translate(None, b">\r\n"), "bytes were lost"

    for entry in entries:
        assert entry.from_line.startswith((b"From ", b"From\t", b"From\xa0", b"From\xc2\xa0"))
        assert entry.may_have_status or not entry._replace(may_have_status=True).is_expunged()


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
