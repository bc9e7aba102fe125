"""Making the planned moves, and settling those that were cut short."""

import time

from spamnb.learn.intake import identify
from spamnb.models.base import CLASSES
from spamnb.sources.account import MoveError, UnconfirmedError
from spamnb.store.moves import Move
from spamnb.store.tracking import Copy
from spamnb.watch.visit import Visit, class_in, side_of

# No folder has this epoch, so such a move is finished if a copy is found, and else given up.
_IN_DOUBT = "in doubt"


def drop_overtaken(visit: Visit) -> None:
    """Cancel the moves of mail that the owner has dealt with meanwhile."""
    for state in ("planned", "stopped"):
        for move in visit.log.in_state(visit.tracker.id, state):
            message = visit.tracker.message(move.message)
            is_gainsaid = message.is_word and message.label != side_of(move.target)
            is_unwanted = move.target == "unsure" and not visit.choices.unsure
            is_unwanted |= bool(class_in(move.target)) and move.target not in visit.roles.values()
            if is_gainsaid or is_unwanted or not _original(visit, move):
                visit.log.cancel(move)


def _original(visit: Visit, move: Move) -> Copy | None:
    return next((c for c in visit.live_copies(move.message) if c.role == move.source), None)


def make(visit: Visit, moves: list[Move]) -> bool:
    """Whether any was made. Of identical messages only one goes at a time, so that a copy that
    turns up in the target can only be that one's.
    """
    has_moved = False
    for move in {move.message: move for move in moves}.values():
        if not (copy := _original(visit, move)):
            continue
        try:
            target = _folder_for(visit, move.target)
            move.folder = visit.account.title(target)
            if visit.choices.dry_run:
                visit.voice.say(f"Would move to {_described(move)}")
            elif _make(visit, move, copy, target):
                has_moved = True
        except MoveError as error:
            # It is settled like a move that was cut short.
            visit.troubles.append(str(error))
            if isinstance(error, UnconfirmedError):
                move.epoch = _IN_DOUBT
                visit.log.save(move)
    return has_moved


def _folder_for(visit: Visit, role: str) -> str:
    name = visit.choices.unsure if role == "unsure" else visit.choices.junk
    there = [folder for folder, its_role in visit.roles.items() if its_role == role]
    if there and not (name and role in ("junk", "unsure")):
        return there[0]
    folder = visit.account.resolve(name or "Junk")
    if folder not in there and not visit.choices.dry_run:
        if folder not in visit.account.folders():
            visit.account.create(folder)
            visit.voice.say(f"Created the folder {visit.account.title(folder)}.")
        visit.roles[folder] = role
    return folder


def _make(visit: Visit, move: Move, copy: Copy, target: str) -> bool:
    tracker, log = visit.tracker, visit.log
    with tracker.transaction():
        visit.run = visit.run or log.new_run()
        move.state, move.run, move.time = "begun", visit.run, time.time()
        move.handle, move.epoch, move.since = copy.handle, copy.epoch, tracker.last_copy()
        log.save(move)
    if visit.account.move(copy.folder, copy.handle, target):
        _record(visit, move, copy)
        return True
    move.state = "planned"
    log.save(move)
    return False


def _record(visit: Visit, move: Move, original: Copy | None) -> None:
    tracker, side = visit.tracker, side_of(move.target)
    message = tracker.message(move.message)
    message.side, message.since, message.is_placed = side, move.since, True
    if message.label != side:
        # That a move is taken back does not say that it was wrong.
        message.label = side if side in CLASSES and not move.undoes else None
        message.is_word = message.is_taught = False
    if message.class_name != class_in(move.target):
        message.class_name, message.is_taught = class_in(move.target), False
    move.state = "done"
    with tracker.transaction():
        tracker.save(message)
        if original:
            tracker.drop_copy(original)
        visit.log.save(move)
        if move.undoes:
            visit.log.mark_put_back(move.undoes)
    visit.voice.say(f"Moved to {_described(move)}")


def _described(move: Move) -> str:
    score = f"by the rule {move.rule}" if move.rule else f"{move.probability:.4f}"
    return f"{move.folder} ({score}): {move.sender}: {move.subject}"


def recover(visit: Visit) -> None:
    """Find out from the folders, just listed, how far each begun move got."""
    for move in visit.log.in_state(visit.tracker.id, "begun"):
        # The copy that the move made may be among what could not be read.
        unread = {copy.role for copy in visit.tracker.strangers() if copy.id > move.since}
        if {move.source, move.target} & (visit.unlisted | unread):
            continue
        copies = visit.tracker.copies_of(move.message)
        new = [
            c for c in copies if c.role == move.target and c.id > move.since and not c.is_deleted
        ]
        old = [copy for copy in copies if copy.role == move.source]
        original = next((copy for copy in old if copy.handle == move.handle), None)
        # After a renumbering, the original cannot be told from a message that was rescued.
        renumbered = next((copy for copy in old if copy.epoch != move.epoch), None)
        if not (original := original or renumbered):
            _record(visit, move, None)
        elif new:
            _finish(visit, move, original, new[-1])
        elif renumbered:
            visit.log.cancel(move)
        else:
            move.state = "planned"
            visit.log.save(move)


def _finish(visit: Visit, move: Move, original: Copy, copy: Copy) -> None:
    """The original goes only once the copy has been read, and is whole."""
    message = visit.tracker.message(move.message)
    both = [key for _, key in visit.work_on([identify], [(message, original), (message, copy)])]
    if visit.choices.dry_run or len(both) < 2:
        return
    try:
        is_whole = both[0] == both[1]
        if is_whole and visit.account.finish_move(original.folder, original.handle):
            _record(visit, move, original)
        else:
            visit.log.cancel(move)
    except MoveError as error:
        visit.troubles.append(str(error))
