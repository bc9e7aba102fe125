"""Opening the SQLite file of the ledger safely, and querying it."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from typing import Any

from spamnb.errors import DataError, SpamnbError, WriteError
from spamnb.store import files, migration, schema
from spamnb.store.location import Location

_PATIENCE_SECONDS = 300
_PER_QUERY = 256


def exists(location: Location) -> bool:
    return os.path.exists(location.ledger) and os.path.getsize(location.ledger) > 0


@contextmanager
def connect(location: Location, create: bool = False) -> Iterator[sqlite3.Connection]:
    """The ledger. Only a caller that would `create` it may write to it.

    For any other, one that is missing stands in as an empty one, and an old one is not changed.
    """
    path, notes = location.ledger, location.beside(".watch")
    if create:
        files.ensure(path)
    try:
        with ExitStack() as stack:
            database = stack.enter_context(_opened(path if create or exists(location) else ""))
            if _format_of(database) > schema.FORMAT:
                raise DataError(f"{path} was written by a newer spamnb; upgrade to use it")
            if _format_of(database) < schema.FORMAT:
                if not create:
                    stored, database = database, stack.enter_context(_opened(""))
                    stored.backup(database)
                _upgrade(database, notes)
                with suppress(FileNotFoundError):
                    if create:
                        os.unlink(notes)
            yield database
    except sqlite3.DatabaseError as error:
        raise _explained(error, path) from error


@contextmanager
def _opened(name: str) -> Iterator[sqlite3.Connection]:
    """With no name, a private and temporary database."""
    database = sqlite3.connect(name, timeout=_PATIENCE_SECONDS, isolation_level=None)
    with closing(database):
        # What is deleted is private, and must not linger in free pages.
        database.execute("PRAGMA secure_delete = ON")
        yield database


def copy(location: Location, target: Location) -> None:
    with connect(location) as database, _opened(target.ledger) as new:
        database.backup(new)


def check(location: Location) -> None:
    """Look through the whole file for damage."""
    with connect(location) as database:
        if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("the quick check failed")


class Tables:
    """A base for the classes that hold the ledger's SQL."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def execute(self, query: str, parameters: Sequence[object] = ()) -> sqlite3.Cursor:
        return self.database.execute(query, parameters)

    def transaction(self, writes: bool = True) -> AbstractContextManager[None]:
        return transaction(self.database, writes)

    def value(self, query: str, *parameters: object) -> Any:
        row = self.execute(query, parameters).fetchone()
        return row[0] if row else None

    def change_row(self, table: str, number: int, values: dict[str, Any]) -> None:
        columns = ", ".join(f"{name} = ?" for name in values)
        query = f"UPDATE {table} SET {columns} WHERE id = ?"
        self.execute(query, (*map(storable, values.values()), number))

    def save_rows(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """Each is added, or replaces the one with its key."""
        values = ", ".join("?" * len(columns))
        query = f"REPLACE INTO {table} ({', '.join(columns)}) VALUES ({values})"
        self.database.executemany(query, rows)


@contextmanager
def transaction(database: sqlite3.Connection, writes: bool = True) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
    with database:
        yield


def in_parts(values: Sequence[Any]) -> Iterator[tuple[Sequence[Any], str]]:
    """As many at a time as one query should take, with the marks that stand for them."""
    for start in range(0, len(values), _PER_QUERY):
        part = values[start : start + _PER_QUERY]
        yield part, ",".join("?" * len(part))


def storable(value: object) -> object:
    """SQLite takes no text with a lone surrogate, as mail and file names may have."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _format_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _upgrade(database: sqlite3.Connection, notes: str) -> None:
    """From an earlier format, or from nothing. Another process may get there first."""
    if not _format_of(database):
        database.execute("PRAGMA page_size = 16384")
        database.execute("PRAGMA auto_vacuum = FULL")
    with transaction(database):
        if (found := _format_of(database)) < schema.FORMAT:
            migration.migrate(database, found, notes)
            database.execute(f"PRAGMA user_version = {schema.FORMAT}")


def _explained(error: sqlite3.DatabaseError, path: str) -> SpamnbError:
    cause = getattr(error, "sqlite_errorname", "")
    if cause.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")) or not cause:
        return DataError(
            f"the ledger {path} is damaged, so the model classifies but cannot learn; "
            "restore it from a backup, or train again"
        )
    return WriteError(f"cannot write {path}: {error}")
