"""Bringing a ledger of an earlier format up to date. The caller is inside a transaction."""

import re
import sqlite3
from collections import Counter

_NEW_COLUMNS = {
    "runs": ["format INTEGER NOT NULL DEFAULT 1", "teacher TEXT", "messages TEXT"],
    "changes": [
        "log_odds REAL NOT NULL DEFAULT 0",
        "doubted INTEGER NOT NULL DEFAULT 0",
        "vouched INTEGER NOT NULL DEFAULT 0",
        "dated REAL",
        "wrapper BLOB",
        "class TEXT",
    ],
    "sightings": [
        "held INTEGER NOT NULL DEFAULT 0",
        "verdict TEXT",
        "since REAL NOT NULL DEFAULT 0",
        "gone INTEGER NOT NULL DEFAULT 0",
    ],
}
NEW_INDEXES = (
    "changes_by_wrapper ON changes (wrapper) WHERE wrapper NOT NULL",
    "changes_with_class ON changes (class) WHERE class NOT NULL",
    "changes_doubted ON changes (run) WHERE doubted",
    "changes_by_time ON changes (learned)",
    "changes_by_age ON changes (label, vouched, coalesce(dated, learned), learned)",
    "sightings_by_identity ON sightings (identity, ended_by) WHERE ended_by IS NULL",
)
_MOST_NAMED = 20
_PIPED = ("-", "spamd")
_IN_A_FOLDER = r"(^|/)(cur|new)/|:\d+$"


def from_format_1(database: sqlite3.Connection, in_place: bool) -> None:
    """If not in place, copies in memory hide the tables that change, and the file stays."""
    execute = database.execute
    schema = "main" if in_place else "temp"
    if not in_place:
        query = "SELECT type, sql FROM sqlite_master WHERE tbl_name = ? ORDER BY type DESC"
        for table in _NEW_COLUMNS:
            for kind, statement in execute(query, (table,)).fetchall():
                execute(statement.replace(f"{kind.upper()} ", f"{kind.upper()} temp.", 1))
            execute(f"INSERT INTO temp.{table} SELECT * FROM main.{table}")
    for table, columns in _NEW_COLUMNS.items():
        for column in columns:
            execute(f"ALTER TABLE {schema}.{table} ADD COLUMN {column}")
    for index in NEW_INDEXES:
        execute(f"CREATE INDEX {schema}.{index}")
    execute(f"CREATE TABLE {schema}.purged (identity BLOB PRIMARY KEY) WITHOUT ROWID")
    database.executemany("UPDATE changes SET vouched = 1 WHERE id = ?", zip(_corrections(database)))
    execute(f"PRAGMA {schema}.user_version = 2")


def add_class_weight(database: sqlite3.Connection) -> None:
    query = "SELECT 1 FROM pragma_table_info('changes') WHERE name = 'class_weight'"
    if not database.execute(query).fetchone():
        with database:
            database.execute("BEGIN IMMEDIATE")
            if not database.execute(query).fetchone():
                database.execute("ALTER TABLE changes ADD class_weight INTEGER NOT NULL DEFAULT 0")


def _corrections(database: sqlite3.Connection) -> list[int]:
    """The changes that were the owner's word, going by what format 1 kept of sweeps."""
    execute = database.execute
    sighted: dict[bytes, list[tuple[int, str, int, int | None]]] = {}
    for identity, *rest in execute("SELECT identity, folder, label, run, ended_by FROM sightings"):
        sighted.setdefault(identity, []).append(tuple(rest))
    trains = {run for (run,) in execute("SELECT id FROM runs WHERE command = 'train'")}
    changes = execute(
        "SELECT id, run, identity, label, source FROM changes ORDER BY run"
    ).fetchall()
    sizes = Counter(run for _, run, _, _, name in changes if name != "(aged out)")
    last: dict[bytes, tuple[str | None, str]] = {}
    found = []
    for number, run, identity, label, name in changes:
        old_label, old_name = last.get(identity, (None, ""))
        last[identity] = label, name
        if run in trains or name == "(aged out)":
            continue
        places = sighted.get(identity, [])
        others = [place for place in places if place[1] != label]
        if swept := [folder for folder, seen, by, _ in places if (seen, by) == (label, run)]:
            # Unless it left another folder, the sweep may only have reversed a correction.
            is_word = any(ended == run and folder not in swept for folder, _, _, ended in others)
        elif name in _PIPED or any(ended is None for *_, ended in others):
            is_word = True
        elif re.search(_IN_A_FOLDER, name):
            # It was named, or else swept and since deleted.
            was_there = any(by < run for _, _, by, _ in places)
            is_moved = old_label not in (None, label) and old_name not in (*_PIPED, name)
            is_word = sizes[run] <= _MOST_NAMED and (was_there or is_moved or not label)
        else:
            is_word = sizes[run] <= _MOST_NAMED
        if is_word:
            found.append(number)
    return found
