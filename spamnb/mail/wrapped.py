"""Mail that only wraps other mail: SpamAssassin's report_safe form, and forwarded reports.

What is inside is cut out as it stands, so it has the identity of a copy that was never wrapped.
"""

import binascii
import re
from typing import NamedTuple

from spamnb import limits
from spamnb.mail.identity import split

# Each server on the way may wrap a message again.
_MOST_LAYERS = 4
# Room for a few lines and a signature, as text or as HTML without its tags.
_NOTE_BYTES = 1000
_REPORT_SUBJECT = (
    r"(?i)^\W*$|^\W*(fwd?|wg|tr|rv|enc|i|vs|doorst|전달|転送|转发|轉寄|пересл)\s*[:：\]]"
    r"|spam|junk|phish|스팸|신고|迷惑|垃圾|спам"
)


class _Part(NamedTuple):
    # The Content-Type field, in lower case.
    kind: bytes
    head: bytes
    body: bytes

    def content(self) -> bytes:
        encoding = _field(self.head, b"content-transfer-encoding").lower()
        if encoding == b"quoted-printable":
            return binascii.a2b_qp(self.body)
        try:
            return binascii.a2b_base64(self.body + b"==") if encoding == b"base64" else self.body
        except binascii.Error:
            return b""


def original(raw: bytes) -> bytes:
    """The message that SpamAssassin wrapped in its report; any other message as it is."""
    for _ in range(_MOST_LAYERS):
        if b"x-spam-type" not in raw:
            break
        parts = _parts(*split(raw))
        if not (
            len(parts) == 2
            and parts[0].kind.startswith(b"text/plain")
            and re.match(rb'(message/rfc822|text/plain)\b.*x-spam-type="?original', parts[1].kind)
        ):
            break
        inner = parts[1].content()
        if not inner.strip():
            break
        raw = inner
    return raw


def reported(raw: bytes) -> list[bytes]:
    """The messages attached to a report of spam; none if it is a bounce or has a pitch of its own.

    Spam can carry good mail as a decoy, so what surrounds the messages must be a mere note.
    """
    if not (b"/rfc822" in raw or b"/RFC822" in raw or b".eml" in raw):
        return []
    head, body = split(raw)
    if _is_bounce(head):
        return []
    attached, notes = [], []
    for part in _leaves(head, body):
        if _is_message(part):
            attached.append(original(part.content()))
        elif part.kind.startswith(b"text/"):
            notes.append(part.content())
        elif not part.kind.startswith(
            (b"image/", b"message/feedback-report", b"application/pgp-s", b"application/pkcs7-s")
        ):
            return []
    attached = [message for message in attached if message.strip()]
    return attached if attached and _is_report(head, notes, split(attached[0])[0]) else []


def _is_report(head: bytes, notes: list[bytes], attached_head: bytes) -> bool:
    from spamnb.mail.mime import parse

    if b"feedback-report" in _field(head, b"content-type").lower():
        return True
    words = [
        b" ".join(re.sub(rb"(?is)<style.{0,9999}?</style>|<[^<>]*>", b" ", note[: 2**16]).split())
        for note in notes
    ]
    length = max(map(len, words), default=0)
    has_link = any(re.search(rb"(?i)href\s*=|(?<![\"'])https?://|\swww\.", n) for n in notes)
    if length > _NOTE_BYTES:
        return False
    subject = parse(b"Subject: " + _field(head, b"subject") + b"\n\n.").subject
    says_so = bool(re.search(_REPORT_SUBJECT, subject))
    sender = re.search(rb"[\w.+-]{1,64}@[\w.-]+", _field(head, b"from").lower())
    recipients = b" ".join(
        _field(attached_head, name) for name in (b"to", b"cc", b"delivered-to", b"x-original-to")
    )
    was_sent_it = bool(sender and sender[0] in recipients.lower())
    # A signature may well have a link, but then everything else must fit.
    return says_so and was_sent_it if has_link else says_so or was_sent_it or not length


def _is_bounce(head: bytes) -> bool:
    return bool(
        re.search(rb"(?i)delivery-status|disposition-notif", _field(head, b"content-type"))
        or re.search(rb"(?i)mailer-daemon|postmaster@", _field(head, b"from"))
        or _field(head, b"return-path") == b"<>"
        or _field(head, b"auto-submitted").lower().startswith(b"auto-replied")
    )


def _is_message(part: _Part) -> bool:
    return part.kind.startswith(b"message/rfc822") or (
        part.kind.startswith(b"application/octet-stream")
        and bool(re.search(rb'(?i)\.eml("|;|\s|$)', part.head))
    )


def _leaves(head: bytes, body: bytes, depth: int = 0) -> list[_Part]:
    leaves = []
    for part in _parts(head, body):
        inside = _leaves(part.head, part.body, depth + 1) if depth < _MOST_LAYERS else []
        leaves += inside or [part]
        if len(leaves) > limits.PARTS:
            return []
    return leaves


def _parts(head: bytes, body: bytes) -> list[_Part]:
    """The parts just inside a multipart."""
    pattern = rb'(?i)multipart/.*?\bboundary\s*=\s*(?:"([^"]+)"|([^\s;]+))'
    found = re.match(pattern, _field(head, b"content-type"))
    if not found:
        return []
    line = rb"\n--%s(--)?[ \t]*(?=\n|\Z)" % re.escape(found[1] or found[2])
    pieces = re.split(line, b"\n" + body, maxsplit=limits.PARTS + 1)
    if len(pieces) > 2 * limits.PARTS + 1:
        return []
    parts = []
    for is_last, piece in zip(pieces[1::2], pieces[2::2], strict=True):
        if is_last:
            break
        part_head, _, part_body = piece.partition(b"\n\n")
        kind = _field(part_head, b"content-type").lower() or b"text/plain"
        parts.append(_Part(kind, part_head, part_body))
    return parts


def _field(head: bytes, name: bytes) -> bytes:
    """The first value, on one line."""
    found = re.search(rb"(?im)^%s:(.*(?:\n[ \t].*)*+)" % name, head)
    return b" ".join(found[1][: limits.HEADER_CHARACTERS].split()) if found else b""
