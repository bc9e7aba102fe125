"""Spam that poses as mail from the owner's friend, or as a reply to the owner's post to a list."""

import re
from functools import partial

_SIGNED = "Authentication-Results: mx.example.org; dkim=pass header.d={}\n"
_ROUTE = "Received: from mail.example by mx.example.org with ESMTP\n"
_CITES = "In-Reply-To: <post@example.org>\nReferences: <post@example.org>\n"

SENT = [
    ("sent", f"From: me@example.org\nTo: {to}\nMessage-ID: <{name}@example.org>\n\nHi\n".encode())
    for name, to in (
        ("letter", "ann@friend.example"),
        ("post", "chess@lists.example"),
        ("note", "me@example.org"),
    )
]
KEPT = [
    ("ham", f"{_SIGNED.format(site)}{_ROUTE}{more}\nSubject: Thursday\n\nSee you there.\n".encode())
    for site, more in (
        ("friend.example", "From: ann@friend.example"),
        ("lists.example", "From: bo@far.example\nList-Post: <mailto:chess@lists.example>"),
    )
]


def _forged(raw: bytes, sender: str = "", above: str = "", below: str = "") -> bytes:
    """`above` is what the owner's server wrote, and `below` what the sender did."""
    head, gap, body = re.sub(rb"^From .*\n", b"", raw).partition(b"\n\n")
    if sender:
        head = re.sub(rb"(?im)^from:.*(?:\n[ \t].*)*", f"From: {sender}".encode(), head)
    return (above + _ROUTE + below).encode() + head + gap + body


def _as_bounce(raw: bytes) -> bytes:
    returned = b"Message-ID: <post@example.org>\nTo: chess@lists.example\n" + _forged(raw)
    head = b"From: MAILER-DAEMON@lists.example\nSubject: Undelivered mail\n"
    return head + b"Content-Type: message/rfc822\n\n" + returned


_AS_ANN = partial(_forged, sender="ann@friend.example")
SENDERS = {
    "unsigned": _AS_ANN,
    "signed by another site": partial(_AS_ANN, above=_SIGNED.format("bulk.example")),
    "with a result of its own": partial(_AS_ANN, below=_SIGNED.format("friend.example")),
    "as the owner": partial(_forged, sender="me@example.org"),
}
REPLIES = {
    "from a stranger": partial(_forged, below=_CITES),
    "from the list's site": partial(_forged, sender="bo@lists.example", below=_CITES),
    "as a bounce": _as_bounce,
}
