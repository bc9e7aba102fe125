"""One IMAP folder as a PATH."""

import atexit
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice

from spamnb.errors import NoInputError
from spamnb.sources.account import FolderError
from spamnb.sources.imap.account import ImapAccount
from spamnb.sources.imap.address import Address
from spamnb.sources.source import Item, Skipped, Source

_AT_A_TIME = 400
# So many of the newest are searched for a message that has left its folder.
_IN_THE_TRASH = 500


@cache
def account_at(address: Address) -> ImapAccount:
    """One connection serves all the folders of a command."""
    account = ImapAccount(address)
    atexit.register(account.close)
    return account


class ImapFolder(Source):
    may_be_empty = True

    def __init__(self, address: Address) -> None:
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
        yield from self._listed(self.mailbox, sys.maxsize)

    def _listed(self, mailbox: str, newest: int, deleted: bool = False) -> Iterator[Item | Skipped]:
        entries = {e.handle: e for e in self.account.survey(mailbox, None, newest)[1] or ()}
        wanted = {h: 0 for h, entry in entries.items() if entry.is_deleted or not deleted}
        for handle, got in self.account.fetch(mailbox, wanted, ["RFC822.SIZE", "INTERNALDATE"]):
            name, entry = self.account.name_of(mailbox, handle), entries[handle]
            if entry.is_deleted and not deleted:
                yield Skipped(name, "deleted")
            elif isinstance(got, Skipped):
                yield got
            else:
                yield Item(
                    name,
                    None,
                    folder=self.account.address.url_of(mailbox),
                    fingerprint=handle,
                    arrived=got["INTERNALDATE"],
                    unread_since=None if entry.is_read else got["INTERNALDATE"],
                    size=got["RFC822.SIZE"],
                )

    def fetch(self, wanted: Iterator[Item | Skipped]) -> Iterator[Item | Skipped]:
        return self._fetch(self.mailbox, wanted)

    def _fetch(self, mailbox: str, wanted: Iterator[Item | Skipped]) -> Iterator[Item | Skipped]:
        while batch := list(islice(wanted, _AT_A_TIME)):
            yield from (each for each in batch if isinstance(each, Skipped))
            items = {each.fingerprint: each for each in batch if isinstance(each, Item)}
            for handle, whole in self.account.read(mailbox, {h: i.size for h, i in items.items()}):
                item = items.pop(handle)
                yield whole if isinstance(whole, Skipped) else item._replace(data=whole.data)
            yield from (Skipped(item.name, "gone") for item in items.values())

    def subfolders(self) -> list[Source]:
        archives = [name for name, role in self.account.folders().items() if role == "archive"]
        return [
            ImapFolder(self.account.address._replace(folder=name))
            for name in archives
            if self.mailbox == "INBOX"
        ]

    def trash(self) -> Iterator[Item]:
        roles = self.account.folders()
        for mailbox in (name for name in roles if name == self.mailbox or roles[name] == "trash"):
            is_own = mailbox == self.mailbox
            listed = self._listed(mailbox, sys.maxsize if is_own else _IN_THE_TRASH, is_own)
            # What is not found in the trash merely stays learned.
            with suppress(FolderError):
                yield from (each for each in self._fetch(mailbox, listed) if isinstance(each, Item))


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
