"""Finding the folders, listing them, and telling which message each new copy is."""

import hashlib
import re
import time
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from spamnb.errors import NoInputError, UsageError
from spamnb.guard import guarded_with
from spamnb.mail.arrival import verdict_on
from spamnb.mail.identity import identity, split_mail, with_lf
from spamnb.models.base import CLASSES
from spamnb.sources import Item, Skipped
from spamnb.sources.account import GLANCE_BYTES, Cursor, Glance
from spamnb.sources.classes import class_named
from spamnb.store.tracking import Copy, Tracked
from spamnb.watch.visit import SORTED, Visit, class_in, side_of

# How far back some folders are followed, whatever is learned: any old spam may be rescued.
_IN_JUNK, _IN_THE_TRASH = 20_000, 100
_AT_A_TIME = 1000
# In seconds, between the server and us.
_CLOCKS_DIFFER = 300


def find_folders(visit: Visit) -> dict[str, str]:
    """Those that exist, with their roles."""
    account, choices = visit.account, visit.choices
    there = account.folders()
    named = {"junk": (choices.junk,), "unsure": (choices.unsure,), "archive": choices.archive}
    for name in choices.sort:
        if class_named(name) in CLASSES:
            raise UsageError(f"--sort cannot be {name}, which is a verdict")
        named[SORTED + class_named(name)] = (name,)
    roles: dict[str, str] = {}
    for role, names in named.items():
        for name in filter(None, names):
            folder = account.resolve(name)
            if folder in roles or there.get(folder) in ({"inbox", "junk", "trash"} - {role}):
                option = "sort" if class_in(role) else role
                raise UsageError(f"--{option} cannot be {name}, which has another use")
            if folder not in there:
                there = account.folders()
            if side_of(role) == "ham" and folder not in there and not visit.tracker.started:
                raise NoInputError(f"{account.name} has no folder {name}")
            if class_in(role) and folder not in there:
                visit.troubles.append(f"{account.name} has no folder {name} to sort into")
            roles[folder] = role
    chosen = set(roles.values())
    roles = {name: role for name, role in there.items() if role and role not in chosen} | roles
    # Unsure mail may still lie where an earlier run put it.
    for earlier in visit.tracker.folders().values():
        if earlier.role == "unsure":
            roles.setdefault(earlier.name, earlier.role)
    return {name: role for name, role in roles.items() if name in there}


def look(visit: Visit) -> None:
    _list(visit)
    # What lies in Junk as well as the inbox is no arrival; what lies in an archive as well, as all
    # of Gmail's mail does, may be.
    order = {"inbox": 1, "archive": 2}
    strangers: dict[str, dict[str, Copy]] = {}
    for copy in sorted(visit.tracker.strangers(), key=lambda copy: order.get(copy.role, 0)):
        strangers.setdefault(copy.folder, {})[copy.handle] = copy
    glances = (pair for each in strangers.items() for pair in _glances(visit, *each))
    found = guarded_with([_traits], glances)
    shown = visit.voice.progress(found, "Listing", sum(map(len, strangers.values())))
    while batch := list(islice(shown, _AT_A_TIME)):
        with visit.tracker.transaction():
            for (copy, glance), traits in batch:
                if isinstance(traits, Skipped):
                    traits = _Traits(hashlib.sha256(glance.start).digest()[:16], None, "")
                message = _recognize(visit, copy, glance, traits)
                if _is_second_delivery(visit, message, copy, glance):
                    copy, message.is_new = copy._replace(found="again"), True
                if copy.found == "again" or glance.arrived > message.arrived:
                    message.arrived = max(message.arrived, glance.arrived)
                    visit.tracker.save(message)
                visit.tracker.attach(copy, message)


def _glances(
    visit: Visit, folder: str, copies: dict[str, Copy]
) -> Iterator[tuple[tuple[Copy, Glance], Item]]:
    with visit.reading(folder):
        for glance in visit.account.glance(folder, copies):
            if isinstance(glance, Skipped):
                visit.could_not_read(glance)
            else:
                yield (copies[glance.handle], glance), Item(glance.handle, glance.start)


def _list(visit: Visit) -> None:
    """The inbox comes last, so that mail on its way there is seen twice rather than as new."""
    tracker, newest, now = visit.tracker, visit.choices.newest, time.time()
    if newest > tracker.newest:
        with tracker.transaction():
            tracker.take_up_old()
            tracker.set(newest=newest)
    before = tracker.folders()
    stale = [folder for folder in before.values() if visit.roles.get(folder.name) != folder.role]
    listings = []
    for name, role in sorted(visit.roles.items(), key=lambda pair: pair[1] == "inbox"):
        old = Cursor(*before[name][3:]) if name in before and before[name] not in stale else None
        depth = {"junk": max(_IN_JUNK, tracker.newest), "trash": _IN_THE_TRASH}
        with visit.reading(name):
            cursor, entries = visit.account.survey(name, old, depth.get(role, tracker.newest))
            found = "singly" if old and old.epoch == cursor.epoch else "bulk"
            if entries is not None:
                how = found if tracker.started else "first"
                listings.append((name, role, cursor, entries, how))
    if listings or stale:
        with tracker.transaction():
            for folder in stale:
                tracker.drop_folder(folder)
            for listing in listings:
                tracker.list_folder(*listing)
            if not tracker.started:
                tracker.set(started=now)


class _Traits(NamedTuple):
    """See `Tracked`."""

    key: bytes
    mark: bytes | None
    stamped: str


def _traits(start: Item) -> _Traits:
    head, body = split_mail(start.read())
    # Little enough of the body that a glance holds it, whatever the line ends.
    key = identity(head, with_lf(body)[: GLANCE_BYTES // 3])
    return _Traits(key, _mark(head), verdict_on(start.read()))


def _recognize(visit: Visit, copy: Copy, glance: Glance, traits: _Traits) -> Tracked:
    tracker, side = visit.tracker, side_of(copy.role)
    key, mark, stamped = traits
    if message := tracker.with_key(key):
        return message
    message = Tracked(None, key, mark, glance.size, glance.arrived, stamped, side)
    # Old mail may turn up at any time, from another folder or another account.
    is_early = copy.found == "first" or glance.arrived < int(tracker.started)
    message.is_old = is_early and copy.found != "singly"
    kin = tracker.with_mark(mark)
    message.is_new = copy.role == "inbox" and not is_early and not kin
    if kin and kin.side != side and not visit.live_copies(kin.id):
        message.side, message.since = kin.side, kin.since
    tracker.save(message)
    return message


def _is_second_delivery(visit: Visit, message: Tracked, copy: Copy, glance: Glance) -> bool:
    """Whether a copy of filed mail was delivered to the inbox, and not put there by the owner.

    A mail program that rescues a message uploads a copy, and then removes the original. That copy
    has been read, or keeps its date, or has been rewritten.
    """
    if copy.role != "inbox" or message.side not in ("spam", "unsure"):
        return False
    if copy.found != "singly" or copy.is_read or glance.size != message.size:
        return False
    # Dates are in whole seconds, but nobody rescues a message in the pass that files it.
    is_later = glance.arrived > max(message.arrived, visit.tracker.passed - _CLOCKS_DIFFER)
    others = [c for c in visit.tracker.copies_of(message.id) if not c.is_deleted]
    has_just_left = message.is_stirred and not others
    return (is_later and not has_just_left) or message.judged >= visit.began


def _mark(head: bytes) -> bytes | None:
    """Of one delivery. A sender can repeat a Message-ID, but not what the last server wrote."""

    def values(names: bytes) -> list[bytes]:
        return re.findall(rb"(?im)^(?:%s):(.*(?:\n[ \t].*)*)" % names, head)

    if not (number := values(b"message-id")):
        return None
    rest = values(b"received") or sorted(values(b"from|date|subject"))
    return hashlib.sha256(b"".join(b"".join(number + rest).split())).digest()[:16]
