"""What makes two copies the same message.

Ledgers store these hashes, so all that they rest on is here, shared with no list or decoder that
may improve. It is frozen with the ledger's format: tests/mail/test_identity.py pins the results.
"""

import re

from spamnb.mail._fields import contains, end_of_usual_header, without_crlf

_OURS = rb"x-spamnb-"
# How the names begin of the fields that mail stores and filters add or rewrite. The first letter
# rules out most fields at once.
_UNSTABLE = (
    rb"(?=[sclx])(?:status|content-length|lines|x-status|x-keywords|x-label|x-uid|x-imap|x-mozilla-"
    rb"|x-account-key|x-evolution|x-gmail-labels|x-gm-thrid|x-tuid|x-offlineimap|x-getmail-"
    rb"|x-apple-|x-kmail-|x-spam|x-bogosity|x-rspamd|x-barracuda|x-crm114|x-dspam|x-virus|x-amavis"
    rb"|x-microsoft-antispam|x-forefront-antispam|x-ms-exchange-organization"
    rb"|x-ms-exchange-antispam)"
)
_FIELDS = rb"(?:[!-9;-~]++:[^\n]*+\n?(?:[ \t][^\n]*+\n?)*+)*+"
# Prose can begin with "Subject:" or "Note:", but not with one of these.
_ONLY_IN_MAIL = (
    rb"(?im)^(?:received:\s*(?:from|by|\()|message-id:|mime-version:|content-type:.*/"
    rb"|content-transfer-encoding:|(?:return-path|from|to|cc|delivered-to):.*@|subject:.*=\?)"
)


def identity(head: bytes, body: bytes) -> bytes:
    """A hash of a message, as `split` gives it, without what stores and filters change."""
    import hashlib  # Delivery splits mail, but never needs this.

    if head:
        head = _without_fields(head, _UNSTABLE)
    if contains(body, b">From "):
        body = re.sub(rb"\n>+From ", b"\nFrom ", b"\n" + body)[1:]
    digest = hashlib.sha256(head.rstrip() + b"\n\n")
    digest.update(body.strip())
    return digest.digest()[:16]


def split(raw: bytes, is_text: bool = False) -> tuple[bytes, bytes]:
    """The header and body to hash. Plain text has no header, and comes back as UTF-8."""
    head, body = (b"", raw) if is_text else split_mail(raw)
    return (head, body) if head else (b"", with_lf(_as_utf8(body)))


def split_mail(raw: bytes) -> tuple[bytes, bytes]:
    """The header and body with LF line ends, or no header and the bytes of a plain text.

    An mbox `From ` line and our own header are left out.
    """
    # Most mail needs no repair, and so only this one pass.
    if b"\r" not in raw and (end := end_of_usual_header(raw, _OURS)):
        return raw[:end], raw[end + 1 :]
    start, end = _header_span(raw)
    if _OURS in raw[start:end].lower():
        raw = raw[:start] + _without_fields(raw[start:end], _OURS) + raw[end:]
    text, raw = raw, with_lf(raw.removeprefix(b"\xef\xbb\xbf"))
    start, end = _header_span(raw)
    well_formed = re.compile(_FIELDS).match(raw, start, end)
    stop = well_formed.end() if well_formed else start
    if stop < end and re.search(rb"(?i)\ncontent-type:.*/", raw[stop:end]):
        # Mail readers step over a stray line in the header, so fold it into the field above.
        head = re.sub(rb"\n(?![!-9;-~]+:|[ \t]|\Z)", b"\n ", raw[start:end].lstrip())
        return head, raw[end + 1 :]
    head = raw[start:stop]
    if re.search(_ONLY_IN_MAIL, head) or (stop == end < len(raw) and _is_bare_header(head)):
        return head, raw[stop + (stop == end) :]
    return b"", text


def with_lf(data: bytes) -> bytes:
    # Twice, since a message that had some CRLF already may have been converted again.
    return without_crlf(without_crlf(data)).replace(b"\r", b"\n")


def _as_utf8(text: bytes) -> bytes:
    """So that a text is the same however it was saved.

    Stored identities of text in a legacy charset hold this library's guess, right or wrong, so the
    question put to it may never change.
    """
    if text.isascii() and b"\x1b" not in text:
        return text
    from frostwork.encoding import decode, detect_encoding

    sample = text
    if not text.isascii():
        sample = b"\n".join([line for line in text.split(b"\n", 100_000) if not line.isascii()])
        if len(sample) >= 20_000:
            sample = sample[:20_000].rstrip(bytes(range(128, 256)))
    charset = detect_encoding(sample, None, url="http://a.uk")
    # That one turns every text into the same single character.
    if charset == "replacement":
        return text
    return decode(text, charset).removeprefix("\ufeff").encode()


def _header_span(raw: bytes) -> tuple[int, int]:
    envelope = raw.startswith(b"From ") and re.match(rb"From (?![ \t]*:)[^\n]*\n", raw)
    start = envelope.end() if envelope else 0
    if raw.startswith((b"\n", b"\r\n"), start):
        return start, start
    gap = re.compile(rb"\n\r?\n").search(raw, start)
    return start, gap.start() + 1 if gap else len(raw)


def _without_fields(head: bytes, names: bytes) -> bytes:
    field = rb"(?i)\n(?:" + names + rb")[!-9;-~]*[ \t]*:[^\n]*(?:\n[ \t][^\n]*(?=\n))*+"
    return re.sub(field, b"", b"\n" + head)[1:]


def _is_bare_header(head: bytes) -> bool:
    """A subject, with nothing beside it that could be a line of prose."""
    names = re.findall(rb"(?m)^[^\s:]+", head.lower())
    return b"subject" in names and all(
        name in (b"subject", b"from", b"to", b"cc", b"date", b"status") or b"-" in name
        for name in names
    )
