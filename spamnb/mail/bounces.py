"""Notices that a message could not be delivered, and the message that each returns."""

import re

from spamnb.mail.fields import Fields, first, header_and_body, raw_fields
from spamnb.mail.parts import Node, Tree

_RETURNED = ("message/rfc822", "message/global", "text/rfc822-headers", "message/global-headers")
# The line after which Exim, qmail and others quote the message in the notice itself.
_QUOTED = rb"(?im)^-{2,9} ?[\w ,.]{0,40}(?:copy of the|original) (?:message|mail).{0,80}\n\n?"
_CONTENT_FIELDS = rb"(?im)^(?:subject|mime-version|content-[\w-]+):.*(?:\n[ \t].*)*"
# More than a server has to say.
_NOTICE_BYTES = 4000


def is_bounce(fields: Fields) -> bool:
    """Or another automatic answer."""
    kind, sender = first(fields, "content-type").lower(), first(fields, "from").lower()
    return (
        "delivery-status" in kind
        or "disposition-notif" in kind
        or "mailer-daemon" in sender
        or "postmaster@" in sender
        or first(fields, "return-path").strip() == "<>"
        or first(fields, "auto-submitted").lower().startswith("auto-replied")
    )


def returned(raw: bytes, fields: Fields) -> bytes:
    """The message that a bounce returns, or its header. Empty for any other mail."""
    return _notice_and_message(raw)[1] if is_bounce(fields) else b""


def returned_text(raw: bytes) -> bytes:
    """Of a bounce: what it returns, without the addresses, which are the owner's even in spam."""
    if not (message := _notice_and_message(raw)[1]):
        return b""
    head, body = header_and_body(message)
    return b"\n".join([b"MIME-Version: 1.0", *re.findall(_CONTENT_FIELDS, head), b"", body])


def has_plain_notice(raw: bytes) -> bool:
    """Spam may pose as a bounce, with its pitch in the notice and good mail as what it returns."""
    notice = _notice_and_message(raw)[0]
    return len(notice) < _NOTICE_BYTES and b"href" not in notice.lower()


def _notice_and_message(raw: bytes) -> tuple[bytes, bytes]:
    head, body = header_and_body(raw)
    parts = leaves(Tree(raw_fields(head)[0], body).root)
    attached = [node for node in parts if node.kind in _RETURNED][:1]
    notice = b"\n".join(node.decoded() for node in parts if node not in attached and node.form)
    if attached:
        return notice, attached[0].decoded()
    notice, *quoted = re.split(_QUOTED, notice, maxsplit=1)
    return notice, quoted[0] if quoted and header_and_body(quoted[0])[0] else b""


def leaves(node: Node) -> list[Node]:
    """An attached message counts as one."""
    return [node] if node.declared else [leaf for child in node.children for leaf in leaves(child)]
