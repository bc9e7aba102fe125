"""Maildirs, whose files are listed first and opened only when they are needed."""

import os
import stat
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import lru_cache

from spamnb.errors import NoInputError
from spamnb.safe_open import may_read, user_of
from spamnb.sources.chunks import reading
from spamnb.sources.mailboxes import files
from spamnb.sources.mailboxes.roles import role_of_file
from spamnb.sources.source import Item, Skipped, Source, size_of

# In the order that messages move, so that one on its way is listed twice rather than missed.
PARTS = ("new", "cur")


class Maildir(Source):
    folder: str
    may_be_empty = True

    def __init__(self, path: str) -> None:
        self.name, self.folder = path, os.path.realpath(path)
        self._rest: list[Item | Skipped] | None = None

    def items(self) -> Iterator[Item | Skipped]:
        rest, self._rest = self._rest, None
        with reading(self.name):
            yield from read_maildir(self.name) if rest is None else rest

    def pass_over(self, known: Container[str]) -> dict[str, str]:
        """The files that have these fingerprints. The next `items`, and `size`, are of the rest."""
        passed, rest = {}, {}
        with reading(self.name):
            for folder in _parts(self.name):
                for entry in _entries(folder):
                    unique, flags = parse_name(entry.name)
                    try:
                        mark = "" if "T" in flags else _fingerprint(unique, entry.stat())
                    except OSError:
                        mark = ""
                    if mark and mark in known:
                        passed[mark] = f"{folder}/{entry.name}"
                    else:
                        rest[unique, entry.inode()] = f"{folder}/{entry.name}", flags
            self._rest = list(_in_order(rest, self.folder))
        self.size = sum(map(size_of, self._rest))
        return passed

    def subfolders(self) -> list[Source]:
        found = subfolders(self.name).items()
        return [Maildir(path) for path, role in found if role not in ("trash", "sent", "draft")]

    def trash(self) -> Iterator[Item]:
        """What is flagged as trashed, or lies in a trash folder inside or beside it."""
        parent, name = os.path.split(self.folder)
        near = subfolders(self.folder)
        if name.startswith(".") or name.upper() == "INBOX":
            with suppress(OSError):
                beside = os.listdir(parent)
                near |= {os.path.join(parent, n): role_of_file(n.removeprefix(".")) for n in beside}
        for maildir in (self.folder, *(path for path, role in near.items() if role == "trash")):
            for part in PARTS:
                with suppress(OSError):
                    for name in os.listdir(os.path.join(maildir, part)):
                        file = os.path.join(maildir, part, name)
                        is_trash = maildir != self.folder or "T" in parse_name(name)[1]
                        if is_trash and os.path.isfile(file):
                            yield Item(file, None, folder=maildir, path=file, reader=_read)


def is_maildir(path: str) -> bool:
    """Archives and git drop empty folders, so one of the three may stand for the rest."""
    cur, new, tmp = (os.path.isdir(os.path.join(path, part)) for part in ("cur", "new", "tmp"))
    return cur or (new and tmp)


def read_maildir(path: str, only: str | None = None) -> Iterator[Item | Skipped]:
    """List the Maildir at `path`, or `only` its `cur` or `new`."""
    found = {}
    for folder in [only] if only else _parts(path):
        with os.scandir(folder) as entries:
            for entry in entries:
                unique, flags = parse_name(entry.name)
                found[unique, entry.inode()] = entry.path, flags
    return _in_order(found, os.path.realpath(path))


def _entries(folder: str) -> Iterator[os.DirEntry[str]]:
    """Through a descriptor, so that the system need not follow the whole path for each."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with os.scandir(descriptor) as entries:
            yield from entries
    finally:
        os.close(descriptor)


def _in_order(
    found: dict[tuple[str, int], tuple[str, str]], maildir: str
) -> Iterator[Item | Skipped]:
    return (
        _listed(file, unique, flags, maildir)
        for (unique, _), (file, flags) in sorted(found.items())
    )


def home_of(item: Item) -> str | None:
    """The real path of the Maildir in which a message lies, however it was reached."""
    if not (file := item.path):
        return None
    maildir, part = os.path.split(os.path.dirname(os.path.realpath(file)))
    return maildir if part in PARTS and is_maildir(maildir) else None


def subfolders(path: str) -> dict[str, str | None]:
    """The Maildirs just inside one, with their roles. ".Trash.2025" has the role of ".Trash"."""
    found = {}
    with suppress(OSError):
        for name in sorted(os.listdir(path)) if is_maildir(path) else ():
            if is_maildir(folder := os.path.join(path, name)):
                whole = name.removeprefix(".")
                found[folder] = role_of_file(whole) or role_of_file(whole.partition(".")[0])
    return found


def _parts(maildir: str) -> list[str]:
    return list(filter(os.path.isdir, (os.path.join(maildir, part) for part in PARTS)))


def _read(item: Item) -> bytes:
    """The bytes of a message, even if its file has been renamed since it was listed."""
    assert item.path and item.folder
    try:
        return files.read_bytes(item.path)
    except NoInputError:
        if not (renamed := find_renamed(item.path, item.folder)):
            raise
        return files.read_bytes(renamed)


def _listed(file: str, unique: str, flags: str, maildir: str) -> Item | Skipped:
    if unique.startswith((".", "dovecot")):
        return Skipped(file, "index or housekeeping")
    if "T" in flags:
        return Skipped(file, "deleted")
    try:
        status = os.stat(file)
    except OSError:
        if os.path.lexists(file) or not os.access(os.path.dirname(file), os.X_OK):
            return files.unreadable(file)
        if renamed := find_renamed(file, maildir):
            return _listed(renamed, *parse_name(os.path.basename(renamed)), maildir)
        return Skipped(file, "deleted")
    size, arrived = status.st_size, status.st_mtime
    if not stat.S_ISREG(status.st_mode):
        return Skipped(file, "neither mail nor text", is_fault=True)
    if not size:
        return files.empty(file)
    fingerprint = _fingerprint(unique, status)
    unread = None if "S" in flags else arrived
    return Item(file, None, None, False, maildir, file, fingerprint, arrived, unread, _read, size)


def _fingerprint(unique: str, status: os.stat_result) -> str:
    """A name need not be valid text, and this is stored."""
    return f"{unique!a} {status.st_size} {status.st_mtime_ns}"


def parse_name(name: str) -> tuple[str, str]:
    """The part of a file's name that never changes, and its flags."""
    unique, _, flags = name.rpartition("2,")
    # Where file names cannot hold a colon, mail programs write one of the others.
    return (unique[:-1], flags) if unique.endswith((":", ";", "!")) else (name, "")


def find_renamed(file: str, maildir: str) -> str | None:
    unique = parse_name(os.path.basename(file))[0]
    for _attempt in range(3):
        try:
            changed = tuple((f, os.stat(f).st_mtime_ns) for f in _parts(maildir))
            path = _paths_by_name(changed).get(unique)
        except OSError:
            return None
        if path is None or os.path.lexists(path):
            # This is a real path, which no longer shows whose link led to it.
            return path if path and may_read(user_of(file), path) else None
        _paths_by_name.cache_clear()
    return None


# "Mark all as read" renames every file; one new listing must serve them all.
@lru_cache(maxsize=1)
def _paths_by_name(changed: tuple[tuple[str, int], ...]) -> dict[str, str]:
    return {
        parse_name(name)[0]: os.path.join(folder, name)
        for folder, _ in changed
        for name in os.listdir(folder)
    }
