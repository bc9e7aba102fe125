"""The SQLite file in which `watch` keeps what it has seen and moved. It lies beside the model."""

import fcntl
import hashlib
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from spamnb.errors import DataError, WriteError
from spamnb.store import files
from spamnb.store.database import format_of, opened, transaction
from spamnb.store.location import Location

_FORMAT = 1
# The records of store/tracking.py and store/moves.py say what the columns mean.
_SCHEMA = (
    """CREATE TABLE accounts (
        id INTEGER PRIMARY KEY, name BLOB UNIQUE NOT NULL,
        started REAL NOT NULL DEFAULT 0, newest INTEGER NOT NULL DEFAULT 0,
        recipe TEXT NOT NULL DEFAULT '', calm_since REAL NOT NULL DEFAULT 0,
        is_introduced INTEGER NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE folders (
        id INTEGER PRIMARY KEY, account INTEGER NOT NULL, name BLOB NOT NULL, role TEXT NOT NULL,
        epoch TEXT NOT NULL, floor INTEGER NOT NULL, token TEXT NOT NULL, UNIQUE (account, name)
    )""",
    """CREATE TABLE copies (
        id INTEGER PRIMARY KEY AUTOINCREMENT, folder INTEGER NOT NULL, handle TEXT NOT NULL,
        is_read INTEGER NOT NULL, is_deleted INTEGER NOT NULL, keywords TEXT NOT NULL,
        found TEXT NOT NULL, message INTEGER, UNIQUE (folder, handle)
    )""",
    "CREATE INDEX copies_by_message ON copies (message)",
    """CREATE TABLE messages (
        id INTEGER PRIMARY KEY, account INTEGER NOT NULL, key BLOB NOT NULL, mark BLOB,
        size INTEGER, arrived REAL, stamped TEXT, first_side TEXT, is_old INTEGER, is_new INTEGER,
        side TEXT, since INTEGER, is_placed INTEGER, split REAL, keywords TEXT, verdict TEXT,
        judged REAL, label TEXT, is_word INTEGER, is_taught INTEGER, identity BLOB, trash TEXT,
        is_stirred INTEGER, class_name TEXT, UNIQUE (account, key)
    )""",
    "CREATE INDEX messages_by_mark ON messages (mark)",
    "CREATE INDEX messages_judged ON messages (account, judged) WHERE judged",
    "CREATE INDEX messages_stirred ON messages (account) WHERE is_stirred",
    "CREATE INDEX messages_new ON messages (account) WHERE is_new",
    "CREATE INDEX messages_untaught ON messages (account) WHERE label NOT NULL AND NOT is_taught",
    "CREATE INDEX messages_trashed ON messages (account) WHERE trash = 'due'",
    # So that no change to a copy can go unconsidered, whenever the process dies.
    """CREATE TRIGGER copy_changed AFTER UPDATE ON copies BEGIN
        UPDATE messages SET is_stirred = 1 WHERE id = new.message; END""",
    """CREATE TRIGGER copy_gone AFTER DELETE ON copies BEGIN
        UPDATE messages SET is_stirred = 1 WHERE id = old.message; END""",
    "CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT)",
    """CREATE TABLE moves (
        id INTEGER PRIMARY KEY AUTOINCREMENT, account INTEGER NOT NULL, message INTEGER NOT NULL,
        source TEXT, target TEXT, sender TEXT, subject TEXT, probability REAL, rule TEXT,
        is_asked INTEGER, undoes INTEGER, state TEXT, run INTEGER, time REAL, folder TEXT,
        handle TEXT, epoch TEXT, since INTEGER
    )""",
    "CREATE INDEX moves_by_message ON moves (message)",
    "CREATE INDEX moves_by_state ON moves (state)",
    f"PRAGMA user_version = {_FORMAT}",
)


def path_of(location: Location) -> str:
    return location.beside(".watch")


@contextmanager
def connect(location: Location, create: bool = True) -> Iterator[sqlite3.Connection]:
    """Unless it is to `create` one, a file that is missing stands in as an empty one."""
    path = path_of(location)
    if create:
        files.ensure(path)
    name = path if os.path.exists(path) else ":memory:"
    try:
        with opened(name) as database:
            if format_of(database) > _FORMAT:
                raise DataError(f"{path} was written by a newer spamnb; upgrade to use it")
            if not format_of(database):
                with transaction(database):
                    for statement in () if format_of(database) else _SCHEMA:
                        database.execute(statement)
            yield database
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise DataError(
                f"{path} is damaged; remove it, and watch starts afresh without its log of moves"
            ) from error
        raise WriteError(f"cannot write {path}: {error}") from error


@contextmanager
def turn(location: Location, account: str) -> Iterator[None]:
    """Wait until no other process works on the account, with this model or any of the user's."""
    name = hashlib.sha256(os.fsencode(account)).hexdigest()[:16]
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    with ExitStack() as held:

        def lock(path: str) -> None:
            files.ensure(path)
            with files.writing(path):
                descriptor = os.open(path, os.O_RDWR | os.O_NOFOLLOW)
            held.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)

        # A service may have no home to write to.
        with suppress(WriteError):
            lock(os.path.join(cache, "spamnb", f"{name}.lock"))
        lock(location.beside(f".watch-{name}.lock"))
        yield


def copy_model(location: Location, copy: Location) -> None:
    """For a rehearsal. The table goes first, so that the ledger's copy has its run."""
    with suppress(FileNotFoundError):
        shutil.copyfile(location.table, copy.table)
    for path, new in ((location.ledger, copy.ledger), (path_of(location), path_of(copy))):
        if os.path.exists(path):
            try:
                with opened(path) as old, opened(new) as target:
                    old.backup(target)
            except sqlite3.DatabaseError as error:
                raise DataError(f"cannot read {path}: {error}") from error
