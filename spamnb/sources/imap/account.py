"""An IMAP account. Folders are opened read-only, except to move a message, and on Courier."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial

from imapclient import DELETED, IMAPClient  # type: ignore[import-untyped]

from spamnb import limits
from spamnb.sources.account import (
    GLANCE_BYTES,
    Cursor,
    FolderError,
    MoveError,
    labels_of,
)
from spamnb.sources.imap import moving, names, waiting
from spamnb.sources.imap.address import Address
from spamnb.sources.imap.connection import Connection, State
from spamnb.sources.imap.failures import PassingError, ReplyError
from spamnb.sources.imap.fetching import Fetcher
from spamnb.sources.imap.listing import flags_by_uid
from spamnb.sources.imap.outline import outline
from spamnb.sources.imap.session import log_in
from spamnb.sources.source import Item, Skipped

_WHOLE = ["RFC822.SIZE", f"BODY.PEEK[]<0.{limits.MESSAGE_BYTES + 1}>"]
_START = ["RFC822.SIZE", "INTERNALDATE", "BODY.PEEK[HEADER]", f"BODY.PEEK[TEXT]<0.{GLANCE_BYTES}>"]
# A listing first asks for so many more messages than the last one had.
_ROOM_FOR_ARRIVALS = 100


class ImapAccount:
    """See `Account`. A handle is the folder's UIDVALIDITY and the message's UID."""

    def __init__(self, address: Address) -> None:
        self.address, self.name = address, address.account
        self.separator = "/"
        # A caller with another way to the server replaces this.
        self.connect = log_in
        self._connection = Connection(address, lambda: self.connect(address))
        self.fetch = Fetcher(self._connection).fetch
        self.name_of = self._connection.name_of
        # Each folder's state at its first survey since the last wait.
        self._surveyed: dict[str, State] = {}
        # How many messages its last listing had.
        self._listed: dict[str, int] = {}

    def close(self) -> None:
        self._connection.close()

    def folders(self) -> dict[str, str | None]:
        self._connection.names = self._connection.ask(partial(names.list_folders, self._namespaces))
        self.separator = self._connection.names.separator
        return dict(self._connection.names.roles)

    @cached_property
    def _namespaces(self) -> dict[str, bool]:
        return self._connection.ask(names.namespaces)

    def resolve(self, name: str) -> str:
        if not self._connection.names.is_listed:
            self.folders()
        known = self._connection.names
        if found := known.find(name):
            return found
        prefix = next((prefix for prefix, is_own in self._namespaces.items() if is_own), "")
        return prefix + name.replace("/", known.separator).removeprefix(prefix)

    def title(self, folder: str) -> str:
        return folder

    def path_of(self, folder: str) -> str:
        return self.address.url_of(folder)

    def create(self, folder: str) -> None:
        name = self._connection.names.spelling(folder)
        with moving.refusals(f"cannot create the folder {folder}"):
            self._connection.ask(lambda client: client.create_folder(name))
            self._connection.ask(lambda client: client.subscribe_folder(name))

    def survey(
        self, folder: str, cursor: Cursor | None, newest: int
    ) -> tuple[Cursor, list[Item] | None]:
        try:
            return self._connection.ask(partial(self._survey, folder, cursor, newest))
        except ReplyError as error:
            self._surveyed.pop(folder, None)
            # Without the inbox nothing can be done, so the whole account is busy.
            if folder == "INBOX" and isinstance(error, PassingError):
                raise
            cause = str(error).removeprefix(f"cannot use {self.name}: ")
            raise FolderError(f"cannot read {self.address.url_of(folder)}: {cause}") from None

    def _survey(
        self, folder: str, cursor: Cursor | None, newest: int, client: IMAPClient
    ) -> tuple[Cursor, list[Item] | None]:
        state = self._connection.open(folder, anew=True)
        self._surveyed.setdefault(folder, state)
        epoch, count = str(state.validity), state.messages
        # Without CONDSTORE, nothing shows that a flag has changed.
        token = str(tuple(state)) if state.changes else ""
        if cursor and cursor.epoch == epoch:
            if token and token == cursor.token:
                return cursor, None
            floor, expected = cursor.floor, self._listed.get(folder, newest) + _ROOM_FOR_ARRIVALS
            found = flags_by_uid(client, count, floor, count, expected)
        else:
            found = flags_by_uid(client, count, 1, newest, newest)
            floor = min(found, default=1) if count > newest else 1
        self._listed[folder] = len(found)
        items = [self._item(folder, f"{epoch} {uid}", flags) for uid, flags in found.items()]
        return Cursor(epoch, floor, token), items

    def _item(self, folder: str, handle: str, flags: list[bytes]) -> Item:
        keywords = labels_of(flag.decode("latin-1") for flag in flags)
        # Gmail shows drafts among all mail.
        state = handle, b"\\seen" in flags, b"\\deleted" in flags or b"\\draft" in flags, keywords
        return Item(
            self.name_of(folder, handle), None, None, False, self.path_of(folder), None, *state
        )

    def glance(self, folder: str, handles: Iterable[str]) -> Iterator[Item | Skipped]:
        for handle, got in self.fetch(folder, dict.fromkeys(handles, 0), _START):
            if isinstance(got, Skipped):
                yield got
            else:
                raw = (got["BODY[HEADER]"] or b"") + (got["BODY[TEXT]"] or b"")
                size, arrived = got["RFC822.SIZE"], got["INTERNALDATE"]
                yield Item(handle, raw, handle=handle, arrived=arrived, size=size)

    def read(
        self, folder: str, sizes: Mapping[str, int], abridged: bool = False
    ) -> Iterator[tuple[str, Item | Skipped]]:
        whole = dict(sizes)
        for handle in sizes if abridged else ():
            if raw := self._abridged(folder, handle):
                del whole[handle]
                yield handle, Item(self.name_of(folder, handle), raw)
        for handle, got in self.fetch(folder, whole, _WHOLE):
            if isinstance(got, Skipped):
                yield handle, got
            else:
                yield handle, Item(self.name_of(folder, handle), got["BODY[]"] or b"")

    def _abridged(self, folder: str, handle: str) -> bytes | None:
        """None where it has to be read whole, as when the server cannot describe its parts."""

        def request(client: IMAPClient) -> bytes | None:
            uid = self._connection.uid_of(folder, handle)
            return outline(client, uid) if uid else None

        with suppress(ReplyError):
            return self._connection.ask(request, is_patient=False)
        return None

    def move(self, folder: str, handle: str, target: str) -> bool:
        # Opened first, so that the flags are as fresh as can be.
        with moving.refusals(f"cannot move mail out of {folder}"):
            if not self._connection.ask(lambda _: self._connection.uid_of(folder, handle, True)):
                return False
        got = dict(self.fetch(folder, {handle: 0}, ["FLAGS"])).get(handle)
        if isinstance(got, Skipped):
            raise MoveError(f"cannot move {got.name}: {got.reason}")
        is_there = got is not None and DELETED not in got["FLAGS"]
        return is_there and moving.move(self._connection, folder, handle, target)

    def finish_move(self, folder: str, handle: str) -> bool:
        return moving.remove(self._connection, folder, handle)

    def deliver(self, raw: bytes) -> None:
        with moving.refusals("cannot put the digest in the inbox"):
            self._connection.once(lambda client: client.append("INBOX", raw))

    def wait(self, seconds: float) -> None:
        surveyed, self._surveyed = self._surveyed, {}
        waiting.wait(self._connection, surveyed, seconds)
