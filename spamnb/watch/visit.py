"""What the steps of one pass over an account share."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

from spamnb.guard import Stages, guarded_with
from spamnb.rules.rulebook import Rulebook
from spamnb.sources import Item, Skipped
from spamnb.sources.account import Account, FolderError
from spamnb.store.location import Location
from spamnb.store.moves import MoveLog
from spamnb.store.tracking import Copy, Tracked, Tracker

Thing = TypeVar("Thing")

# What it says of a message that it lies in a folder of each role. The trash says nothing.
_SIDES = {"inbox": "ham", "archive": "ham", "junk": "spam", "unsure": "unsure"}
# Before its class, the role of a folder that good mail is sorted into.
SORTED = "class "
# A larger message is mostly attachment, and its identity takes all of it. So it is read whole only
# to be moved, or because the owner has corrected it.
LARGE_BYTES = 2**20


def side_of(role: str) -> str | None:
    return "ham" if role.startswith(SORTED) else _SIDES.get(role)


def class_in(role: str) -> str:
    """Empty for a folder of any other role."""
    return role.removeprefix(SORTED) if role.startswith(SORTED) else ""


class Choices(NamedTuple):
    # Folders as the user named them, in place of those that would be found.
    junk: str | None = None
    archive: tuple[str, ...] = ()
    unsure: str | None = None
    sort: tuple[str, ...] = ()
    # How many messages of each class the first run learns.
    newest: int = 3000
    rules: str | None = None
    dry_run: bool = False


class Voice(Protocol):
    """Is given text from mail as it stands."""

    def say(self, text: str) -> None: ...

    def warn(self, text: str) -> None: ...

    def progress(self, things: Iterable[Thing], doing: str, total: int) -> Iterator[Thing]: ...


@dataclass
class Visit:
    location: Location
    account: Account
    choices: Choices
    voice: Voice
    tracker: Tracker
    log: MoveLog
    # The number under which this process logs its moves, once it has made one.
    run: int = 0
    began: float = field(default_factory=lambda: time.time())
    rulebook: Rulebook | None = None
    # The folders that are watched. Mail is moved to the first of a role.
    roles: dict[str, str] = field(default_factory=dict)
    # What could not be done this time, and will be tried again.
    troubles: list[str] = field(default_factory=list)
    # The roles of the folders that could not be listed.
    unlisted: set[str] = field(default_factory=set)
    # A message was found in two folders. The other half of its move will not stir the inbox.
    saw_half_a_move: bool = False

    def live_copies(self, message: int | None) -> list[Copy]:
        return [c for c in self.tracker.copies_of(message) if side_of(c.role) and not c.is_deleted]

    def work_on(
        self, stages: Stages, wanted: Iterable[tuple[Tracked, Copy]], abridged: bool = False
    ) -> Iterator[tuple[Tracked, Any]]:
        """Each of these that can be fetched, with what the stages made of it behind a guard."""
        return guarded_with(stages, self._read(wanted, abridged))

    def _read(
        self, wanted: Iterable[tuple[Tracked, Copy]], abridged: bool
    ) -> Iterator[tuple[Tracked, Item]]:
        by_folder: dict[str, dict[str, Tracked]] = {}
        for message, copy in wanted:
            by_folder.setdefault(copy.folder, {})[copy.handle] = message
        for folder, messages in by_folder.items():
            sizes = {handle: message.size for handle, message in messages.items()}
            with self.reading(folder):
                for handle, item in self.account.read(folder, sizes, abridged):
                    if isinstance(item, Skipped):
                        self.could_not_read(item)
                    else:
                        message = messages[handle]
                        yield message, item._replace(label=message.label, arrived=message.arrived)

    @contextmanager
    def reading(self, folder: str) -> Iterator[None]:
        """A folder that cannot be read is left for the next pass, unless it is the inbox."""
        try:
            yield
        except FolderError as error:
            if self.roles[folder] == "inbox":
                raise
            self.unlisted.add(self.roles[folder])
            self.troubles.append(str(error))

    def could_not_read(self, message: Skipped) -> None:
        self.troubles.append(f"cannot read {message.name} ({message.reason}); it is tried again")
