"""Mail that only wraps other mail: SpamAssassin's report_safe form, and forwarded reports.

What is inside is cut out as it stands, so it has the identity of a copy that was never wrapped.
Anyone can send either form with good mail inside, in the hope that we learn it as spam.
"""

import binascii
import re
from typing import NamedTuple

from spamnb import limits
from spamnb.mail.identity import split
from spamnb.mail.route import is_from_outside

# Each server on the way may wrap a message again.
_MOST_LAYERS = 4
# Room for a few lines and a signature, as text or as HTML without its tags.
_NOTE_BYTES = 1000
# With its tags; and how many there may be, as alternatives and footers.
_MARKED_UP_BYTES, _MOST_NOTES = 2**16, 4
# A line of SpamAssassin's list of the tests that fired, as " 1.2 URIBL_BLACK".
_TEST_FIRED = rb"(?m)^[ \t*]{0,9}-?\d+(?:\.\d+)? +[A-Z][A-Z0-9_]{2}"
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
    """The message that a SpamAssassin on our side wrapped; any other message as it is."""
    for _ in range(_MOST_LAYERS):
        wrapper = _opened(raw)
        if not (wrapper and wrapper.is_true_to_form and not is_from_outside(wrapper.head)):
            break
        raw = wrapper.inner
    return raw


def claimed_original(raw: bytes) -> bytes:
    """The same, whoever made the wrapper."""
    for _ in range(_MOST_LAYERS):
        if not (wrapper := _opened(raw)):
            break
        raw = wrapper.inner
    return raw


class _Wrapper(NamedTuple):
    head: bytes
    inner: bytes
    # It lists tests and has the original's sender, as SpamAssassin's own do.
    is_true_to_form: bool


def _opened(raw: bytes) -> _Wrapper | None:
    """None unless it has the parts of the report_safe form."""
    if b"x-spam-type" not in raw:
        return None
    head, body = split(raw)
    parts = _parts(head, body)
    if not (
        len(parts) == 2
        and parts[0].kind.startswith(b"text/plain")
        and re.match(rb'(message/rfc822|text/plain)\b.*x-spam-type="?original', parts[1].kind)
        and (inner := parts[1].content()).strip()
    ):
        return None
    lists_tests = bool(re.search(_TEST_FIRED, parts[0].content()))
    return _Wrapper(head, inner, lists_tests and _sender(head) == _sender(split(inner)[0]))


def reported(raw: bytes) -> list[bytes]:
    """The messages attached to a report of spam; none if it is a bounce or has a pitch of its own.

    Spam can carry good mail as a decoy, so what surrounds the messages must be a mere note.
    """
    if wrapper := _opened(raw):
        return [claimed_original(wrapper.inner)] if wrapper.is_true_to_form else []
    if not (b"/rfc822" in raw or b"/RFC822" in raw or b".eml" in raw):
        return []
    head, body = split(raw)
    if _is_bounce(head):
        return []
    attached, notes = [], []
    for part in _leaves(head, body):
        if _is_message(part):
            attached.append(claimed_original(part.content()))
        elif part.kind.startswith(b"text/"):
            notes.append(part)
        elif not part.kind.startswith(
            (b"image/", b"message/feedback-report", b"application/pgp-s", b"application/pkcs7-s")
        ):
            return []
    attached = [message for message in attached if message.strip()]
    return attached if attached and _is_report(head, notes, split(attached[0])[0]) else []


def _is_report(head: bytes, notes: list[_Part], attached_head: bytes) -> bool:
    from spamnb.mail.mime import parse

    if b"feedback-report" in _field(head, b"content-type").lower():
        return True
    if len(notes) > _MOST_NOTES or any(len(note.body) > _MARKED_UP_BYTES for note in notes):
        return False
    if (length := max(map(_length_of_text, notes), default=0)) > _NOTE_BYTES:
        return False
    link = rb"(?i)href\s*=|(?<![\"'])https?://|\swww\."
    has_link = any(re.search(link, note.content()) for note in notes)
    subject = parse(b"Subject: " + _field(head, b"subject") + b"\n\n.").subject
    says_so = bool(re.search(_REPORT_SUBJECT, subject))
    sender = _sender(head)
    recipients = b" ".join(
        _field(attached_head, name) for name in (b"to", b"cc", b"delivered-to", b"x-original-to")
    )
    was_sent_it = bool(sender and sender in recipients.lower())
    # A signature may well have a link, but then everything else must fit.
    return says_so and was_sent_it if has_link else says_so or was_sent_it or not length


def _length_of_text(note: _Part) -> int:
    text = note.content()
    if note.kind.startswith(b"text/html"):
        text = re.sub(rb"(?is)<style.*?(?:</style>|\Z)|<[^<>]*+>", b" ", text)
    return len(b" ".join(text.split()))


def _sender(head: bytes) -> bytes:
    found = re.search(rb"[\w.+-]{1,64}@[\w.-]+", _field(head, b"from").lower())
    return found[0] if found else b""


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
