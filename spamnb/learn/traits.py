"""What tells which message a copy is, from its bytes."""

import hashlib
import re

from spamnb.mail.arrival import verdict_on
from spamnb.mail.identity import identity, split_mail, with_lf
from spamnb.sources import Item
from spamnb.sources.account import GLANCE_BYTES
from spamnb.store.lesson import Traits


def traits_of(item: Item, parts: tuple[bytes, bytes] | None = None) -> Traits:
    """All but its identity, so a glance is enough. A caller that has split the mail may say so."""
    raw = item.read()
    head, body = (b"", b"") if item.is_text else parts or split_mail(raw)
    # Little enough of the body that a glance holds it, whatever the line ends.
    key = identity(head, with_lf(body[:GLANCE_BYTES])[: GLANCE_BYTES // 3]) if item.handle else None
    stamped = "" if item.is_text else verdict_on(raw)
    return Traits(key, _mark(head), None, item.size, item.arrived, stamped)


def _mark(head: bytes) -> bytes | None:
    """Of one delivery. A sender can repeat a Message-ID, but not what the last server wrote."""

    def values(names: bytes) -> list[bytes]:
        return re.findall(rb"(?i)\n(?:%s):(.*(?:\n[ \t].*)*)" % names, b"\n" + head)

    if not (number := values(b"message-id")):
        return None
    rest = values(b"received") or sorted(values(b"from|date|subject"))
    return hashlib.sha256(b"".join(b"".join(number + rest).split())).digest()[:16]
