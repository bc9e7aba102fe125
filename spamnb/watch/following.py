"""What the owner has done, going by how the copies of each message have changed."""

import time
from collections.abc import Callable
from functools import cache

from spamnb.learn.whereabouts import signs_of_a_move
from spamnb.models.base import CLASSES
from spamnb.store.sightings import RECENT
from spamnb.store.tracking import Tracked
from spamnb.watch.visit import Visit, class_in, side_of

_AT_A_TIME = 5000
# A copy that outlives the other after this long was not moved: Junk has been emptied.
_LONGEST_MOVE = 3 * 86_400


def follow(visit: Visit) -> None:
    """Our own moves must have been settled first."""
    tracker = visit.tracker
    signs = cache(lambda: signs_of_a_move(tracker.stamps_since(time.time() - RECENT)))
    while stirred := tracker.stirred(_AT_A_TIME):
        with tracker.transaction():
            last_copy = tracker.last_copy()
            for message in stirred:
                _consider(visit, message, last_copy, signs)
                message.is_stirred = False
                tracker.save(message)


def _consider(
    visit: Visit, message: Tracked, last_copy: int, signs: Callable[[], set[tuple[str, str]]]
) -> None:
    copies = visit.live_copies(message.id)
    if not copies:
        is_mere_ham = message.label == "ham" and message.is_taught and not message.is_word
        if is_mere_ham and not message.trash and visit.tracker.copies_of(message.id):
            message.trash = "due"
        return
    message.trash, was_ham = "", message.side == "ham"
    keywords = {label for copy in copies for label in copy.keywords.split()}
    added = keywords.difference(message.keywords.split())
    said = added.pop() if len(added) == 1 else None
    message.keywords = " ".join(sorted(keywords))
    # A second delivery is not the owner's doing, so where it lies says nothing.
    sides = {side_of(copy.role) for copy in copies if copy.found != "again"} or {message.side}
    # A message on two sides is half way through a move by APPEND, or was copied.
    side = sides.pop() if len(sides) == 1 else None
    is_leftover = 0 < message.split < time.time() - _LONGEST_MOVE
    if not side:
        visit.saw_half_a_move |= not message.split
        message.split = message.split or time.time()
    elif side == message.side or not message.side or not is_leftover:
        message.split = 0

    if side and not message.side:
        message.side, message.since = side, last_copy
        message.label = side if side in CLASSES else None
        # Mail programs set keywords by their own filters too, so one that was there all along
        # counts only against its folder. On old mail it may be left from before a move.
        if said and said != side:
            message.label, message.is_word = said, not message.is_old
        elif message.stamped and (message.stamped, side) in signs():
            _take_word(message, side)
    elif side and side != message.side and copies[-1].id > message.since and not is_leftover:
        message.side, message.since, message.is_placed = side, last_copy, False
        message.is_new = False
        if side in CLASSES:
            _take_word(message, side)
    elif said:
        _take_word(message, said)
    class_name = min(filter(None, (class_in(copy.role) for copy in copies)), default="")
    if side == "ham" and class_name != message.class_name:
        message.class_name, message.is_taught = class_name, False
        # Our own moves are recorded with their class, so one that is seen here is the owner's.
        if was_ham and copies[-1].found == "singly" and copies[-1].id > message.since:
            message.since, message.is_placed, message.is_new = last_copy, False, False
            _take_word(message, side)
    in_inbox = [copy for copy in copies if copy.role == "inbox"]
    if side == "ham" and message.is_placed and not (message.label or in_inbox):
        # It was put back, and the owner has now filed it.
        message.label = side
    is_called_ham = "ham" in keywords or (message.is_word and message.label == "ham")
    if is_called_ham or not any(side == "ham" or copy.found == "again" for copy in in_inbox):
        message.is_new = False


def _take_word(message: Tracked, label: str) -> None:
    message.label, message.is_word, message.is_taught = label, True, False
