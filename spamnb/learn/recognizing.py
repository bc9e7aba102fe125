"""Telling which message each new copy is."""

import hashlib
from collections.abc import Iterable
from functools import cache
from zlib import crc32

from spamnb.mail.arrival import verdict_on
from spamnb.mail.identity import identity, split_mail, with_lf
from spamnb.mail.stamp import field_values
from spamnb.sources import Item
from spamnb.sources.account import GLANCE_BYTES
from spamnb.store.accounts import AccountNotes, account_names
from spamnb.store.copies import Copies, Copy, Listed
from spamnb.store.lesson import Traits
from spamnb.store.messages import Message, Messages

_HASHES = ("key", "mark", "identity")
# In seconds, between the server and us.
_CLOCKS_DIFFER = 300


def listed(item: Item, role: str) -> Listed:
    return Listed(role, item.is_read, item.is_deleted, item.keywords)


def traits_of(item: Item, parts: tuple[bytes, bytes] | None = None) -> Traits:
    """All but its identity, so a glance is enough. A caller that has split the mail may say so."""
    raw = item.read()
    head, body = (b"", b"") if item.is_text else parts or split_mail(raw)
    # Little enough of the body that a glance holds it, whatever the line ends.
    key = identity(head, with_lf(body[:GLANCE_BYTES])[: GLANCE_BYTES // 3]) if item.handle else None
    stamped = "" if item.is_text else verdict_on(raw)
    sender = crc32(_sender(head)) if item.handle else 0
    return Traits(key, mark_of(head), None, item.size, item.arrived, stamped, sender)


def _sender(head: bytes) -> bytes:
    """Its mailing list, or else its address. Many senders change the name before it."""
    [value, *_] = field_values(head, b"list-id") or field_values(head, b"from") or [b""]
    return value.rpartition(b"<")[2].strip().lower()


def mark_of(head: bytes) -> bytes | None:
    """Of one delivery. A sender can repeat a Message-ID, but not what the last server wrote."""
    if not (number := field_values(head, b"message-id")):
        return None
    rest = field_values(head, b"received") or sorted(field_values(head, b"(?:from|date|subject)"))
    return hashlib.sha256(b"".join(b"".join(number + rest).split())).digest()[:16]


def new_copies(store: Copies) -> list[Copy]:
    """Those to recognize, in order. What lies in Junk as well as the inbox is no arrival; what
    lies in an archive as well, as all of Gmail's mail does, may be.
    """
    return sorted(store.unrecognized(), key=lambda c: (c.side == "ham", c.role != "inbox"))


def recognize(store: Messages, found: list[tuple[Copy, Traits]], began: float) -> list[Message]:
    """The messages of these copies, for the caller to save. `began` is when this pass did."""
    names = account_names(store.database)
    notes_of = cache(lambda number: number and AccountNotes(store.database, names[number]))
    hashes = {name: {getattr(traits, name) for _, traits in found} - {None} for name in _HASHES}
    index, number = _Index(store.with_any(**hashes)), store.last_id()
    messages, attached = {}, []
    for copy, traits in found:
        notes, arrived = notes_of(copy.folder.account), traits.arrived or began
        if message := index.same(copy, traits):
            if notes and _is_second_delivery(message, copy, traits, notes.passed, began):
                copy, message.is_new = copy._replace(found="again"), True
        elif message := index.rewritten(copy, traits):
            message.former, message.identity = message.former or message.identity, None
        else:
            number += 1
            message = Message(number, arrived=arrived, noticed=began, first_side=copy.side)
            # Old mail may turn up at any time, from another folder or another account.
            is_early = copy.found == "first" or not notes or arrived < int(notes.started)
            message.is_old = is_early and copy.found != "singly"
            message.is_new = copy.role == "inbox" and not (is_early or index.has_mark(copy, traits))
            message.size, message.stamped, message.sender = (
                traits.size,
                traits.stamped,
                traits.sender,
            )
        message.arrived = max(message.arrived, traits.arrived or 0)
        message.account = message.account or copy.folder.account
        message.key, message.mark = traits.key or message.key, traits.mark
        message.identity = traits.identity or message.identity
        message.size = traits.size or message.size
        attached.append(copy._replace(message=message.id))
        message.copies, message.has_changed = sorted([*message.copies, attached[-1]]), True
        messages[message.id] = index.add(message)
    Copies(store.database).attach(attached)
    return list(messages.values())


class _Index:
    """Messages by each of their hashes. Two watched accounts share no message."""

    def __init__(self, messages: Iterable[Message]) -> None:
        self._found: dict[tuple[str, bytes | None], dict[int, Message]] = {}
        for message in messages:
            self.add(message)

    def add(self, message: Message) -> Message:
        for name in _HASHES:
            if value := getattr(message, name):
                self._found.setdefault((name, value), {})[message.id] = message
        return message

    def _with(self, name: str, value: bytes | None, copy: Copy) -> list[Message]:
        account, found = copy.folder.account, self._found.get((name, value), {}).values()
        return [each for each in found if not account or each.account in (None, account)]

    def same(self, copy: Copy, traits: Traits) -> Message | None:
        for each in self._with("key", traits.key, copy):
            is_alike = each.identity == traits.identity or not (each.identity and traits.identity)
            if is_alike and each.key == traits.key:
                return each
        # Two reports around one message share its identity, but are two arrivals.
        for each in self._with("identity", traits.identity, copy):
            if not (each.key and traits.key):
                return each
        return None

    def rewritten(self, copy: Copy, traits: Traits) -> Message | None:
        """One that has left another side, if a mail program has changed it on the way here."""
        for each in [it for it in self._with("mark", traits.mark, copy) if it.place.side][-1:]:
            if copy.side not in (None, each.place.side) and not each.live:
                return each
        return None

    def has_mark(self, copy: Copy, traits: Traits) -> bool:
        return bool(self._with("mark", traits.mark, copy))


def _is_second_delivery(
    message: Message, copy: Copy, traits: Traits, last_pass: float, began: float
) -> bool:
    """Whether a copy of filed mail was delivered to the inbox, and not put there by the owner.

    A mail program that rescues a message uploads a copy, and then removes the original. That copy
    has been read, or keeps its date, or has been rewritten.
    """
    if copy.role != "inbox" or message.place.side not in ("spam", "unsure"):
        return False
    if copy.found != "singly" or copy.is_read or traits.size != message.size:
        return False
    # Dates are in whole seconds, but nobody rescues a message in the pass that files it.
    is_later = (traits.arrived or 0) > max(message.arrived, last_pass - _CLOCKS_DIFFER)
    has_just_left = message.has_changed and all(each.is_deleted for each in message.copies)
    return (is_later and not has_just_left) or message.judged >= began
