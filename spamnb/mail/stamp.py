"""Finding a message's header, and adding our field to it without touching any other byte.

Nothing here parses and re-serialises, which would break DKIM signatures.
"""

import re

STATUS = "X-Spamnb-Status"
OURS = rb"x-spamnb-"

_ENVELOPE = rb"From (?![ \t]*:)[^\n]*\n"
_FOLDED_LINES = rb"(?:[ \t][^\n]*\n)*+"


def header_span(raw: bytes) -> tuple[int, int]:
    """Where the header block lies: after any mbox `From ` line, up to the first empty line."""
    envelope = raw.startswith(b"From ") and re.match(_ENVELOPE, raw)
    start = envelope.end() if envelope else 0
    if raw.startswith((b"\n", b"\r\n"), start):
        return start, start
    gap = re.compile(rb"\n\r?\n").search(raw, start)
    return start, gap.start() + 1 if gap else len(raw)


def header_of(raw: bytes) -> bytes:
    return raw[slice(*header_span(raw))]


def field_values(head: bytes, name: bytes) -> list[bytes]:
    """The undecoded values of the fields of this name, from the top down."""
    field = rb"(?i)\n" + name + rb"[ \t]*:([^\n]*+(?:\n[ \t][^\n]*+)*+)"
    return re.findall(field, b"\n" + head)


def _without_fields(head: bytes, names: bytes) -> bytes:
    """Remove the fields whose names begin with the pattern `names`, with their folded lines."""
    # A leading newline in the pattern lets the search skip from line to line.
    field = rb"(?i)\n(?:" + names + rb")[!-9;-~]*[ \t]*:[^\n]*(?:\n[ \t][^\n]*(?=\n))*+"
    return re.sub(field, b"", b"\n" + head)[1:]


def stamp(raw: bytes, fields: list[tuple[str, str]], replacing: bytes = OURS) -> bytes:
    """Put `fields` at the top of the header block, and remove those that match `replacing`."""
    start, end = header_span(raw)
    first_break = raw.find(b"\n", start)
    ending = b"\r\n" if first_break > 0 and raw[first_break - 1] == ord("\r") else b"\n"
    added = b"".join(f"{name}: {_one_line(value)}".encode() + ending for name, value in fields)
    is_all_header = end == len(raw)
    envelope = _without_fields_after_cr(raw[:start], replacing, is_all_header)
    head = _without_fields(raw[start:end], replacing)
    head = _without_fields_after_cr(head, replacing, is_all_header)
    # Indented lines at the top would read as the continuation of our header.
    indented = re.match(_FOLDED_LINES, head)
    top = indented.end() if indented else 0
    return b"".join((envelope, head[:top], added, head[top:], memoryview(raw)[end:]))


def _without_fields_after_cr(lines: bytes, names: bytes, is_all_header: bool) -> bytes:
    """Some readers take a bare CR for the end of a line, and so find a field inside another."""
    if lines.count(b"\r") == lines.count(b"\r\n"):
        return lines
    # A message with no empty line may be one whose lines all end in CR, and its body must stay.
    head, gap, body = lines.partition(b"\r\r") if is_all_header else (lines, b"", b"")
    field = rb"\r(?:%s)[!-9;-~]*+[ \t]*+:[^\r\n]*+(?:(?:\r\n?|\n)[ \t][^\r\n]*+)*+" % names
    # A line of nothing else goes whole, since an empty one would end the header.
    whole_line = rb"\n\r*(?:%s)++\r?(?=\n)" % field
    return re.sub(rb"(?i)%s|%s" % (whole_line, field), b"", b"\n" + head)[1:] + gap + body


def _one_line(value: str) -> str:
    """Printable ASCII, well within the 998 bytes of a header line."""
    return "".join(character if " " <= character <= "~" else "?" for character in value[:600])


def status_value(
    label: str,
    probability: float,
    log_odds: float,
    reason: str | None,
    rule: str | None,
    class_name: str | None = None,
) -> str:
    """The value of X-Spamnb-Status."""
    value = f"{label} probability={probability:.4f} log_odds={log_odds:.2f}"
    value += f" {class_field(class_name)}" if class_name else ""
    for name, text in (("rule", rule), ("reason", reason)):
        if text:
            value += ' {}="{}"'.format(name, text[:250].replace('"', "'").replace("\\", "/"))
    return value


def class_field(name: str) -> str:
    """A name that is not plain ASCII becomes an encoded word (RFC 2047), which Sieve decodes."""
    if not re.fullmatch(r"[ !#-\[\]-~]+", name) or "=?" in name:
        from binascii import b2a_base64

        name = f"=?utf-8?b?{b2a_base64(name.encode(), newline=False).decode()}?="
    return f'class="{name}"'
