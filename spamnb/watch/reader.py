"""Reading an account's mail during one pass, and noting what could not be read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from spamnb.guard import Stages, guarded_with
from spamnb.learn.recognizing import traits_of
from spamnb.sources import Item, Skipped
from spamnb.sources.account import Account, FolderError
from spamnb.store.copies import Copy
from spamnb.store.lesson import Traits
from spamnb.store.messages import Message

# A larger message is mostly attachment, and its identity takes all of it. So it is read whole only
# to be moved, or because the owner has corrected it.
LARGE_BYTES = 2**20

Wanted = Iterable[tuple[Message, Copy]]


class MailReader:
    def __init__(self, account: Account, roles: dict[str, str], troubles: list[str]) -> None:
        """`roles` has the folders that are watched. What goes wrong is added to `troubles`."""
        self.account, self.roles, self.troubles = account, roles, troubles
        # The roles of the folders that could not be read.
        self.unread: set[str] = set()

    def own_copies(self, message: Message, copies: list[Copy] | None = None) -> list[Copy]:
        """Of its live copies, or of these, those in the watched folders. A sweep may know more."""
        copies = message.live if copies is None else copies
        return [c for c in copies if c.folder.account and c.folder.name in self.roles]

    def work_on(
        self, stages: Stages, wanted: Wanted, abridged: bool = False
    ) -> Iterator[tuple[Message, Any]]:
        """Each of these that can be fetched, with what the stages made of it behind a guard."""
        return guarded_with(stages, self._read(wanted, abridged))

    def _read(self, wanted: Wanted, abridged: bool) -> Iterator[tuple[Message, Item]]:
        by_folder: dict[str, dict[str, Message]] = {}
        for message, copy in wanted:
            by_folder.setdefault(copy.folder.name, {})[copy.handle] = message
        for folder, messages in by_folder.items():
            sizes = {handle: message.size for handle, message in messages.items()}
            with self.reading(folder):
                for handle, item in self.account.read(folder, sizes, abridged):
                    if isinstance(item, Skipped):
                        self._could_not_read(item)
                    else:
                        message = messages[handle]
                        yield message, item._replace(label=message.label, arrived=message.arrived)

    def glance_at(self, copies: Iterable[Copy]) -> Iterator[tuple[Copy, Traits]]:
        """The traits of each that can be fetched."""
        for (copy, item), traits in guarded_with([traits_of], self._glances(copies)):
            if isinstance(traits, Skipped):
                # It is a message all the same, but will not be known again if it is moved.
                traits = Traits(None, None, None, item.size, item.arrived, "")
            yield copy, traits

    def _glances(self, copies: Iterable[Copy]) -> Iterator[tuple[tuple[Copy, Item], Item]]:
        by_folder: dict[str, dict[str, Copy]] = {}
        for copy in copies:
            by_folder.setdefault(copy.folder.name, {})[copy.handle] = copy
        for folder, by_handle in by_folder.items():
            with self.reading(folder):
                for item in self.account.glance(folder, by_handle):
                    if isinstance(item, Skipped):
                        self._could_not_read(item)
                    else:
                        yield (by_handle[item.handle], item._replace(data=b"")), item

    @contextmanager
    def reading(self, folder: str) -> Iterator[None]:
        """A folder that cannot be read is left for the next pass, unless it is the inbox."""
        try:
            yield
        except FolderError as error:
            if self.roles[folder] == "inbox":
                raise
            self.unread.add(self.roles[folder])
            self.troubles.append(str(error))

    def _could_not_read(self, message: Skipped) -> None:
        self.troubles.append(f"cannot read {message.name} ({message.reason}); it is tried again")
