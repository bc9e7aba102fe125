"""A Maildir with the folders inside or beside it, as Dovecot or mbsync lays them out."""

import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress

from spamnb.errors import DataError, NoInputError
from spamnb.safe_open import acting_as, user_of
from spamnb.sources.account import Cursor, FolderError, MoveError
from spamnb.sources.mailboxes import files
from spamnb.sources.mailboxes.maildir import (
    find_again,
    is_maildir,
    list_maildir,
    maildirs_in,
    parts_of,
)
from spamnb.sources.mailboxes.maildir_moves import deliver, move_file
from spamnb.sources.mailboxes.roles import decoded, fold, role_by_path, role_of_file
from spamnb.sources.source import Item, Skipped

# A folder may change again within the same tick of its file system's clock.
_SETTLING_SECONDS = 2
_POLL_SECONDS = 0.5
_DEEPEST = 8
_PARENTS = {"inbox", "[gmail]", "[google mail]"}


class MaildirAccount:
    """See `Account`. A folder is a path, and a handle the lasting part of a file's name."""

    def __init__(self, path: str) -> None:
        """`path` is the inbox, or the directory that holds INBOX and the other folders."""
        inboxes = [path, *(os.path.join(path, name) for name in ("INBOX", "Inbox", "inbox"))]
        if not (inbox := next(filter(is_maildir, inboxes), None)):
            raise NoInputError(f"{path} is neither a Maildir nor imaps://USER@HOST")
        self.name = os.path.realpath(inbox)
        parent, name = os.path.split(self.name)
        has_dots = any("/." in each[len(self.name) :] for each in maildirs_in(self.name))
        is_one_of_many = name.upper() == "INBOX" and not has_dots
        self._root, self._dot = (parent, "") if is_one_of_many else (self.name, ".")
        self.separator = self._dot or "/"
        self._items: dict[str, dict[str, Item]] = {}
        # Those that a person has named, which may lie anywhere.
        self._named: set[str] = set()
        # Each folder's state at its first survey since the last wait.
        self._surveyed: dict[str, tuple[list[int], bool]] = {}

    def close(self) -> None:
        self._items.clear()

    def folders(self) -> dict[str, str | None]:
        found: dict[str, str | None] = {self.name: "inbox"}
        for path in self._walk(self._root):
            names = re.split("[./]", self.title(path))
            role = role_of_file(os.path.basename(path).removeprefix("."))
            is_on_top = {name.lower() for name in names[:-1]} <= _PARENTS
            is_shared = os.path.exists(os.path.join(path, "dovecot-shared")) or os.path.islink(path)
            if role not in ("junk", "trash", "archive") or not is_on_top:
                role = None if is_shared else role_by_path(names)
            found.setdefault(os.path.realpath(path), role)
        return found | {path: found.get(path) for path in self._named if is_maildir(path)}

    def _walk(self, parent: str, depth: int = 1) -> Iterator[str]:
        """The Maildirs inside, also nested ones as mbsync makes. No link is followed further."""
        yield from maildirs_in(parent)
        if depth == _DEEPEST:
            return
        with suppress(OSError), os.scandir(parent) as entries:
            inside = [each for each in entries if each.name not in ("cur", "new", "tmp")]
            for path in sorted(it.path for it in inside if it.is_dir(follow_symlinks=False)):
                yield from self._walk(path, depth + 1)

    def resolve(self, name: str) -> str:
        for folder in self.folders():
            if fold(self.title(folder)) == fold(name.removeprefix(".")):
                return folder
        own = "." + name.removeprefix(".").replace("/", ".") if self._dot else name
        if not own.isascii():
            from imapclient.imap_utf7 import encode  # type: ignore[import-untyped]

            # As Dovecot, mbsync and OfflineIMAP write such a name.
            own = encode(own).decode()
        is_path = os.path.isabs(name) or ("/" in name and is_maildir(name))
        self._named.add(path := os.path.realpath(name if is_path else f"{self._root}/{own}"))
        return path

    def title(self, folder: str) -> str:
        is_inside = folder.startswith(self._root + "/")
        own = folder[len(self._root) + 1 :].removeprefix(".") if is_inside else folder
        return "INBOX" if folder == self.name else decoded(own)

    def path_of(self, folder: str) -> str:
        return folder

    def create(self, folder: str) -> None:
        try:
            with acting_as(user_of(self.name)):
                for part in ("", "tmp", "new", "cur"):
                    os.makedirs(os.path.join(folder, part), 0o700, exist_ok=True)
        except OSError as error:
            raise MoveError(f"cannot create {folder}: {error.strerror}") from error

    def survey(
        self, folder: str, cursor: Cursor | None, newest: int
    ) -> tuple[Cursor, list[Item] | None]:
        changed, is_settled = state = _state(folder)
        self._surveyed.setdefault(folder, state)
        with _reading(folder):
            now = Cursor("maildir", 0, str(changed) if is_settled else "")
            if now.token and now == cursor:
                return now, None
            listed = (item for item in list_maildir(folder) if isinstance(item, Item))
            items = self._items[folder] = {item.handle: item for item in listed}
        return now, list(items.values())

    def _item(self, folder: str, handle: str) -> Item | None:
        """As it is now: a mail program may have renamed it."""
        item = self._items.get(folder, {}).get(handle)
        if item and os.path.lexists(item.name):
            return item
        with _reading(folder):
            return find_again(folder, handle)

    def _whole(self, folder: str, handles: Iterable[str]) -> Iterator[tuple[str, Item | Skipped]]:
        for handle in handles:
            if item := self._item(folder, handle):
                found = _read(item)
                if isinstance(found, Item) or self._item(folder, handle):
                    yield handle, found

    def glance(self, folder: str, handles: Iterable[str]) -> Iterator[Item | Skipped]:
        return (item for _, item in self._whole(folder, handles))

    def read(
        self, folder: str, sizes: Mapping[str, int], abridged: bool = False
    ) -> Iterator[tuple[str, Item | Skipped]]:
        return self._whole(folder, sizes)

    def move(self, folder: str, handle: str, target: str) -> bool:
        item = self._item(folder, handle)
        return bool(item and not item.is_deleted and move_file(item.name, target))

    def finish_move(self, folder: str, handle: str) -> bool:
        return False

    def deliver(self, raw: bytes) -> None:
        deliver(raw, self.name)

    def wait(self, seconds: float) -> None:
        surveyed, self._surveyed = self._surveyed, {}
        for _ in range(int(seconds / _POLL_SECONDS)):
            time.sleep(_POLL_SECONDS)
            if any(_state(folder) != state for folder, state in surveyed.items()):
                return


def _state(maildir: str) -> tuple[list[int], bool]:
    """When its parts last changed, and whether any further change is sure to show in that."""
    with suppress(OSError):
        changed = [os.stat(part).st_mtime_ns for part in parts_of(maildir)]
        return changed, time.time() - max(changed) / 1e9 > _SETTLING_SECONDS
    return [], False


def _read(item: Item) -> Item | Skipped:
    try:
        status = os.stat(item.name)
        return item._replace(data=item.read(), arrived=status.st_mtime, size=status.st_size)
    except (OSError, NoInputError):
        return files.unreadable(item.name)
    except DataError:
        return Skipped(item.name, "damaged, or not mail", is_fault=True)


@contextmanager
def _reading(folder: str) -> Iterator[None]:
    """It may be on a disk that will be back."""
    try:
        yield
    except OSError as error:
        raise FolderError(f"cannot read {folder}: {error.strerror}") from error
