"""Opening the ledger, in SQLite or PostgreSQL, and querying it.

Queries are written for SQLite, in terms that `postgres.py` can translate.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, Protocol

from spamnb.errors import DataError, SpamnbError, WriteError
from spamnb.store import sqlite
from spamnb.store.location import Location

_PER_QUERY = 256


class Database(Protocol):
    """One model's ledger."""

    def execute(self, query: str, parameters: Sequence[object] = (), /) -> Any:
        """Gives a cursor."""

    def executemany(self, query: str, rows: Iterable[Sequence[object]], /) -> object: ...

    def rows_of(self, table: str) -> Iterable[Sequence[object]]:
        """All of them, with only a few in memory."""

    def transaction(self, writes: bool = True) -> AbstractContextManager[None]: ...

    def rollback(self) -> None: ...

    def holding(self, *locks: str) -> AbstractContextManager[None]:
        """These locks, by name and in order. They do among hosts what lock files do within one."""

    def last_id(self, table: str) -> int:
        """Of a table with AUTOINCREMENT: no row has had a greater one, and every new row will."""

    def skip_ids(self, table: str, upto: int) -> None:
        """Have new rows get greater ones."""


def exists(location: Location) -> bool:
    if not location.shared:
        return sqlite.has_content(location.ledger)
    with connect(location) as database:
        return bool(Tables(database).value("SELECT max(id) FROM runs"))


@contextmanager
def connect(location: Location, create: bool = False) -> Iterator[Database]:
    """The ledger. Only a caller that would `create` it may write to it.

    For any other, one that is missing stands in as an empty one, and an old one is not changed.
    """
    try:
        with ExitStack() as stack:
            if not location.shared:
                yield stack.enter_context(sqlite.opened(location, create))
                return
            from spamnb.store import postgres

            database = stack.enter_context(postgres.opened(location.shared))
            is_there = database.choose(location.shared.model, create)
            yield database if is_there else stack.enter_context(sqlite.empty())
    except sqlite3.DatabaseError as error:
        raise _explained(error, location.ledger_name) from error


def check(location: Location) -> None:
    """Look through the whole file for damage."""
    with connect(location) as database:
        if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("the quick check failed")


class Tables:
    """A base for the classes that hold the ledger's SQL."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def execute(self, query: str, parameters: Sequence[object] = ()) -> Any:
        return self.database.execute(query, parameters)

    def transaction(self, writes: bool = True) -> AbstractContextManager[None]:
        return self.database.transaction(writes)

    def value(self, query: str, *parameters: object) -> Any:
        row = self.execute(query, parameters).fetchone()
        return row[0] if row else None

    def change_row(self, table: str, number: int, values: dict[str, Any]) -> None:
        columns = ", ".join(f"{name} = ?" for name in values)
        query = f"UPDATE {table} SET {columns} WHERE id = ?"
        self.execute(query, (*map(storable, values.values()), number))

    def add_rows(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        values = ", ".join("?" * len(columns))
        query = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({values})"
        self.database.executemany(query, rows)


def in_parts(values: Sequence[Any]) -> Iterator[tuple[Sequence[Any], str]]:
    """As many at a time as one query should take, with the marks that stand for them."""
    for start in range(0, len(values), _PER_QUERY):
        part = values[start : start + _PER_QUERY]
        yield part, ",".join("?" * len(part))


def storable(value: object) -> object:
    """A database takes no text with a lone surrogate, as mail and file names may have."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _explained(error: sqlite3.DatabaseError, path: str) -> SpamnbError:
    cause = getattr(error, "sqlite_errorname", "")
    if cause.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")) or not cause:
        return DataError(
            f"the ledger {path} is damaged, so the model classifies but cannot learn; "
            "restore it from a backup, or train again"
        )
    return WriteError(f"cannot write {path}: {error}")
