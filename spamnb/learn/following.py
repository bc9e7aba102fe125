"""From what has happened to each message to the lesson that it is due. Sweeps and `watch` share it.

Where a message lies is evidence. What the owner did is the truth, until the owner says otherwise.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache

from spamnb.errors import DataError, NoInputError, SpamnbError
from spamnb.learn.events import ARRIVED, FLAGGED, MOVED, NOT_GIVEN, TRASHED, Event, infer
from spamnb.learn.intake import awaits_review, with_handles
from spamnb.models.base import CLASSES, SENT
from spamnb.sources import open_source
from spamnb.store.copies import OLD_JUNK, Copies, Copy, Folder
from spamnb.store.lesson import Basis, Lesson
from spamnb.store.messages import Message, Messages
from spamnb.store.moves import MoveLog

# For this many seconds, the verdict in the header of an arrival says how delivery works.
_RECENT = 21 * 86_400
_FEWEST_ARRIVALS = 10
_FEWEST_FILED = 3
# Mail that the owner saved or sent, or that was too large for the filter. A count as well as a
# share, so that a flood of forgeries cannot hide the rest.
_MOST_UNSTAMPED, _UNSTAMPED_SHARE = 5, 0.05
# The share of each verdict that lies where delivery would put it.
_FILED_SHARE = 0.7
# More than anyone rescues into a new folder between two passes.
_MOST_RESCUED = 10

# Pairs of the verdict in a message's header and the side that it lies on.
Stamps = Collection[tuple[str, str | None]]


def follow(
    store: Messages,
    changed: list[Message],
    listed: Mapping[str, str | None],
    now: float,
    is_whole_account: bool = True,
) -> None:
    """Bring these up to date, for the caller to save. `listed` has the side of each path
    that was just listed.
    """

    @cache
    def signs(account: int | None) -> Stamps:
        arrivals = (
            (each.stamped, each.first_side)
            for each in changed
            if each.account == account and each.id in fresh and each.arrived > now - _RECENT
        )
        return signs_of_a_move([*store.stamps(account, now - _RECENT), *arrivals])

    if is_whole_account:
        _leave_out_old_junk(Copies(store.database), changed)
    fresh = {each.id for each in changed if not each.followed and each.first_side in CLASSES}
    # Until it is known how far our own move got, it would be taken for the owner's.
    under_way, handles_in = MoveLog(store.database).messages_under_way(), cache(_handles_in)
    for message in changed:
        if message.id not in under_way:
            copies = _checked(Copies(store.database), message, listed, handles_in)
            was = message.place.side
            message.place, events = infer(message.place, copies, listed.values(), now)
            for event in events:
                _react(message, event, was)
            if not message.place.absence:
                _conclude(message, was, signs(message.account))
            elif is_whole_account or message.account:
                _if_deleted_unopened(message)
            message.has_changed, message.followed = False, now


def _leave_out_old_junk(store: Copies, changed: list[Message]) -> None:
    """A new folder that is mostly from Junk is Junk renamed, or a store of spam, and no rescue."""
    sides: dict[Folder, list[str | None]] = {}
    for message in changed:
        for copy in message.copies:
            if (copy.role, copy.found) == ("archive", "bulk") and copy.id > message.place.since:
                sides.setdefault(copy.folder, []).append(message.place.side)
    for folder, were in sides.items():
        if were.count("spam") >= max(_MOST_RESCUED, len(were) / 2):
            store.record_listing(store.save_folder(folder.path, role=OLD_JUNK, account=None), {})
            for message in changed:
                message.copies = [copy for copy in message.copies if copy.folder != folder]


def _conclude(message: Message, was: str | None, signs: Stamps) -> None:
    """What follows from where it lies now, and from how it came."""
    side, in_inbox = message.place.side, [copy for copy in message.live if copy.role == "inbox"]
    if side and not was and not message.is_word and (message.stamped, side) in signs:
        _set_lesson(message, side, Basis.HINT)
    if message.is_deleted:
        # It has come back from the trash.
        _set_lesson(message, side if side in CLASSES else None, Basis.PLACE)
    if message.is_old and not (message.account or signs):
        # It may be from before the filter was set up, and then says nothing of delivery.
        message.first_side = None
    if side == "ham" and message.is_placed and not (message.label or in_inbox):
        # It was put back, and the owner has now filed it.
        _set_lesson(message, side, Basis.PLACE)
    is_called_ham = "ham" in message.place.keywords or (message.is_word and message.label == "ham")
    is_at_rest = side == "ham" and not message.place.split
    if is_called_ham or not any(is_at_rest or copy.found == "again" for copy in in_inbox):
        message.is_new = False


def _if_deleted_unopened(message: Message) -> None:
    """Such mail may be spam. What came from Junk or Sent has its label already."""
    is_unopened = message.in_trash and not any(copy.is_read for copy in message.copies)
    if is_unopened and message.label in (None, "ham") and not message.is_word:
        _set_lesson(message, "spam", Basis.PLACE)
        message.is_deleted, message.is_trashed, message.is_new = True, False, False


def _basis_of_move(message: Message, label: str, was: str | None, is_certain: bool) -> Basis:
    """Providers move mail to Junk by themselves, even long after they delivered it."""
    is_touched = message.is_word or message.former or any(copy.is_read for copy in message.live)
    if (was, label) == ("ham", "spam") and not is_touched:
        return Basis.PLACE
    return Basis.WORD if is_certain else Basis.HINT


def _react(message: Message, event: Event, was: str | None) -> None:
    """`was` is the side on which it lay before."""
    kind, label = event.kind, event.label if event.label in CLASSES else None
    message.is_trashed = kind == TRASHED and (message.label, message.state) == ("ham", "taught")
    if message.place.side == SENT or (message.label == SENT and label != "spam"):
        if message.label != SENT:
            _set_lesson(message, SENT, Basis.PLACE)
    elif kind == MOVED:
        message.is_placed = message.is_new = False
        if label:
            _set_lesson(message, label, _basis_of_move(message, label, was, event.is_certain))
    elif kind == ARRIVED and event.label == was:
        # Only its class has changed.
        message.state = "due"
    elif kind == ARRIVED:
        message.is_placed = False
        _set_lesson(message, label, Basis.PLACE)
    elif kind == FLAGGED:
        # Mail programs set keywords by their own filters too. So one that agrees with the folder
        # counts only on mail that is known and read. On old mail, it may be stale.
        is_checked = was and any(copy.is_read for copy in message.live)
        if label != message.label or is_checked:
            _set_lesson(message, label, Basis.PLACE if message.is_old and not was else Basis.WORD)


def _set_lesson(message: Message, label: str | None, basis: Basis) -> None:
    message.label, message.basis, message.state = label, basis, "due"
    message.is_deleted = False


def _checked(
    store: Copies,
    message: Message,
    listed: Collection[str],
    handles_in: Callable[[str], Collection[str] | None],
) -> list[Copy]:
    """Its copies. One in a folder that was not listed is looked for, if that could matter."""
    sides = {copy.side for copy in message.copies if copy.folder.path in listed}
    for copy in message.live:
        if copy.side not in sides:
            handles = handles_in(copy.folder.path)
            if handles is not None and copy.handle not in handles:
                store.drop(copy.folder, [copy.handle])
                message.copies.remove(copy)
    return [
        copy if copy.folder.path in listed else copy._replace(lingers=NOT_GIVEN)
        for copy in message.copies
    ]


def _handles_in(path: str) -> set[str] | None:
    """None for a folder on a server that cannot be asked."""
    with suppress(SpamnbError):
        with suppress(DataError, NoInputError):
            return with_handles(open_source(path).items())
        return set()
    return None


def signs_of_a_move(arrivals: Iterable[tuple[str, str | None]]) -> Stamps:
    """Of recent pairs of verdict and side, the pairs that only the owner can have made.

    There are none unless delivery stamps all mail, which strips forgeries, and files by the stamp.
    """
    counts = Counter(arrivals)
    total = counts.total()
    unstamped = counts["", "ham"] + counts["", "spam"]
    if total < _FEWEST_ARRIVALS or unstamped > min(_MOST_UNSTAMPED, _UNSTAMPED_SHARE * total):
        return set()
    for verdict, other in (("spam", "ham"), ("ham", "spam")):
        filed, misfiled = counts[verdict, verdict], counts[verdict, other]
        if filed < max(_FEWEST_FILED, _FILED_SHARE * (filed + misfiled)):
            return set()
    signs = {("spam", "ham"), ("ham", "spam")}
    # Some people file the unsure mail as junk too.
    if counts["unsure", "spam"] <= _FEWEST_FILED + 9 * counts["unsure", "ham"]:
        signs.add(("unsure", "spam"))
    return signs


def is_settled(message: Message) -> bool:
    """Whether the owner has spoken, or else it lies on one side only."""
    if message.is_word or message.is_deleted:
        return bool(message.to_learn_from)
    if message.label == SENT:
        return bool(message.live)
    return not message.place.split and any(c.side == message.place.side for c in message.live)


def is_held_back(message: Message) -> bool:
    """Whether where it lies may be no more than our own verdict.

    What was learned before does not wait, since its old label must not stand meanwhile.
    """
    if message.is_word or message.run is not None or not (message.stamped or message.verdict):
        return False
    # Our own verdict does not put mail in the trash, nor take it from the inbox to Junk later.
    is_moved = message.first_side == "ham" and message.label == "spam" and not message.is_placed
    if message.is_deleted or is_moved:
        return False
    return awaits_review(any(copy.is_read for copy in message.live), message.arrived)


def lesson_of(message: Message, read: Lesson) -> Lesson:
    """What the message is due to teach, given what reading it gave."""
    return read._replace(
        label=message.label,
        basis=Basis.RENEWAL if message.state == "taught" else message.basis,
        class_name=message.place.class_name or None if message.label == "ham" else None,
        is_deleted=bool(message.is_deleted),
        message=message.id,
        former=read.former or (message.former if message.former != read.identity else None),
    )
