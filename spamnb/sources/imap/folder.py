"""One IMAP folder as a PATH."""

import atexit
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice

from spamnb.errors import NoInputError
from spamnb.sources.account import IN_THE_TRASH
from spamnb.sources.imap.account import ImapAccount
from spamnb.sources.imap.address import Address
from spamnb.sources.source import Item, Skipped, Source, unless_deleted

_AT_A_TIME = 400
_FACTS = ["RFC822.SIZE", "INTERNALDATE"]


@cache
def account_at(address: Address) -> ImapAccount:
    """One connection serves all the folders of a command."""
    account = ImapAccount(address)
    atexit.register(account.close)
    return account


class ImapFolder(Source):
    may_be_empty, size = True, 0

    def __init__(self, address: Address, newest: int = sys.maxsize) -> None:
        self._newest = newest
        self._given = address.folder or "INBOX"
        self.account = account_at(address._replace(folder="", uid=""))
        self.name = address.url_of(self._given)

    @cached_property
    def mailbox(self) -> str:
        """As the server spells it."""
        return self.account.resolve(self._given)

    @cached_property
    def folder(self) -> str:  # type: ignore[override]
        return self.account.address.url_of(self.mailbox)

    def items(self) -> Iterator[Item | Skipped]:
        if self.mailbox not in (there := self.account.folders()):
            names = ", ".join(islice(there, 20))
            raise NoInputError(f"there is no folder {self.name}; the account has {names}")
        yield from self.account.survey(self.mailbox, None, self._newest)[1] or ()

    def fetch(self, wanted: Iterator[Item | Skipped]) -> Iterator[Item | Skipped]:
        while batch := list(map(unless_deleted, islice(wanted, _AT_A_TIME))):
            yield from (each for each in batch if isinstance(each, Skipped))
            items = {each.handle: each for each in batch if isinstance(each, Item)}
            facts = self.account.fetch(self.mailbox, dict.fromkeys(items, 0), _FACTS)
            for handle, got in facts:
                if isinstance(got, Skipped):
                    del items[handle]
                    yield got
                else:
                    size, arrived = map(got.get, _FACTS)
                    items[handle] = items[handle]._replace(size=size or 0, arrived=arrived)
            sizes = {handle: item.size for handle, item in items.items()}
            for handle, whole in self.account.read(self.mailbox, sizes):
                item = items.pop(handle)
                yield whole if isinstance(whole, Skipped) else item._replace(data=whole.data)
            yield from (Skipped(item.name, "gone") for item in items.values())

    def neighbours(self) -> list[tuple[Source, str | None]]:
        return [
            (ImapFolder(self.account.address._replace(folder=name), IN_THE_TRASH), role)
            for name, role in self.account.folders().items()
            if role == "trash" or (role in ("archive", "all") and self.mailbox == "INBOX")
        ]


class ImapMessage(Source):
    """Named by itself, so its label is the owner's word."""

    is_bulk = False

    def __init__(self, address: Address) -> None:
        self._home, self._uid = ImapFolder(address), int(address.uid)
        self.name = f"{self._home.name}/;UID={self._uid}"

    def items(self) -> Iterator[Item | Skipped]:
        account, mailbox = self._home.account, self._home.mailbox
        epoch = account.survey(mailbox, None, 1)[0].epoch
        if not (found := [item for _, item in account.read(mailbox, {f"{epoch} {self._uid}": 0})]):
            raise NoInputError(f"there is no message {self.name}; it may have been moved")
        yield from found
