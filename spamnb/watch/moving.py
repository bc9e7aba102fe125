"""Making the planned moves, and settling those that were cut short."""

import time

from spamnb.learn.intake import identify
from spamnb.models.base import CLASSES
from spamnb.sources.account import MoveError, UnconfirmedError
from spamnb.store.accounts import AccountNotes
from spamnb.store.copies import Copies, Copy, class_in, side_of
from spamnb.store.lesson import Basis
from spamnb.store.messages import Messages, Place
from spamnb.store.moves import Move, MoveLog
from spamnb.watch.options import Output, WatchOptions
from spamnb.watch.reader import MailReader

# No folder has this epoch, so such a move is finished if a copy is found, and else given up.
_IN_DOUBT = "in doubt"


class Mover:
    def __init__(
        self,
        reader: MailReader,
        notes: AccountNotes,
        options: WatchOptions,
        output: Output,
        run: int,
    ) -> None:
        self._reader, self._account, self._options = reader, reader.account, options
        self._id, self._output, self._log = notes.id, output, MoveLog(notes.database)
        self._copies, self._messages = Copies(notes.database), Messages(notes.database)
        # The number under which this process logs its moves, once it has made one.
        self.run = run

    def drop_overtaken(self) -> None:
        """Cancel the moves of mail that the owner has dealt with meanwhile."""
        roles = self._reader.roles.values()
        for state in ("planned", "stopped"):
            for move in self._log.in_state(self._id, state):
                message = self._messages.get(move.message)
                is_overruled = message.is_word and message.label != side_of(move.target)
                is_unwanted = move.target == "unsure" and not self._options.unsure
                is_unwanted |= bool(class_in(move.target)) and move.target not in roles
                if is_overruled or is_unwanted or not self._original(move):
                    self._log.cancel(move)

    def _original(self, move: Move) -> Copy | None:
        copies = self._reader.own_copies(self._messages.get(move.message))
        return next((copy for copy in copies if copy.role == move.source), None)

    def make(self, moves: list[Move]) -> bool:
        """Whether any was made. Of identical messages only one goes at a time, so that a copy that
        turns up in the target can only be that one's.
        """
        has_moved = False
        for move in {move.message: move for move in moves}.values():
            if not (copy := self._original(move)):
                continue
            try:
                target = self._folder_for(move.target)
                move.folder = self._account.title(target)
                if self._options.dry_run:
                    self._output.say(f"Would move to {_described(move)}")
                elif self._make(move, copy, target):
                    has_moved = True
            except MoveError as error:
                # It is settled like a move that was cut short.
                self._reader.troubles.append(str(error))
                if isinstance(error, UnconfirmedError):
                    move.epoch = _IN_DOUBT
                    self._log.save(move)
        return has_moved

    def _folder_for(self, role: str) -> str:
        account, roles = self._account, self._reader.roles
        name = self._options.unsure if role == "unsure" else self._options.junk
        there = [folder for folder, its_role in roles.items() if its_role == role]
        if there and not (name and role in ("junk", "unsure")):
            return there[0]
        folder = account.resolve(name or "Junk")
        if folder not in there and not self._options.dry_run:
            if folder not in account.folders():
                account.create(folder)
                self._output.say(f"Created the folder {account.title(folder)}.")
            roles[folder] = role
        return folder

    def _make(self, move: Move, copy: Copy, target: str) -> bool:
        with self._log.transaction():
            self.run = self.run or self._log.last_run() + 1
            move.state, move.run, move.time = "begun", self.run, time.time()
            move.handle, move.epoch = copy.handle, copy.folder.epoch
            move.since = self._copies.last_id()
            self._log.save(move)
        if self._account.move(copy.folder.name, copy.handle, target):
            self._record(move, copy)
            return True
        move.state = "planned"
        self._log.save(move)
        return False

    def _record(self, move: Move, original: Copy | None) -> None:
        side, class_name, move.state = side_of(move.target), class_in(move.target), "done"
        with self._log.transaction():
            message = self._messages.get(move.message)
            if message.label != side:
                # That a move is taken back does not say that it was wrong.
                message.label = side if side in CLASSES and not move.undoes else None
                message.basis, message.state = Basis.PLACE, "due"
            if message.place.class_name != class_name:
                message.state = "due"
            message.place = Place(side, class_name, message.place.keywords, move.since)
            message.is_placed = True
            self._messages.save([message])
            if original:
                self._copies.drop(original.folder, [original.handle])
            self._log.save(move)
            if move.undoes:
                self._log.mark_put_back(move.undoes)
        self._output.say(f"Moved to {_described(move)}")

    def recover(self) -> None:
        """Find out from the folders, just listed, how far each begun move got."""
        for move in self._log.in_state(self._id, "begun"):
            # The copy that the move made may be among what could not be read.
            new = (c for c in self._copies.unrecognized() if c.folder.account == self._id)
            unread = self._reader.unread | {c.role for c in new if c.id > move.since}
            if not unread & {move.source, move.target}:
                self._recover(move)

    def _recover(self, move: Move) -> None:
        copies = [c for c in self._copies.of_messages([move.message]) if c.folder.account]
        new = [c for c in copies if c.role == move.target and c.id > move.since and c.side]
        old = [copy for copy in copies if copy.role == move.source]
        original = next((copy for copy in old if copy.handle == move.handle), None)
        # After a renumbering, the original cannot be told from a message that was rescued.
        renumbered = next((copy for copy in old if copy.folder.epoch != move.epoch), None)
        if not (original := original or renumbered):
            self._record(move, None)
        elif new:
            self._finish(move, original, new[-1])
        elif renumbered:
            self._log.cancel(move)
        else:
            move.state = "planned"
            self._log.save(move)

    def _finish(self, move: Move, original: Copy, copy: Copy) -> None:
        """The original goes only once the copy has been read, and is whole."""
        message = self._messages.get(move.message)
        wanted = [(message, original), (message, copy)]
        both = [key for _, key in self._reader.work_on([identify], wanted)]
        if self._options.dry_run or len(both) < 2:
            return
        try:
            is_whole = both[0] == both[1]
            if is_whole and self._account.finish_move(original.folder.name, original.handle):
                self._record(move, original)
            else:
                self._log.cancel(move)
        except MoveError as error:
            self._reader.troubles.append(str(error))


def _described(move: Move) -> str:
    score = f"by the rule {move.rule}" if move.rule else f"{move.probability:.4f}"
    return f"{move.folder} ({score}): {move.sender}: {move.subject}"
