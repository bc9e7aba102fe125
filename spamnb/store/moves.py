"""The log of a watch's moves. Each is written down before it is made."""

import os
import sqlite3
from collections.abc import Collection
from dataclasses import dataclass, fields

from spamnb.store import watched
from spamnb.store.database import storable, transaction
from spamnb.store.ledger import Ledger, in_parts
from spamnb.store.location import Location


@dataclass
class Move:
    id: int | None
    account: int
    message: int
    # The roles of two folders, which outlast their names.
    source: str
    target: str
    sender: str
    subject: str
    probability: float
    rule: str | None
    # The owner asked for it, so it is part of no burst; and the move that it puts back.
    is_asked: bool = False
    undoes: int | None = None
    # "planned", perhaps "stopped" by a burst, then "begun", "done" and perhaps "put back".
    state: str = "planned"
    # The rest are set as it begins. `folder` is the target, for people.
    run: int = 0
    time: float = 0
    folder: str = ""
    # Those of the original, and the id of the last copy that had been found by then.
    handle: str = ""
    epoch: str = ""
    since: int = 0


_FIELDS = [field.name for field in fields(Move)]


class MoveLog:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def save(self, move: Move) -> None:
        values = list(map(storable, vars(move).values()))
        marks = ", ".join("?" * len(_FIELDS))
        move.id = self._run(
            f"REPLACE INTO moves ({', '.join(_FIELDS)}) VALUES ({marks})", values
        ).lastrowid

    def cancel(self, move: Move) -> None:
        self._run("DELETE FROM moves WHERE id = ?", (move.id,))

    def mark_put_back(self, number: int) -> None:
        self._run("UPDATE moves SET state = 'put back' WHERE id = ?", (number,))

    def new_run(self) -> int:
        return self._run("INSERT INTO runs VALUES (NULL)").lastrowid or 0

    def _moves(self, condition: str, *parameters: object) -> list[Move]:
        query = f"SELECT {', '.join(_FIELDS)} FROM moves WHERE {condition} ORDER BY id"
        return [Move(*row) for row in self._run(query, parameters)]

    def in_state(self, account: int, state: str) -> list[Move]:
        return self._moves("account = ? AND state = ?", account, state)

    def count_waiting(self, account: int) -> int:
        return sum(len(self.in_state(account, state)) for state in ("planned", "stopped", "begun"))

    def count_made(self, account: int, since: float) -> int:
        query = """SELECT count(*) FROM moves WHERE account = ? AND time >= ?
            AND state IN ('done', 'put back') AND undoes IS NULL"""
        return int(self._run(query, (account, since)).fetchone()[0])

    def made(self) -> list[Move]:
        """Of all accounts. A move that was begun may have been made, and the next pass will see."""
        return self._moves("state IN ('begun', 'done', 'put back') AND undoes IS NULL")

    def accounts(self) -> dict[int, str]:
        return {n: os.fsdecode(name) for n, name in self._run("SELECT id, name FROM accounts")}


def placed(ledger: Ledger) -> dict[tuple[bytes, str], bool]:
    """By identity and label, what lies where a watch put it, and whether that was putting back."""
    file = os.fsdecode(ledger.value("SELECT CAST(file AS BLOB) FROM pragma_database_list") or b"")
    location = Location(file.removesuffix(".ledger"))
    if not file or not os.path.exists(watched.path_of(location)):
        return {}
    query = """SELECT identity, CASE target WHEN 'junk' THEN 'spam' ELSE 'ham' END,
        undoes NOT NULL AND (label IS NULL OR state = 'begun')
        FROM moves JOIN messages ON messages.id = message
        WHERE state = 'begun' OR (state = 'done' AND is_placed)"""
    with watched.connect(location) as database:
        return {(key, label): is_back for key, label, is_back in database.execute(query)}


def purge(location: Location, identities: Collection[bytes]) -> None:
    """Take messages out of the log. A move that is under way loses its text, but must go on."""
    if not os.path.exists(watched.path_of(location)):
        return
    with watched.connect(location) as database, transaction(database):
        for keys, marks in in_parts(list(identities)):
            theirs = f"message IN (SELECT id FROM messages WHERE identity IN ({marks}))"
            for statement in (
                f"DELETE FROM moves WHERE state IN ('done', 'put back') AND {theirs}",
                f"UPDATE moves SET sender = '', subject = '' WHERE {theirs}",
                f"UPDATE messages SET label = NULL, is_word = 0 WHERE identity IN ({marks})",
            ):
                database.execute(statement, keys)
