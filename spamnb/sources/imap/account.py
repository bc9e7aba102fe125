"""An IMAP account. Folders are opened read-only, except to move a message."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from imapclient import IMAPClient  # type: ignore[import-untyped]

from spamnb import limits
from spamnb.errors import UnavailableError
from spamnb.sources.account import GLANCE_BYTES, KEYWORDS, Cursor, Entry, Glance, MoveError
from spamnb.sources.imap import asking, moving
from spamnb.sources.imap.address import Address
from spamnb.sources.imap.names import Names
from spamnb.sources.imap.outline import outline
from spamnb.sources.imap.session import hang_up, log_in, talking
from spamnb.sources.source import Item

_WHOLE = f"BODY.PEEK[]<0.{limits.MESSAGE_BYTES + 1}>"
# More in one batch means that the server has stopped serving us.
_MOST_UNREADABLE = 3


class ImapAccount:
    """See `Account`. A handle is the folder's UIDVALIDITY and the message's UID."""

    def __init__(self, address: Address) -> None:
        self.address, self.name = address, address.account
        # A caller with another way to the server replaces this.
        self.connect = log_in
        self._client: IMAPClient | None = None
        self._names: Names | None = None
        # The open folder and whether it is writable, and what the server said on opening it.
        self._open: tuple[str, bool] | None = None
        self._facts: dict[bytes, Any] = {}
        self._inbox_as_surveyed: tuple[Any, ...] = ()
        self._idle_works = True
        self._unreadable: set[tuple[str, str]] = set()

    @contextmanager
    def _talk(self) -> Iterator[IMAPClient]:
        self._client = self._client or self.connect(self.address)
        with talking(self.address):
            yield self._client

    def close(self) -> None:
        if self._client:
            hang_up(self._client)
        self._client = self._open = None

    def _select(self, folder: str, writable: bool = False, anew: bool = False) -> None:
        if anew or self._open not in ((folder, writable), (folder, True)):
            with self._talk() as client:
                self._open = None
                self._facts = client.select_folder(folder, readonly=not writable)
                self._open = folder, writable

    def _state(self) -> tuple[Any, ...]:
        facts = (b"UIDVALIDITY", b"UIDNEXT", b"EXISTS", b"HIGHESTMODSEQ")
        return tuple(map(self._facts.get, facts))

    def _uid(self, handle: str) -> int | None:
        """None once the open folder has been renumbered."""
        validity, uid = map(int, handle.split())
        return uid if validity == self._facts[b"UIDVALIDITY"] else None

    def folders(self) -> dict[str, str | None]:
        with self._talk() as client:
            self._names = Names(client.list_folders())
        return dict(self._names.roles)

    def resolve(self, name: str) -> str:
        if not self._names:
            self.folders()
        assert self._names
        if found := self._names.find(name):
            return found
        with self._talk() as client:
            own = client.namespace().personal if client.has_capability("NAMESPACE") else None
        prefix: str = own[0][0] if own else ""
        return prefix + name.replace("/", self._names.separator).removeprefix(prefix)

    def title(self, folder: str) -> str:
        return folder

    def create(self, folder: str) -> None:
        with self._talk() as client, moving.refusals(f"cannot create the folder {folder}"):
            client.create_folder(folder)
            client.subscribe_folder(folder)

    def survey(
        self, folder: str, cursor: Cursor | None, newest: int
    ) -> tuple[Cursor, list[Entry] | None]:
        self._select(folder, anew=True)
        state = epoch, _, count, changes = self._state()
        if folder == "INBOX":
            self._inbox_as_surveyed = state
        # Without CONDSTORE, nothing shows that a flag has changed.
        token = str(state) if changes else ""
        if cursor and cursor.epoch == str(epoch):
            if token and token == cursor.token:
                return cursor, None
            floor = cursor.floor
        elif count > newest:
            with self._talk() as client:
                floor = min(client.search([str(count - newest + 1)]), default=1)
        else:
            floor = 1

        def search(*criteria: str) -> set[int]:
            with self._talk() as client:
                return asking.search(client, count, floor, criteria)

        every, unread, deleted = search("ALL"), search("UNSEEN"), search("DELETED")
        in_use = {bytes(flag).decode("latin-1").lower() for flag in self._facts.get(b"FLAGS", ())}
        said = {
            label: search("KEYWORD", keyword)
            for keyword, label in KEYWORDS.items()
            if keyword.lower() in in_use
        }
        return Cursor(str(epoch), floor, token), [
            Entry(
                f"{epoch} {uid}",
                uid not in unread,
                uid in deleted,
                " ".join(sorted(label for label in said if uid in said[label])),
            )
            for uid in sorted(every)
        ]

    def fetch(
        self, folder: str, sizes: Mapping[str, int], what: list[str]
    ) -> Iterator[tuple[str, dict[bytes, Any]]]:
        """In batches, by handle."""
        for batch in asking.batches(sizes):
            yield from self._fetch(folder, batch, what, len(self._unreadable) + _MOST_UNREADABLE)

    def _fetch(
        self, folder: str, handles: list[str], what: list[str], most: int
    ) -> Iterator[tuple[str, dict[bytes, Any]]]:
        """One message that the server cannot read fails the command, but must not end the job."""
        if not (handles := [each for each in handles if (folder, each) not in self._unreadable]):
            return
        self._select(folder)
        uids = {uid: handle for handle in handles if (uid := self._uid(handle))}
        try:
            with self._talk() as client:
                got = client.fetch(list(uids), what)
        except UnavailableError as error:
            if "fetch failed" not in str(error).lower() or len(self._unreadable) >= most:
                self._unreadable.clear()
                raise
            # Dovecot also hangs up.
            self.close()
            self._unreadable.update([(folder, handles[0])] if len(handles) == 1 else [])
            for half in (handles[: len(handles) // 2], handles[len(handles) // 2 :]):
                yield from self._fetch(folder, half, what, most)
        else:
            yield from ((handle, got.pop(uid)) for uid, handle in uids.items() if uid in got)

    def glance(self, folder: str, handles: Iterable[str]) -> Iterator[Glance]:
        start = f"BODY.PEEK[TEXT]<0.{GLANCE_BYTES}>"
        what = ["RFC822.SIZE", "INTERNALDATE", "BODY.PEEK[HEADER]", start]
        for handle, got in self.fetch(folder, dict.fromkeys(handles, 0), what):
            if got.get(b"BODY[HEADER]") is not None:
                raw = got[b"BODY[HEADER]"] + (got.get(b"BODY[TEXT]<0>") or b"")
                yield Glance(handle, raw, got.get(b"RFC822.SIZE", 0), asking.arrival_in(got))

    def read(
        self, folder: str, sizes: Mapping[str, int], abridged: bool = False
    ) -> Iterator[tuple[str, Item]]:
        whole = dict(sizes)
        for handle in sizes if abridged else ():
            self._select(folder)
            with self._talk() as client:
                raw = outline(client, uid) if (uid := self._uid(handle)) else None
            if raw:
                del whole[handle]
                yield handle, Item(self.name_of(folder, handle), raw)
        for handle, got in self.fetch(folder, whole, [_WHOLE]):
            if (raw := got.get(b"BODY[]<0>", got.get(b"BODY[]"))) is not None:
                yield handle, Item(self.name_of(folder, handle), raw)

    def name_of(self, folder: str, handle: str) -> str:
        return f"{self.address.url_of(folder)}/;UID={handle.split()[1]}"

    def move(self, folder: str, handle: str, target: str) -> bool:
        with self._talk() as client:
            if not (client.has_capability("MOVE") or client.has_capability("UIDPLUS")):
                raise MoveError(
                    f"{self.address.host} has neither MOVE nor UIDPLUS, so no message can be "
                    "moved safely, and none is"
                )
            self._select(folder, writable=True)
            uid = self._uid(handle)
            return bool(uid and moving.move(client, uid, target, self._facts))

    def finish_move(self, folder: str, handle: str) -> bool:
        with self._talk() as client:
            self._select(folder, writable=True)
            uid = self._uid(handle)
            return bool(uid and moving.remove(client, uid))

    def wait(self, seconds: float) -> None:
        # By the wall clock, which goes on while a laptop sleeps.
        start = time.time()
        with self._talk() as client:
            while 0 <= (waited := time.time() - start) < seconds:
                self._select("INBOX", anew=True)
                if self._state() != self._inbox_as_surveyed:
                    return
                if self._idle_works and client.has_capability("IDLE"):
                    try:
                        if asking.idle(client, start + seconds, self._facts[b"EXISTS"]):
                            return
                    except IMAPClient.Error as error:
                        self._idle_works = isinstance(error, IMAPClient.AbortError)
                        raise
                else:
                    time.sleep(min(seconds - waited, asking.POLL_SECONDS))
