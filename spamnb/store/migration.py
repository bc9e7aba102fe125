"""Bringing a ledger of an earlier format up to date. The caller is inside a transaction.

What is here describes stored files, so it shares no name or number with code that may change.
"""

import os
import re
import sqlite3
from collections import Counter
from contextlib import closing

from spamnb.errors import DataError
from spamnb.store import schema

_ADDED_BY_FORMAT_2 = {
    "runs": ["format INTEGER NOT NULL DEFAULT 1", "teacher TEXT", "messages TEXT"],
    "changes": [
        "log_odds REAL NOT NULL DEFAULT 0",
        "doubted INTEGER NOT NULL DEFAULT 0",
        "vouched INTEGER NOT NULL DEFAULT 0",
        "dated REAL",
        "wrapper BLOB",
        "class TEXT",
    ],
    "sightings": ["held DEFAULT 0", "verdict", "since DEFAULT 0", "gone DEFAULT 0"],
}
_MOST_NAMED = 20
_PIPED = ("-", "spamd")
_IN_A_FOLDER = r"(^|/)(cur|new)/|:\d+$"

# The tables of model.json.watch, in which 2.0 kept what `watch` had seen and moved.
_NOTES = ("accounts", "folders", "copies", "messages", "moves", "sqlite_sequence")
# The change that says how the model holds a message.
_HELD = """SELECT {} FROM changes WHERE changes.identity = old.identity
    AND run >= (SELECT coalesce(max(id), 0) FROM runs WHERE command = 'train' AND state != 'undone')
    ORDER BY run DESC"""
# Thunderbird's keywords were not read, so "?" keeps those that are there from seeming new.
_FROM_NOTES = (
    """INSERT INTO accounts (id, name, started, newest, calm_since, is_introduced)
        SELECT id, name, started, newest, calm_since, is_introduced FROM old_accounts""",
    """INSERT OR IGNORE INTO folders (id, path, name, account, role, epoch, floor)
        SELECT old.id, path_of(accounts.name, old.name), old.name, account, role, epoch, floor
        FROM old_folders old JOIN accounts ON accounts.id = account""",
    """INSERT INTO copies SELECT old.id, folder, handle, role, is_read, is_deleted, '?', '', found,
        message FROM old_copies old JOIN folders ON folders.id = folder""",
    "DELETE FROM sqlite_sequence WHERE name = 'copies'",
    "INSERT INTO sqlite_sequence SELECT * FROM old_sqlite_sequence WHERE name = 'copies'",
    f"""INSERT INTO messages SELECT id, account, key, mark, identity, size, arrived, stamped,
        NULL, 0, first_side, is_old, is_new, verdict, judged, is_placed,
        coalesce(label, CASE WHEN side IN ('ham', 'spam') AND NOT is_placed THEN side END),
        CASE WHEN is_word AND NOT (is_taught AND coalesce(
            ({_HELD.format("vouched AND changes.label IS NOT old.label")}), 0)) THEN 4 ELSE 1 END,
        CASE WHEN is_taught AND ({_HELD.format("1")}) THEN 'taught' ELSE 'due' END,
        ({_HELD.format("run")}), '', trash = 'due', 1, arrived,
        side, class_name, '?', since, 0, split, CASE WHEN trash != '' THEN 'trashed' ELSE '' END,
        0, 0 FROM old_messages old""",
    "INSERT INTO moves SELECT * FROM old_moves",
)
# Where a folder was both watched and swept, what `watch` knew of it is kept.
_FROM_SIGHTINGS = (
    "DELETE FROM sightings WHERE ended_by NOT NULL",
    """INSERT OR IGNORE INTO folders (path, listed, is_forgotten) SELECT path, swept,
        id IN (SELECT folder FROM sightings WHERE label = 'forget') FROM swept""",
    """CREATE TEMP TABLE seen AS SELECT sightings.*, folders.id AS new_folder
        FROM sightings JOIN swept ON swept.id = folder JOIN folders USING (path)
        WHERE account IS NULL AND label != 'forget'""",
    f"""INSERT INTO messages (identity, arrived, noticed, followed, stamped, first_side, label,
            side, class_name, basis, state, run, keywords, absence, since)
        SELECT identity, since, since, since, coalesce(verdict, ''),
            CASE WHEN verdict NOT NULL THEN label END, nullif(label, ''), nullif(label, ''),
            coalesce(({_HELD.format("class")}), ''), 1,
            CASE WHEN held THEN 'due' ELSE 'taught' END, CASE WHEN NOT held THEN run END, '?',
            CASE WHEN gone THEN 'gone' ELSE '' END, max((label != '') * 1e15 + id)
        FROM seen old GROUP BY identity""",
    """INSERT OR IGNORE INTO copies SELECT NULL, new_folder, handle_of(stamp, identity),
        CASE seen.label WHEN 'spam' THEN 'junk' WHEN '' THEN ''
            ELSE coalesce('class ' || nullif(class_name, ''), 'archive') END,
        NOT held, 0, '?', '', 'bulk', messages.id
        FROM seen JOIN messages USING (identity) WHERE account IS NULL AND NOT gone""",
    """UPDATE messages SET since = (SELECT coalesce(max(id), 0) FROM copies
        WHERE message = messages.id) WHERE account IS NULL""",
    *(f"DROP TABLE {name}" for name in ("seen", "sightings", "swept")),
)


def migrate(database: sqlite3.Connection, found: int, notes: str) -> None:
    """From the format that was `found`, which is 0 for none. `notes` may name a file of 2.0."""
    if found == 1:
        _from_format_1(database)
    first = [
        "ALTER TABLE folders RENAME TO swept",
        "ALTER TABLE changes ADD class_weight INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE changes ADD deleted INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE contents ADD origin TEXT",
    ]
    _run(database, *map(_with_numbers, [*first, *schema.FOLLOWING] if found else schema.ALL))
    if os.path.exists(notes) and os.path.getsize(notes):
        _take_notes(database, notes)
    if found:
        database.create_function("handle_of", 2, _handle_of)
        _run(database, *_FROM_SIGHTINGS)


def _with_numbers(statement: str) -> str:
    """A file has them for truth values."""
    return statement.replace("BOOLEAN", "INTEGER").replace("FALSE", "0").replace("TRUE", "1")


def _run(database: sqlite3.Connection, *statements: str) -> None:
    for statement in statements:
        database.execute(statement)


def _take_notes(database: sqlite3.Connection, path: str) -> None:
    """No file can be attached inside a transaction, so its tables are copied over."""
    try:
        with closing(sqlite3.connect(path)) as notes:
            for name in _NOTES:
                rows = notes.execute(f"SELECT * FROM {name}")
                columns = [column for column, *_ in rows.description]
                database.execute(f"CREATE TEMP TABLE old_{name} ({', '.join(columns)})")
                marks = ", ".join("?" * len(columns))
                database.executemany(f"INSERT INTO old_{name} VALUES ({marks})", rows)
    except sqlite3.DatabaseError as error:
        raise DataError(
            f"cannot read {path} ({error}); if it is damaged, remove it, and watch starts afresh"
        ) from error
    database.create_function("path_of", 2, _path_of)
    _run(database, *_FROM_NOTES, *(f"DROP TABLE old_{name}" for name in _NOTES))


def _path_of(account: bytes, name: bytes) -> bytes:
    return name if account.startswith(b"/") else b"%s/%s" % (account, name.replace(b"%", b"%25"))


def _handle_of(stamp: bytes, identity: bytes) -> str:
    """A stamp was a Maildir file's name, size and time; an IMAP handle; or the number of a copy."""
    text = stamp.decode()
    if text.startswith(("'", '"')):
        return re.sub(r",U=\d+", "", text.rsplit(" ", 2)[0])
    return text if " " in text else f"{identity.hex()} {text or 0}"


def _from_format_1(database: sqlite3.Connection) -> None:
    for table, columns in _ADDED_BY_FORMAT_2.items():
        _run(database, *(f"ALTER TABLE {table} ADD COLUMN {column}" for column in columns))
    purged = "CREATE TABLE purged (identity BLOB PRIMARY KEY) WITHOUT ROWID"
    _run(database, purged, *schema.INDEXES_OF_CHANGES)
    database.executemany("UPDATE changes SET vouched = 1 WHERE id = ?", zip(_corrections(database)))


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
