"""Fuzz header stamping: make fuzz-stamping"""

import sys

import atheris

with atheris.instrument_imports():
    from spamnb.mail.stamp import STATUS, header_span, stamp

MARK = b"X-Spamnb-Status: " + b"mark" * 8


def check(raw):
    stamped = stamp(raw, [(STATUS, MARK.partition(b" ")[2].decode())])
    before, _, after = stamped.partition(MARK)
    rest = before + after.partition(b"\n")[2]
    _, end = header_span(raw)
    if b"x-spamnb-" not in raw[:end].lower():
        assert rest == raw, "bytes changed"
    assert rest.endswith(raw[end:]), "the body changed"
    start, end = header_span(stamped)
    lines = stamped[start:end].lower().split(b"\n")
    lines += stamped[:end].lower().partition(b"\r\r")[0].splitlines()
    assert sum(line.startswith((b"x-spamnb-a:", b"x-spamnb-b :")) for line in lines) == 0
    assert MARK in stamped[start:end], "our header is outside the header block"


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
