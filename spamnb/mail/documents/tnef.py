"""Outlook's winmail.dat, as the MIME entity that it stands for."""

from base64 import encodebytes
from urllib.parse import quote

from tnefparse import TNEF  # type: ignore[import-untyped]

from spamnb.mail.documents import Contents


def read(data: bytes) -> Contents:
    packed = TNEF(data, do_checksum=False)
    # The parser of messages knows RTF by its content.
    bodies = {"html": packed.htmlbody, "rtf": not packed.htmlbody and packed.rtfbody}
    parts = [
        _part(f"text/{kind}", it) for kind, it in {"plain": packed.body, **bodies}.items() if it
    ]
    parts = [_multipart("alternative", parts)] if parts else []
    for file in packed.attachments:
        name = quote(file.long_filename() or "file", errors="replace")
        parts.append(_part(f"application/octet-stream; name*=utf-8''{name}", file.data))
    return Contents(entity=_multipart("mixed", parts) if parts else b"")


def _part(kind: str, content: object) -> bytes:
    if not isinstance(content, bytes):
        kind, content = f"{kind}; charset=utf-8", str(content).encode(errors="replace")
    head = f"Content-Type: {kind}\nContent-Transfer-Encoding: base64\n\n"
    return head.encode() + encodebytes(content)


def _multipart(kind: str, parts: list[bytes]) -> bytes:
    """Base64 has no hyphen, so the kind will do for a boundary."""
    line = f"--{kind}".encode()
    body = b"".join(b"%s\n%s\n" % (line, part) for part in parts)
    return f"Content-Type: multipart/{kind}; boundary={kind}\n\n".encode() + body + line + b"--\n"
