"""The SQLite file of the ledger: its schema, and opening it safely. See docs/internals.md."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from spamnb.errors import DataError, SpamnbError, WriteError
from spamnb.store import files, migration
from spamnb.store.location import Location

FORMAT = 2

_PATIENCE_SECONDS = 300
_SCHEMA = (
    # One row for each train or update that changed something.
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        stamp TEXT NOT NULL,                  -- `Run.key`
        time REAL NOT NULL,
        command TEXT NOT NULL,
        summary TEXT NOT NULL,
        settings TEXT,                        -- JSON; for an update, only those that it changed
        wants_refit INTEGER NOT NULL,
        refitted INTEGER NOT NULL DEFAULT 0,  -- the table was refitted just after this run
        voids_table INTEGER NOT NULL,         -- the table must be rebuilt before it is built on
        state TEXT NOT NULL DEFAULT 'open',   -- 'open' to undo, 'sealed' by age, or 'undone'
        format INTEGER NOT NULL DEFAULT 1,    -- of the ledger when the run was made
        teacher TEXT,
        messages TEXT                         -- JSON, to spare counting: by label, just after it
    )""",
    # What a model knows of a message is its last change since the last train.
    """CREATE TABLE changes (
        id INTEGER PRIMARY KEY,
        run INTEGER NOT NULL,
        identity BLOB NOT NULL,
        label TEXT,                           -- NULL when forgotten or aged out
        content INTEGER,
        learned REAL NOT NULL,
        source TEXT NOT NULL,
        weight INTEGER NOT NULL DEFAULT 0,    -- this and the next two are its standing
        log_odds REAL NOT NULL DEFAULT 0,
        doubted INTEGER NOT NULL DEFAULT 0,
        vouched INTEGER NOT NULL DEFAULT 0,   -- the owner's word, also where the label is NULL
        dated REAL,                           -- the day of the mail itself
        wrapper BLOB,                         -- the identity of the report that it came in
        class TEXT,                           -- of good mail that has one
        class_weight INTEGER NOT NULL DEFAULT 0
    )""",
    "CREATE INDEX changes_by_identity ON changes (identity)",
    "CREATE INDEX changes_by_run ON changes (run)",
    "CREATE TABLE purged (identity BLOB PRIMARY KEY) WITHOUT ROWID",
    """CREATE TABLE contents (
        id INTEGER PRIMARY KEY,
        identity BLOB NOT NULL,
        recipe TEXT NOT NULL,                 -- the tokenizer and its version
        attributes TEXT,                      -- JSON
        tokens BLOB NOT NULL,                 -- Zstandard
        UNIQUE (identity, recipe)
    )""",
    "CREATE TABLE folders (id INTEGER PRIMARY KEY, path BLOB UNIQUE NOT NULL, swept REAL NOT NULL)",
    # Where sweeps found each message.
    """CREATE TABLE sightings (
        id INTEGER PRIMARY KEY,
        folder INTEGER NOT NULL,
        identity BLOB NOT NULL,
        label TEXT NOT NULL,
        stamp BLOB NOT NULL,                  -- `Sighting.fingerprint`
        run INTEGER NOT NULL,
        ended_by INTEGER,                     -- the run that outdated it
        held INTEGER NOT NULL DEFAULT 0,      -- this and the rest: see `Sighting`
        verdict TEXT,
        since REAL NOT NULL DEFAULT 0,
        gone INTEGER NOT NULL DEFAULT 0
    )""",
    *(f"CREATE INDEX {index}" for index in migration.NEW_INDEXES),
    f"PRAGMA user_version = {FORMAT}",
)


def exists(location: Location) -> bool:
    return os.path.exists(location.ledger) and os.path.getsize(location.ledger) > 0


@contextmanager
def connect(location: Location, create: bool = False) -> Iterator[sqlite3.Connection]:
    """The ledger. Only a caller that would `create` it may write to it.

    For any other, one that is missing stands in as an empty one, and an old one is not changed.
    """
    path = location.ledger
    if create:
        files.ensure(path)
    try:
        name = path if create or exists(location) else ":memory:"
        with opened(name) as database:
            if format_of(database) > FORMAT:
                raise DataError(f"{path} was written by a newer spamnb; upgrade to use it")
            if format_of(database) < FORMAT:
                _upgrade(database, in_place=create)
            if create:
                migration.add_class_weight(database)
            yield database
    except sqlite3.DatabaseError as error:
        raise _explained(error, path) from error


@contextmanager
def opened(name: str) -> Iterator[sqlite3.Connection]:
    """Any of our SQLite files."""
    database = sqlite3.connect(name, timeout=_PATIENCE_SECONDS, isolation_level=None)
    with closing(database):
        # What is deleted is private, and must not linger in free pages.
        database.execute("PRAGMA secure_delete = ON")
        yield database


@contextmanager
def transaction(database: sqlite3.Connection, writes: bool = True) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
    with database:
        yield


def storable(value: object) -> object:
    """SQLite takes no text with a lone surrogate, as mail and file names may have."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def check(location: Location) -> None:
    """Look through the whole file for damage."""
    with connect(location) as database:
        if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("the quick check failed")


def format_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _upgrade(database: sqlite3.Connection, in_place: bool) -> None:
    """From an earlier format, or from nothing. Another process may get there first."""
    if is_new := not format_of(database):
        database.execute("PRAGMA page_size = 16384")
        database.execute("PRAGMA auto_vacuum = FULL")
    elif not in_place:
        database.execute("PRAGMA temp_store = MEMORY")
    with transaction(database, writes=is_new or in_place):
        if not format_of(database):
            for statement in _SCHEMA:
                database.execute(statement)
        elif format_of(database) == 1:
            migration.from_format_1(database, in_place)


def _explained(error: sqlite3.DatabaseError, path: str) -> SpamnbError:
    cause = getattr(error, "sqlite_errorname", "")
    if cause.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")) or not cause:
        return DataError(
            f"the ledger {path} is damaged, so the model classifies but cannot learn; "
            "restore it from a backup, or train again"
        )
    return WriteError(f"cannot write {path}: {error}")
