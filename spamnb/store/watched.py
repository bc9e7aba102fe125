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

# The records of store/tracking.py, moves.py and refilings.py say what the columns mean.
_FIRST = (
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
)
_SECOND = (
    *(
        f"ALTER TABLE accounts ADD COLUMN {name} REAL NOT NULL DEFAULT 0"
        for name in ("passed", "needed_from")
    ),
    *(
        f"ALTER TABLE accounts ADD COLUMN {name} TEXT NOT NULL DEFAULT ''"
        for name in ("origin", "rules_path", "rules", "failure", "troubles")
    ),
    """CREATE TABLE refilings (
        id INTEGER PRIMARY KEY, account BLOB, folder BLOB, target BLOB, handle TEXT,
        identity BLOB, epoch TEXT, floor INTEGER
    )""",
)
# What each format adds to the one before it.
_FORMATS = (_FIRST, _SECOND)


def path_of(location: Location) -> str:
    return location.beside(".watch")


@contextmanager
def connect(location: Location, create: bool = True) -> Iterator[sqlite3.Connection]:
    """A caller that does not `create` leaves the file as it is, even if it is missing or old."""
    path = path_of(location)
    if create:
        files.ensure(path)
    name = path if os.path.exists(path) else ":memory:"
    try:
        with opened(name) as stored, opened(":memory:") as copy:
            if (found := format_of(stored)) > len(_FORMATS):
                raise DataError(f"{path} was written by a newer spamnb; upgrade to use it")
            if found == len(_FORMATS):
                yield stored
            elif create:
                yield _upgraded(stored)
            else:
                stored.backup(copy)
                yield _upgraded(copy)
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise DataError(
                f"{path} is damaged; remove it, and watch starts afresh without its log of moves"
            ) from error
        raise WriteError(f"cannot write {path}: {error}") from error


def _upgraded(database: sqlite3.Connection) -> sqlite3.Connection:
    """Another process may get there first."""
    with transaction(database):
        for statements in _FORMATS[format_of(database) :]:
            for statement in statements:
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {len(_FORMATS)}")
    return database


@contextmanager
def turn(location: Location, account: str) -> Iterator[None]:
    """Wait until no other process works on the account, with this model or any of the user's."""
    name = _file_name(account)
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    with ExitStack() as held:
        # A service may have no home to write to.
        with suppress(WriteError):
            held.enter_context(files.holding(os.path.join(cache, "spamnb", f"{name}.lock")))
        held.enter_context(files.holding(location.beside(f".watch-{name}.lock")))
        yield


@contextmanager
def running(location: Location, account: str) -> Iterator[None]:
    """Held by each watcher that runs as a service, for `is_running` to see."""
    with files.lock_file(_running_lock(location, account)) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield


def is_running(location: Location, account: str) -> bool:
    try:
        with open(_running_lock(location, account), "rb") as file:
            return not files.try_lock(file.fileno())
    except FileNotFoundError:
        return False


def _running_lock(location: Location, account: str) -> str:
    return location.beside(f".watch-{_file_name(account)}-running.lock")


def _file_name(account: str) -> str:
    return hashlib.sha256(os.fsencode(account)).hexdigest()[:16]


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
