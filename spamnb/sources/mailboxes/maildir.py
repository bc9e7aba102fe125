"""Maildirs, whose files are listed first and opened only when they are needed."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from spamnb.errors import NoInputError
from spamnb.owners import may_read, owner_of
from spamnb.sources.item import Item, Skipped
from spamnb.sources.mailboxes import files
from spamnb.sources.mailboxes.roles import role_of_file

# In the order that messages move, so that one on its way is listed twice rather than missed.
PARTS = ("new", "cur")


def is_maildir(path: str) -> bool:
    """Archives and git drop empty folders, so one of the three may stand for the rest."""
    cur, new, tmp = (os.path.isdir(os.path.join(path, part)) for part in ("cur", "new", "tmp"))
    return cur or (new and tmp)


def read_maildir(path: str, folders: list[str]) -> Iterator[Item | Skipped]:
    """List `folders`, which are `cur`, `new` or both of the Maildir at `path`."""
    found = {}
    for folder in folders:
        with os.scandir(folder) as entries:
            for entry in entries:
                unique, flags = _parse_name(entry.name)
                found[unique, entry.inode()] = entry.path, flags
    maildir = os.path.realpath(path)
    return (
        _listed(source, unique, flags, maildir)
        for (unique, _), (source, flags) in sorted(found.items())
    )


def read(item: Item) -> bytes:
    """The bytes of a message, even if its file has been renamed since it was listed."""
    if item.data is not None:
        return item.data
    try:
        return files.read_bytes(item.source)
    except NoInputError:
        renamed = item.folder and _find_renamed(item.source, item.folder)
        if not renamed:
            raise
        return files.read_bytes(renamed)


def maildir_of(file: str) -> str | None:
    """The real path of the Maildir in which a file lies."""
    maildir, part = os.path.split(os.path.dirname(os.path.realpath(file)))
    return maildir if part in PARTS and os.path.isfile(file) and is_maildir(maildir) else None


def subfolders(path: str) -> dict[str, str | None]:
    """The Maildirs just inside one, with their roles. ".Trash.2025" has the role of ".Trash"."""
    found = {}
    with suppress(OSError):
        for name in sorted(os.listdir(path)) if is_maildir(path) else ():
            if is_maildir(folder := os.path.join(path, name)):
                whole = name.removeprefix(".")
                found[folder] = role_of_file(whole) or role_of_file(whole.partition(".")[0])
    return found


def trashed(path: str) -> Iterator[Item]:
    """What was thrown out of a Maildir: flagged so, or in a trash folder inside or beside it."""
    parent, name = os.path.split(path)
    near = subfolders(path)
    if name.startswith(".") or name.upper() == "INBOX":
        with suppress(OSError):
            beside = (os.path.join(parent, other) for other in os.listdir(parent))
            near |= {f: role_of_file(os.path.basename(f).removeprefix(".")) for f in beside}
    for maildir in (path, *(folder for folder, role in near.items() if role == "trash")):
        for part in PARTS:
            with suppress(OSError):
                for name in os.listdir(os.path.join(maildir, part)):
                    source = os.path.join(maildir, part, name)
                    if (maildir != path or "T" in _parse_name(name)[1]) and os.path.isfile(source):
                        yield Item(source, None, folder=maildir)


def _listed(source: str, unique: str, flags: str, maildir: str) -> Item | Skipped:
    if unique.startswith((".", "dovecot")):
        return Skipped(source, "index or housekeeping")
    if "T" in flags:
        return Skipped(source, "deleted")
    try:
        status = os.stat(source)
    except OSError:
        if os.path.lexists(source) or not os.access(os.path.dirname(source), os.X_OK):
            return files.unreadable(source)
        if renamed := _find_renamed(source, maildir):
            return _listed(renamed, *_parse_name(os.path.basename(renamed)), maildir)
        return Skipped(source, "deleted")
    size = status.st_size
    if not stat.S_ISREG(status.st_mode):
        return Skipped(source, "neither mail nor text", is_fault=True)
    if not size:
        return files.empty(source)
    # A name need not be valid text, and the stamp is stored.
    stamp = f"{unique!a} {size} {status.st_mtime_ns}"
    unread_since = None if "S" in flags else status.st_mtime
    return Item(source, None, None, False, maildir, stamp, unread_since, status.st_mtime)


def _parse_name(name: str) -> tuple[str, str]:
    """The part of a file's name that never changes, and its flags."""
    unique, _, flags = name.rpartition("2,")
    # Where file names cannot hold a colon, mail programs write one of the others.
    return (unique[:-1], flags) if unique.endswith((":", ";", "!")) else (name, "")


def _find_renamed(source: str, maildir: str) -> str | None:
    unique = _parse_name(os.path.basename(source))[0]
    folders = [os.path.join(maildir, part) for part in PARTS]
    for _attempt in range(3):
        try:
            changed = tuple((f, os.stat(f).st_mtime_ns) for f in folders if os.path.isdir(f))
            path = _paths_by_name(changed).get(unique)
        except OSError:
            return None
        if path is None or os.path.lexists(path):
            # This is a real path, which no longer shows whose link led to it.
            return path if path and may_read(owner_of(source), path) else None
        _paths_by_name.cache_clear()
    return None


# "Mark all as read" renames every file; one new listing must serve them all.
@lru_cache(maxsize=1)
def _paths_by_name(changed: tuple[tuple[str, int], ...]) -> dict[str, str]:
    return {
        _parse_name(name)[0]: os.path.join(folder, name)
        for folder, _ in changed
        for name in os.listdir(folder)
    }
