"""What has happened to a message, going by where it lay and where its copies lie now."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from spamnb.store.copies import Copy, class_in
from spamnb.store.messages import UNKNOWN, Place

ARRIVED, MOVED, FLAGGED, TRASHED, GONE = "arrived", "moved", "flagged", "trashed", "gone"
# In `Copy.lingers`: its folder is not among those that were given this time.
NOT_GIVEN = "not given"
# A copy that outlives the one in Junk after this long was not moved: Junk has been emptied.
_LONGEST_MOVE = 3 * 86_400


class Event(NamedTuple):
    kind: str
    # The side that it has come to, or the label of the keyword that was set.
    label: str | None = None
    # False for a move that may be a mere copy: the old file still holds the message, or the new
    # folder may have held it all along.
    is_certain: bool = True


def infer(
    before: Place, copies: Sequence[Copy], listed: Container[str | None], now: float
) -> tuple[Place, list[Event]]:
    """Where the message lies now, and what took it there.

    The copies come oldest first. `listed` has the sides whose folders have just been listed.
    """
    live = _telling(copies)
    if not live:
        # A copy that is marked as deleted when it is first found is not read.
        is_trashed = any(
            c.id <= before.since if c.is_deleted else c.role == "trash" for c in copies
        )
        absence = TRASHED if is_trashed else GONE
        return before._replace(absence=absence), [Event(absence)] * (absence != before.absence)
    keywords = {label for copy in live for label in copy.keywords.split()}
    added = set() if UNKNOWN in before.keywords else keywords - {*before.keywords.split(), UNKNOWN}
    # A second delivery is not the owner's doing, so where it lies says nothing.
    placed = [copy for copy in live if copy.found != "again"]
    after, event = _settle(before, placed, listed, now) if placed else (before, None)
    if after.since != before.since:
        # Nor is a copy that was passed over any news when the others have gone.
        echoes = [copy.id for copy in copies if copy.role == "all"]
        after = after._replace(since=max([after.since, *echoes]))
    events = [event] if event else []
    # A keyword that comes with a move is the mail program's echo of it, or is left from before.
    if len(added) == 1 and not (event and event.kind == MOVED):
        events.append(Event(FLAGGED, added.pop()))
    return after._replace(keywords=" ".join(sorted(keywords)), absence=""), events


def _telling(copies: Sequence[Copy]) -> list[Copy]:
    """A folder of all mail may also show Junk and the trash, and people file what they sent."""
    roles = {copy.role for copy in copies if not copy.is_deleted}
    return [
        copy
        for copy in copies
        if copy.side and not (copy.side == "ham" and "sent" in roles)
        if not (copy.role == "all" and roles & {"junk", "trash", "unsure"})
    ]


def _settle(
    before: Place, copies: list[Copy], listed: Container[str | None], now: float
) -> tuple[Place, Event | None]:
    new = [copy for copy in copies if copy.id > before.since]
    # One copy has gone just as another has come, whatever third copy stays.
    has_left = not before.split and sum(c.side == before.side for c in copies) < before.copies
    side = _side(before, copies, new, has_left)
    is_leftover = before.side == "spam" and 0 < before.split < now - _LONGEST_MOVE
    has_come = any(copy.side == side for copy in new) and not is_leftover
    if not side or (side != before.side and not has_come):
        # It is half way through a move by APPEND, or was copied.
        return before._replace(split=before.split or now), None
    here = [copy for copy in copies if copy.side == side]
    # A copy among plain ham, as in Gmail's All Mail, takes no message out of its class.
    class_name = min({class_in(copy.role) for copy in here} - {"", "ham"}, default="")
    after = Place(side, class_name, since=copies[-1].id, copies=len(here))
    if (side, class_name) == (before.side, before.class_name):
        return after, None
    left_behind = set() if has_left else {copy.lingers for copy in copies if copy.side != side}
    found = here[-1].found
    if side == before.side:
        is_moved = has_come and found == "singly"
    else:
        is_moved = bool(before.side) and found != "relabelled"
    if not is_moved or NOT_GIVEN in left_behind:
        return after, Event(ARRIVED, side)
    was_seen_to_go = found == "singly" or (before.side in listed and not before.absence)
    return after, Event(MOVED, side, was_seen_to_go and "maybe" not in left_behind)


def _side(before: Place, copies: list[Copy], new: list[Copy], has_left: bool) -> str | None:
    """None if there are copies on two sides, unless the older ones may merely have been left."""
    if len({copy.side for copy in copies}) == 1:
        return copies[0].side
    sides = {copy.side for copy in new} or {before.side}
    if len(sides) > 1:
        # Thunderbird has kept both, and which way it went is not known. Most mail goes to Junk.
        is_kept = not before.side and all(copy.lingers == "always" for copy in copies)
        return "spam" if is_kept else None
    [side] = sides
    if has_left and side != before.side:
        return side
    others = [copy for copy in copies if copy.side != side]
    # One sheet or index may have a message under both labels.
    is_disputed = any(copy.folder == other.folder for copy in new for other in others)
    return side if all(copy.lingers for copy in others) and not is_disputed else None
