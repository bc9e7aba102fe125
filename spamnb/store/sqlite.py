"""A ledger in a file beside the table."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import (
    AbstractContextManager,
    ExitStack,
    closing,
    contextmanager,
    nullcontext,
    suppress,
)

from spamnb.errors import DataError
from spamnb.store import files, migration, schema
from spamnb.store.location import Location

_PATIENCE_SECONDS = 300


class Sqlite(sqlite3.Connection):
    """A `Database`."""

    def rows_of(self, table: str) -> Iterable[Sequence[object]]:
        return self.execute(f"SELECT * FROM {table}")

    @contextmanager
    def transaction(self, writes: bool = True) -> Iterator[None]:
        self.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
        with self:
            yield

    def holding(self, *locks: str) -> AbstractContextManager[None]:
        return nullcontext()

    def last_id(self, table: str) -> int:
        rows = self.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", [table])
        return int(max(rows, default=[0])[0])

    def skip_ids(self, table: str, upto: int) -> None:
        if self.last_id(table) < upto:
            self.execute("DELETE FROM sqlite_sequence WHERE name = ?", [table])
            self.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [table, upto])

    @property
    def format(self) -> int:
        return int(self.execute("PRAGMA user_version").fetchone()[0])

    def upgrade(self, notes: str = "") -> None:
        """From an earlier format, or from nothing. Another process may get there first."""
        if not self.format:
            self.execute("PRAGMA page_size = 16384")
            self.execute("PRAGMA auto_vacuum = FULL")
        with self.transaction():
            if (found := self.format) < schema.FORMAT:
                migration.migrate(self, found, notes)
                self.execute(f"PRAGMA user_version = {schema.FORMAT}")


def has_content(path: str) -> bool:
    return os.path.exists(path) and os.path.getsize(path) > 0


@contextmanager
def opened(location: Location, create: bool) -> Iterator[Sqlite]:
    """See `database.connect`."""
    path, notes = location.ledger, location.beside(".watch")
    if create:
        files.ensure(path)
    with ExitStack() as stack:
        database = stack.enter_context(_file(path if create or has_content(path) else ""))
        if database.format > schema.FORMAT:
            raise DataError(f"{path} was written by a newer spamnb; upgrade to use it")
        if database.format < schema.FORMAT:
            if not create:
                stored, database = database, stack.enter_context(_file(""))
                stored.backup(database)
            database.upgrade(notes)
            with suppress(FileNotFoundError):
                if create:
                    os.unlink(notes)
        yield database


@contextmanager
def empty() -> Iterator[Sqlite]:
    with _file("") as database:
        database.upgrade()
        yield database


@contextmanager
def _file(name: str) -> Iterator[Sqlite]:
    """With no name, a private and temporary database."""
    database = sqlite3.connect(
        name, timeout=_PATIENCE_SECONDS, isolation_level=None, factory=Sqlite
    )
    with closing(database):
        # What is deleted is private, and must not linger in free pages.
        database.execute("PRAGMA secure_delete = ON")
        yield database
