"""Telling mail from plain text, and splitting it into header and body."""

import re

from spamnb.mail._fields import end_of_usual_header
from spamnb.mail.charsets import to_text
from spamnb.mail.stamp import OURS, header_span, without_fields

# How the names begin of the fields that mail stores and filters add or rewrite. Frozen too.
STORE_AND_VERDICT_FIELDS = (
    *("status", "content-length", "lines", "x-status", "x-keywords", "x-label", "x-uid"),
    *("x-imap", "x-mozilla-", "x-account-key", "x-evolution", "x-gmail-labels", "x-gm-thrid"),
    *("x-tuid", "x-offlineimap", "x-getmail-", "x-apple-", "x-kmail-", "x-spam", "x-bogosity"),
    *("x-rspamd", "x-barracuda", "x-crm114", "x-dspam", "x-virus", "x-amavis"),
    *("x-microsoft-antispam", "x-forefront-antispam", "x-ms-exchange-organization"),
    "x-ms-exchange-antispam",
)

_FIELDS = rb"(?:[!-9;-~]++:[^\n]*+\n?(?:[ \t][^\n]*+\n?)*+)*+"
# Prose can begin with "Subject:" or "Note:", but not with one of these.
_ONLY_IN_MAIL = (
    rb"(?im)^(?:received:\s*(?:from|by|\()|message-id:|mime-version:|content-type:.*/"
    rb"|content-transfer-encoding:|(?:return-path|from|to|cc|delivered-to):.*@|subject:.*=\?)"
)


def split(raw: bytes, is_text: bool = False) -> tuple[bytes, bytes]:
    """The header and body with LF line ends. Plain text has no header, and comes back as UTF-8.

    An mbox `From ` line and our own header are left out. Identities rest on this split, so it is
    frozen with the ledger's format.
    """
    if not is_text:
        # Most mail needs no repair, and so only this one pass.
        if b"\r" not in raw and (end := end_of_usual_header(raw, OURS)):
            return raw[:end], raw[end + 1 :]
        start, end = header_span(raw)
        if OURS in raw[start:end].lower():
            raw = raw[:start] + without_fields(raw[start:end], OURS) + raw[end:]
        head, body = _split_mail(_with_lf(raw.removeprefix(b"\xef\xbb\xbf")))
        if head:
            return head, body
    return b"", _with_lf(to_text(raw).encode())


def _split_mail(raw: bytes) -> tuple[bytes, bytes]:
    start, end = header_span(raw)
    well_formed = re.compile(_FIELDS).match(raw, start, end)
    stop = well_formed.end() if well_formed else start
    if stop < end and re.search(rb"(?i)\ncontent-type:.*/", raw[stop:end]):
        # Mail readers step over a stray line in the header, so fold it into the field above.
        return re.sub(rb"\n(?![!-9;-~]+:|[ \t]|\Z)", b"\n ", raw[start:end].lstrip()), raw[
            end + 1 :
        ]
    head = raw[start:stop]
    if re.search(_ONLY_IN_MAIL, head) or (stop == end < len(raw) and _is_bare_header(head)):
        return head, raw[stop + (stop == end) :]
    return b"", raw


def _is_bare_header(head: bytes) -> bool:
    """A subject, with nothing beside it that could be a line of prose."""
    names = re.findall(rb"(?m)^[^\s:]+", head.lower())
    return b"subject" in names and all(
        name in (b"subject", b"from", b"to", b"cc", b"date", b"status") or b"-" in name
        for name in names
    )


def _with_lf(data: bytes) -> bytes:
    if b"\r" not in data:
        return data
    # Twice, since a message that had some CRLF already may have been converted again.
    return data.replace(b"\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
