"""Which message lies where, and with which flags: the folders, and the copies in them.

A sweep and a pass of `watch` keep the same table, so each knows what the other has seen.
"""

import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from spamnb.store.database import Tables, in_parts

# What it says of a message that it lies in a folder of each role. The trash says nothing.
# "archive" is any folder in which the owner keeps mail, and "all" one that shows all mail.
_SIDES = {
    **dict.fromkeys(("inbox", "archive", "all"), "ham"),
    "junk": "spam",
    "unsure": "unsure",
    "sent": "sent",
}
# Before its class, the role of a folder that good mail is sorted into.
SORTED = "class "
# The role of a folder that turned up full of spam, and is never read unless it is named.
OLD_JUNK = "old junk"


@lru_cache(maxsize=256)
def side_of(role: str) -> str | None:
    return "ham" if role.startswith(SORTED) else _SIDES.get(role)


def class_in(role: str) -> str:
    """Empty for a folder of any other role."""
    return role.removeprefix(SORTED) if role.startswith(SORTED) else ""


def says_the_same(role: str, other: str) -> bool:
    return (side_of(role), class_in(role)) == (side_of(other), class_in(other))


class Folder(NamedTuple):
    id: int
    # A real path or a URL, which `open_source` takes.
    path: str
    # These six are set only while it is watched. The name is that within its account.
    name: str = ""
    account: int | None = None
    role: str = ""
    # A `Cursor`.
    epoch: str = ""
    floor: int = 0
    token: str = ""
    # When it was last listed.
    listed: float = 0
    # It was last given to `--forget`.
    is_forgotten: bool = False


class Listed(NamedTuple):
    """What a listing says of a copy, without reading it."""

    # That of its folder; or that of its label, in an index or a sheet. Empty if not yet known.
    role: str
    is_read: bool = True
    is_deleted: bool = False
    # The labels that its keywords stand for, sorted, with a space between.
    keywords: str = ""
    # Whether its store keeps a message that was moved away: "always", "maybe", or "" for never.
    lingers: str = ""


class Copy(NamedTuple):
    # A copy that was found later has a greater one.
    id: int
    folder: Folder
    # Names it within its folder.
    handle: str
    # These five are as in `Listed`.
    role: str
    is_read: bool = True
    is_deleted: bool = False
    keywords: str = ""
    lingers: str = ""
    # "first" by the first listing of its account, "bulk" with the rest of a new or renumbered
    # folder, or "singly". Or "again", as a second delivery of a message that has been filed; or
    # "relabelled", when its folder was given another role.
    found: str = "singly"
    message: int | None = None

    @property
    def side(self) -> str | None:
        """What its place says of it: "ham", "spam", "unsure", "sent" or nothing."""
        return None if self.is_deleted else side_of(self.role)


class Copies(Tables):
    def folders(self) -> dict[str, Folder]:
        """By path."""
        rows = self.execute(f"SELECT {', '.join(Folder._fields)} FROM folders ORDER BY id")
        found = (Folder(n, os.fsdecode(path), os.fsdecode(name), *r) for n, path, name, *r in rows)
        return {folder.path: folder for folder in found}

    def roles(self) -> dict[str, set[str]]:
        """By path, those of the copies in each folder. An index or a sheet has several."""
        found: dict[str, set[str]] = {}
        query = "SELECT DISTINCT path, copies.role FROM copies JOIN folders ON folders.id = folder"
        for path, role in self.execute(query + " WHERE copies.role != ''"):
            found.setdefault(os.fsdecode(path), set()).add(role)
        return found

    def save_folder(self, path: str, **values: Any) -> Folder:
        query = "INSERT INTO folders (path) VALUES (?) ON CONFLICT DO NOTHING"
        self.execute(query, (os.fsencode(path),))
        number = self.value("SELECT id FROM folders WHERE path = ?", os.fsencode(path))
        if "name" in values:
            values["name"] = os.fsencode(values["name"])
        if values:
            self.change_row("folders", number, values)
        return self.folders()[path]

    def drop_folder(self, folder: Folder) -> None:
        self.record_listing(folder, {})
        self.execute("DELETE FROM folders WHERE id = ?", (folder.id,))

    def listing(self, folder: Folder) -> dict[str, Listed]:
        """As it was last recorded, by handle."""
        query = f"SELECT handle, {', '.join(Listed._fields)} FROM copies WHERE folder = ?"
        return {row[0]: Listed._make(row[1:]) for row in self.execute(query, (folder.id,))}

    def record_listing(
        self,
        folder: Folder,
        listing: Mapping[str, Listed],
        found: str = "singly",
        is_whole: bool = True,
    ) -> None:
        """Bring the folder's copies into line with it. New ones have no message yet.

        The messages of those that change are marked, so that no crash can leave that unnoticed.
        """
        before = self.listing(folder)
        new, changed = [], []
        for handle, now in listing.items():
            if not (was := before.pop(handle, None)):
                new.append((*now, folder.id, handle, found))
            elif was != now:
                changed.append((handle, was, now))
        columns = [*Listed._fields, "folder", "handle"]
        self.add_rows("copies", [*columns, "found"], new)
        for handle, was, now in changed:
            query = "SELECT id, message FROM copies WHERE folder = ? AND handle = ?"
            [(number, message)] = self.execute(query, (folder.id, handle))
            if says_the_same(was.role, now.role):
                self.change_row("copies", number, now._asdict())
            else:
                self.execute("DELETE FROM copies WHERE id = ?", (number,))
                row = *now, folder.id, handle, "relabelled", message
                self.add_rows("copies", [*columns, "found", "message"], [row])
        self._mark_messages(folder, [handle for handle, _, _ in changed])
        self.drop(folder, list(before) if is_whole else [])

    def drop(self, folder: Folder, handles: list[str]) -> None:
        self._mark_messages(folder, handles)
        for part, marks in in_parts(handles):
            query = f"DELETE FROM copies WHERE folder = ? AND handle IN ({marks})"
            self.execute(query, (folder.id, *part))

    def _mark_messages(self, folder: Folder, handles: list[str]) -> None:
        for part, marks in in_parts(handles):
            query = f"""UPDATE messages SET has_changed = TRUE WHERE id IN
                (SELECT message FROM copies WHERE folder = ? AND handle IN ({marks}))"""
            self.execute(query, (folder.id, *part))

    def unrecognized(self) -> list[Copy]:
        """The copies that have not been read, so that their message is not known."""
        return self._copies([("message IS NULL", ())])

    def of_messages(self, numbers: list[int]) -> list[Copy]:
        return self._copies((f"message IN ({marks})", part) for part, marks in in_parts(numbers))

    def _copies(self, conditions: Iterable[tuple[str, Any]]) -> list[Copy]:
        folders = {folder.id: folder for folder in self.folders().values()}
        query = f"SELECT {', '.join(Copy._fields)} FROM copies WHERE "
        return [
            Copy(number, folders[folder], *rest)
            for condition, parameters in conditions
            for number, folder, *rest in self.execute(f"{query}{condition} ORDER BY id", parameters)
        ]

    def attach(self, copies: Iterable[Copy]) -> None:
        """Store the message of each."""
        query = "UPDATE copies SET message = ?, found = ? WHERE id = ?"
        self.database.executemany(query, ((c.message, c.found, c.id) for c in copies))

    def last_id(self) -> int:
        return self.database.last_id("copies")
