"""Maildirs, whose files are listed first and opened only when they are needed."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from string import ascii_lowercase

from spamnb.errors import NoInputError
from spamnb.safe_open import may_read, opener, user_of
from spamnb.sources.account import labels_of
from spamnb.sources.chunks import reading
from spamnb.sources.mailboxes import files
from spamnb.sources.mailboxes.roles import role_of_file
from spamnb.sources.source import Item, Skipped, Source, unless_deleted

# In the order that messages move, so that one on its way is listed twice rather than missed.
PARTS = ("new", "cur")
# Dovecot writes a keyword as a letter among the flags, and this file of each folder names them.
KEYWORDS_FILE = "dovecot-keywords"


class Maildir(Source):
    folder: str
    may_be_empty, size = True, 0

    def __init__(self, path: str) -> None:
        self.name, self.folder = path, os.path.realpath(path)

    def items(self) -> Iterator[Item | Skipped]:
        with reading(self.name):
            yield from list_maildir(self.name)

    def fetch(self, wanted: Iterator[Item | Skipped]) -> Iterator[Item | Skipped]:
        return map(ready, wanted)

    def neighbours(self) -> list[tuple[Source, str | None]]:
        """Those inside it, and a trash folder beside it."""
        parent, name = os.path.split(self.folder)
        found = maildirs_in(self.name)
        if name.startswith(".") or name.upper() == "INBOX":
            found |= {path: role for path, role in maildirs_in(parent).items() if role == "trash"}
        return [(Maildir(path), role) for path, role in found.items()]


def is_maildir(path: str) -> bool:
    """Archives and git drop empty folders, so one of the three may stand for the rest."""
    cur, new, tmp = (os.path.isdir(os.path.join(path, part)) for part in ("cur", "new", "tmp"))
    return cur or (new and tmp)


def parts_of(maildir: str) -> list[str]:
    """If none can be seen, all are given, so that reading them fails."""
    parts = [os.path.join(maildir, part) for part in PARTS]
    return list(filter(os.path.isdir, parts)) or parts


def list_maildir(path: str, only: str | None = None) -> Iterator[Item | Skipped]:
    """By their names alone: the files of a Maildir, or of `only` its `cur` or `new`."""
    found = {}
    for part in [only] if only else parts_of(path):
        with os.scandir(part) as entries:
            for entry in entries:
                unique, flags = parse_name(entry.name)
                found[unique, entry.inode()] = entry, flags
    folder, names, last = os.path.realpath(path), keywords_in(path), ""
    labels = cache(lambda flags: labels_of(names.get(letter, "") for letter in flags))
    for (unique, inode), (entry, flags) in sorted(found.items()):
        file = entry.path
        if unique.startswith((".", "dovecot")):
            yield Skipped(file, "index or housekeeping")
        elif not _may_be_file(entry):
            yield Skipped(file, "neither mail nor text", is_fault=True)
        else:
            handle, last = _handle(unique) + f" {inode}" * (unique == last), unique
            state = handle, "S" in flags, "T" in flags, labels(flags)
            yield Item(file, None, None, False, folder, file, *state, None, _read)


def ready(item: Item | Skipped) -> Item | Skipped:
    """A listed message with its size and time."""
    if isinstance(item := unless_deleted(item), Skipped):
        return item
    try:
        status = os.stat(item.name)
    except OSError:
        if os.path.lexists(item.name) or not os.access(os.path.dirname(item.name), os.X_OK):
            return files.unreadable(item.name)
        if not (renamed := find_renamed(item)):
            return Skipped(item.name, "deleted")
        return ready(item._replace(name=renamed, path=renamed))
    if not status.st_size:
        return files.empty(item.name)
    return item._replace(arrived=status.st_mtime, size=status.st_size)


def home_of(item: Item) -> tuple[str, str] | None:
    """The Maildir in which a message lies, however it was reached, and its handle there."""
    if not item.path:
        return None
    folder, name = os.path.split(os.path.realpath(item.path))
    maildir, part = os.path.split(folder)
    return (
        (maildir, _handle(parse_name(name)[0])) if part in PARTS and is_maildir(maildir) else None
    )


def parse_name(name: str) -> tuple[str, str]:
    """The part of a file's name that never changes, and its flags."""
    unique, _, flags = name.rpartition("2,")
    # Where file names cannot hold a colon, mail programs write one of the others.
    return (unique[:-1], flags) if unique.endswith((":", ";", "!")) else (name, "")


def keywords_in(maildir: str) -> dict[str, str]:
    """By letter."""
    path = os.path.join(maildir, KEYWORDS_FILE)
    with suppress(FileNotFoundError), open(path, "rb", opener=opener) as file:
        lines = re.findall(r"(?m)^(1?\d|2[0-5]) (\S+)", os.fsdecode(file.read()))
        return {ascii_lowercase[int(number)]: name for number, name in lines}
    return {}


def find_renamed(item: Item) -> str | None:
    """The new path of a message that was listed."""
    with suppress(OSError):
        found = find_again(item.folder or "", item.handle)
        # This is a real path, which no longer shows whose link led to it.
        return found.name if found and may_read(user_of(item.name), found.name) else None
    return None


def find_again(maildir: str, handle: str) -> Item | None:
    for _attempt in range(3):
        changed = tuple(os.stat(part).st_mtime_ns for part in parts_of(maildir))
        item = _by_handle(maildir, changed).get(handle)
        if not item or os.path.lexists(item.name):
            return item
        _by_handle.cache_clear()
    return None


# "Mark all as read" renames every file; one new listing must serve them all.
@lru_cache(maxsize=1)
def _by_handle(maildir: str, _changed: tuple[int, ...]) -> dict[str, Item]:
    return {item.handle: item for item in list_maildir(maildir) if isinstance(item, Item)}


def _handle(unique: str) -> str:
    """A name need not be valid text, and mbsync adds a UID to it once it has uploaded a message."""
    return ascii(re.sub(r",U=\d+", "", unique) if ",U=" in unique else unique)


def _may_be_file(entry: os.DirEntry[str]) -> bool:
    """What cannot be looked at is reported when it is read."""
    with suppress(OSError):
        return entry.is_file() or not os.path.exists(entry.path)
    return True


def _read(item: Item) -> bytes:
    """The bytes of a message, even if its file has been renamed since it was listed."""
    try:
        return files.read_bytes(item.name)
    except NoInputError:
        if not (renamed := find_renamed(item)):
            raise
        return files.read_bytes(renamed)


def maildirs_in(path: str) -> dict[str, str | None]:
    """With their roles. ".Trash.2025" has the role of ".Trash".

    A folder that may not be entered counts, so that it is reported.
    """
    found = {}
    with suppress(OSError):
        for name in sorted(os.listdir(path)):
            folder, whole = os.path.join(path, name), name.removeprefix(".")
            if is_maildir(folder) or (os.path.isdir(folder) and not os.access(folder, os.X_OK)):
                found[folder] = role_of_file(whole) or role_of_file(whole.partition(".")[0])
    return found
