"""What a watch knows of one account: its folders, its messages, and the copies of each."""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from spamnb.store.database import storable, transaction


class Folder(NamedTuple):
    id: int
    name: str
    role: str
    # The last three are a `Cursor`.
    epoch: str
    floor: int
    token: str


class Copy(NamedTuple):
    # A copy that was found later has a greater one.
    id: int
    folder: str
    role: str
    epoch: str
    handle: str
    is_read: bool
    is_deleted: bool
    keywords: str
    # "first" by the first run, "bulk" with the rest of a new or renumbered folder, or "singly";
    # or "again", if it is a second delivery of a message that has been filed.
    found: str


@dataclass
class Tracked:
    """One message, wherever it goes, and for good."""

    id: int | None
    key: bytes
    # Stays the same even if a mail program rewrites the message.
    mark: bytes | None
    size: int
    arrived: float
    # The verdict in our header, if delivery added one, and where the message lay at first.
    stamped: str
    first_side: str | None
    # It was there before the watch; or else it arrived in the inbox, and is not judged yet.
    is_old: bool = False
    is_new: bool = False
    # Among the "ham", "spam" or "unsure", since the copy of this id, and whether by our doing.
    side: str | None = None
    since: int = 0
    is_placed: bool = False
    # When it was found on another side as well.
    split: float = 0
    keywords: str = ""
    # Ours, and its time.
    verdict: str = ""
    judged: float = 0
    # What the model is to learn, whether that is the owner's word, and whether it has been told.
    label: str | None = None
    is_word: bool = False
    is_taught: bool = False
    # The ledger's, once the message has been read whole.
    identity: bytes | None = None
    # Learned ham that was thrown away is "due" for a second look, and then "seen".
    trash: str = ""
    # Its copies have changed since it was last considered.
    is_stirred: bool = True
    # That of the folder that it has been sorted into, by anyone.
    class_name: str = ""


_FIELDS = [field.name for field in fields(Tracked)]
_SAVE = f"REPLACE INTO messages (account, {', '.join(_FIELDS)}) VALUES (?{', ?' * len(_FIELDS)})"
_COPIES = """SELECT copies.id, name, role, epoch, handle, is_read, is_deleted, keywords, found
    FROM copies JOIN folders ON folders.id = folder WHERE """
_UNTAUGHT = "label NOT NULL AND NOT is_taught"


class Tracker:
    """Its annotated attributes are the account's row, and `set` changes them."""

    id: int
    # When the first run began, or 0; and how many of each class it was to learn.
    started: float
    newest: int
    # Those of the model when it was last taught. See `Ledger.origin`.
    recipe: str
    origin: str
    # When the model was last found fit to file mail, or the owner overruled the finding.
    calm_since: float
    # Whether the owner has been told what the first run found.
    is_introduced: bool
    # The rules file that last had no error, and its text.
    rules_path: str
    rules: str
    # When the last good pass began, why the last pass was not good, and its troubles, one a line.
    passed: float
    failure: str
    troubles: str
    # From when a watcher should be running, or 0.
    needed_from: float

    def __init__(self, database: sqlite3.Connection, name: str) -> None:
        self.database, self._run = database, database.execute
        query, key = "SELECT * FROM accounts WHERE name = ?", (os.fsencode(name),)
        if not self._run(query, key).fetchone():
            self._run("INSERT OR IGNORE INTO accounts (name) VALUES (?)", key)
        found = self._run(query, key)
        for (column, *_), value in zip(found.description, found.fetchall()[0], strict=True):
            setattr(self, column, value)

    def transaction(self) -> AbstractContextManager[None]:
        return transaction(self.database)

    def set(self, **values: Any) -> None:
        for name, value in values.items():
            setattr(self, name, value)
            self._run(f"UPDATE accounts SET {name} = ? WHERE id = ?", (storable(value), self.id))

    def folders(self) -> dict[str, Folder]:
        query = "SELECT id, name, role, epoch, floor, token FROM folders WHERE account = ?"
        rows = self._run(query, (self.id,))
        return {os.fsdecode(r[1]): Folder(r[0], os.fsdecode(r[1]), *r[2:]) for r in rows}

    def drop_folder(self, folder: Folder) -> None:
        self._run("DELETE FROM copies WHERE folder = ?", (folder.id,))
        self._run("DELETE FROM folders WHERE id = ?", (folder.id,))

    def list_folder(
        self, name: str, role: str, cursor: tuple[str, int, str], entries: Iterable[Any], found: str
    ) -> None:
        """Bring its copies into line with these entries. New ones have no message yet."""
        place = self.id, os.fsencode(name)
        upsert = """INSERT INTO folders VALUES (NULL, ?, ?, ?, ?, ?, ?) ON CONFLICT (account, name)
            DO UPDATE SET epoch = excluded.epoch, floor = excluded.floor, token = excluded.token"""
        self._run(upsert, (*place, role, *cursor))
        [(folder,)] = self._run("SELECT id FROM folders WHERE account = ? AND name = ?", place)
        query = "SELECT handle, is_read, is_deleted, keywords FROM copies WHERE folder = ?"
        before = {row[0]: row for row in self._run(query, (folder,))}
        insert = "INSERT INTO copies VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)"
        update = """UPDATE copies SET is_read = ?, is_deleted = ?, keywords = ?
            WHERE folder = ? AND handle = ?"""
        for entry in entries:
            if not (old := before.pop(entry[0], None)):
                self._run(insert, (folder, *entry, found))
            elif old != entry:
                self._run(update, (*entry[1:], folder, entry[0]))
        for handle in before:
            self._run("DELETE FROM copies WHERE folder = ? AND handle = ?", (folder, handle))

    def _copies(self, condition: str, *parameters: object) -> list[Copy]:
        rows = self._run(f"{_COPIES}{condition} ORDER BY copies.id", parameters)
        return [Copy(row[0], os.fsdecode(row[1]), *row[2:]) for row in rows]

    def strangers(self) -> list[Copy]:
        """The copies that have not been looked at."""
        return self._copies("message IS NULL AND account = ?", self.id)

    def copies_of(self, message: int | None) -> list[Copy]:
        return self._copies("message = ?", message)

    def attach(self, copy: Copy, message: Tracked) -> None:
        query = "UPDATE copies SET message = ?, found = ? WHERE id = ?"
        self._run(query, (message.id, copy.found, copy.id))

    def drop_copy(self, copy: Copy) -> None:
        self._run("DELETE FROM copies WHERE id = ?", (copy.id,))

    def last_copy(self) -> int:
        query = "SELECT seq FROM sqlite_sequence WHERE name = 'copies'"
        return next((row[0] for row in self._run(query)), 0)

    def save(self, message: Tracked) -> None:
        message.id = self._run(_SAVE, (self.id, *vars(message).values())).lastrowid

    def _messages(self, condition: str, *parameters: object) -> list[Tracked]:
        query = f"SELECT {', '.join(_FIELDS)} FROM messages WHERE account = ? AND {condition}"
        return [Tracked(*row) for row in self._run(query, (self.id, *parameters))]

    def message(self, number: int) -> Tracked:
        return self._messages("id = ?", number)[0]

    def with_key(self, key: bytes) -> Tracked | None:
        return next(iter(self._messages("key = ?", key)), None)

    def with_mark(self, mark: bytes | None) -> Tracked | None:
        newest = "id = (SELECT max(id) FROM messages WHERE mark = ? AND +account = ?)"
        return next(iter(self._messages(newest, mark, self.id)), None)

    def stirred(self, most: int) -> list[Tracked]:
        return self._messages("is_stirred LIMIT ?", most)

    def unjudged(self) -> list[Tracked]:
        return self._messages("is_new")

    def never_judged(self) -> list[Tracked]:
        return self._messages("side = 'ham' AND NOT (judged OR is_word OR is_placed)")

    def trashed(self) -> list[Tracked]:
        return self._messages("trash = 'due'")

    def untaught(self) -> list[Tracked]:
        """Newest first, and only those that have a copy and are not about to be moved."""
        return self._messages(
            f"""{_UNTAUGHT} AND NOT is_new
            AND EXISTS (SELECT 1 FROM copies WHERE message = messages.id)
            AND (is_word OR NOT EXISTS (SELECT 1 FROM moves WHERE message = messages.id
                AND +state IN ('planned', 'stopped', 'begun')))
            ORDER BY arrived DESC, id DESC"""
        )

    def has_old_to_teach(self) -> bool:
        return bool(self._messages(f"{_UNTAUGHT} AND is_old LIMIT 1"))

    def pass_over(self, label: str, kept: int, largest: int) -> None:
        """Never learn from where they lie the old messages that are large, or not the newest."""
        self._run(
            f"""UPDATE messages SET label = NULL WHERE account = ?1 AND label = ?2 AND {_UNTAUGHT}
            AND is_old AND NOT (is_word OR is_placed) AND id NOT IN (
                SELECT id FROM messages WHERE account = ?1 AND label = ?2 AND is_old AND size <= ?4
                ORDER BY arrived DESC, id DESC LIMIT ?3)""",
            (self.id, label, kept, largest),
        )

    def take_up_old(self) -> None:
        """The reverse, for a watch that is to go further back."""
        query = """UPDATE messages SET label = side
            WHERE account = ? AND label IS NULL AND side IN ('ham', 'spam') AND NOT is_placed"""
        self._run(query, (self.id,))
        self._run("UPDATE folders SET epoch = '' WHERE account = ?", (self.id,))

    def teach_again(self) -> None:
        self._run("UPDATE messages SET is_taught = 0 WHERE account = ? AND is_taught", (self.id,))

    def words(self) -> list[Tracked]:
        """Those whose label is the owner's word, and has been taught."""
        return self._messages("is_word AND is_taught")

    def stamps_since(self, time: float) -> list[tuple[str, str]]:
        query = """SELECT stamped, first_side FROM messages
            WHERE account = ? AND arrived > ? AND first_side IN ('ham', 'spam')"""
        return self._run(query, (self.id, time)).fetchall()

    def count_spam_since(self, time: float) -> int:
        query = """SELECT count(*) FROM messages
            WHERE account = ? AND judged AND judged > ? AND verdict = 'spam'"""
        return int(self._run(query, (self.id, time)).fetchone()[0])

    def kept(self, is_old: bool, largest: int, most: int) -> list[Tracked]:
        """A sample of the good mail that the owner keeps: old, or else judged ham and then read."""
        return self._messages(
            """side = 'ham' AND label = 'ham' AND is_old = ?2 AND size <= ?3
            AND (is_old OR verdict = 'ham') AND EXISTS (SELECT 1 FROM copies
                WHERE message = messages.id AND (is_read OR is_old) AND NOT is_deleted
                AND folder NOT IN (SELECT id FROM folders WHERE role = 'trash'))
            ORDER BY key LIMIT ?4""",
            is_old,
            largest,
            most,
        )
