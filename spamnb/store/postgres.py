"""A ledger in PostgreSQL: all that differs from SQLite.

Each table of the schema has a twin here, `all_NAME`, with the rows of every model. NAME itself is a
view of the rows of the one model that the connection has chosen, so no query can reach another's.
"""

import os
import pwd
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import lru_cache
from itertools import count
from typing import Any
from zlib import crc32

from spamnb.errors import DataError, UnreachableError, UsageError, missing_extra
from spamnb.store import schema
from spamnb.store.address import Address

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict
    from psycopg.pq import TransactionStatus
except ImportError as error:
    raise missing_extra("a ledger in PostgreSQL needs psycopg", "'psycopg[binary]'") from error

# Unless the URL says otherwise. With these and `_SETTINGS`, either end notices within seconds that
# the other has vanished, so that a dead host's locks are freed.
_CONNECTING = {
    "application_name": "spamnb",
    "connect_timeout": 3,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "tcp_user_timeout": 10_000,
}
_SETTINGS = """SET search_path = spamnb; SET client_encoding = UTF8; SET lock_timeout = '300s';
    SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
    SET enable_seqscan = off; SET jit = off; SET default_transaction_isolation = 'read committed'"""

_MODEL = "current_setting('spamnb.model')::integer"
_OWN_TABLES = f"""CREATE SCHEMA IF NOT EXISTS spamnb;
    CREATE TABLE format AS SELECT {schema.FORMAT} AS version;
    CREATE TABLE models (id SERIAL PRIMARY KEY, name TEXT UNIQUE NOT NULL)"""
# Whatever outdates a table changes a run. Listeners are told as it is committed.
_ANNOUNCING = """CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        PERFORM pg_notify('spamnb', name) FROM spamnb.models WHERE id = NEW.model; RETURN NULL;
    END $$;
    CREATE TRIGGER announce AFTER INSERT OR UPDATE OF stamp, state, refitted ON all_runs
    FOR EACH ROW EXECUTE FUNCTION announce()"""
_IN_THE_SCHEMA = {
    r"--.*| WITHOUT ROWID| AUTOINCREMENT": "",
    r"id INTEGER PRIMARY KEY": "id BIGSERIAL, PRIMARY KEY (id)",
    r"(PRIMARY KEY|UNIQUE) \(": r"\1 (model, ",
    r"INTEGER": "BIGINT",
    r"REAL": "DOUBLE PRECISION",
    r"TEXT": 'TEXT COLLATE "C"',
    r"BLOB": "BYTEA",
    r"x''": "''",
    r" ON (\w+) \(": r" ON all_\1 (model, ",
    r"TABLE (\w+) \(": rf"TABLE all_\1 (model INTEGER NOT NULL DEFAULT {_MODEL} "
    "REFERENCES models ON DELETE CASCADE, ",
}
_IN_QUERIES = {
    r" INDEXED BY \w+|\+(?=label|vouched)": "",
    r"IS NOT \?": "IS DISTINCT FROM ?",
    r"IS \?": "IS NOT DISTINCT FROM ?",
}


class Postgres:
    """A `Database`, once it has chosen a model."""

    def __init__(self, connection: psycopg.Connection[Any], shown: str) -> None:
        self._connection, self._shown, self._model = connection, shown, 0

    def choose(self, name: str, create: bool = False) -> bool:
        """Whether there is such a model."""
        run = self._connection.execute
        if not self._has_schema():
            if not create:
                return False
            self._make_schema()
        query = "SELECT id, set_config('spamnb.model', id::text, false) FROM models WHERE name = %s"
        if not (found := run(query, [name]).fetchone()) and create:
            run("INSERT INTO models (name) VALUES (%s) ON CONFLICT DO NOTHING", [name])
            found = run(query, [name]).fetchone()
        self._model = found[0] if found else 0
        return bool(found)

    def _has_schema(self) -> bool:
        try:
            [(version,)] = self._connection.execute("SELECT version FROM format")
        except psycopg.errors.UndefinedTable:
            return False
        if version > schema.FORMAT:
            raise DataError(f"{self._shown} was written by a newer spamnb; upgrade to use it")
        return True

    def _make_schema(self) -> None:
        run = self._connection.execute
        self._model = 0
        # Another host may get there first.
        with self.holding("schema"), self._connection.transaction():
            if run("SELECT FROM pg_tables WHERE schemaname = 'spamnb'").rowcount:
                return
            run(_OWN_TABLES)
            for statement in (*schema.ALL, *schema.SHARING):
                run(_rewritten(statement, _IN_THE_SCHEMA))
            for table in (*schema.TABLES, "last_words"):
                columns = run(f"SELECT * FROM all_{table}").description or []
                names = ", ".join(column.name for column in columns[1:])
                # The planner cannot see into a subquery, and so takes no model to be a tiny one.
                rows = f"SELECT {names} FROM all_{table} WHERE model = (SELECT {_MODEL})"
                run(f"CREATE VIEW {table} AS {rows}")
                run(f"ALTER TABLE all_{table} ALTER model SET (n_distinct = 10)")
            run(_ANNOUNCING)

    def execute(self, query: str, parameters: Sequence[object] = ()) -> psycopg.Cursor[Any]:
        text, order = _translated(query)
        with nullcontext() if query.startswith("SELECT") else self._writing():
            return self._connection.execute(text, _values(parameters, order), binary=True)

    def executemany(self, query: str, rows: Iterable[Sequence[object]]) -> None:
        text, order = _translated(query)
        with self._writing():
            self._connection.cursor().executemany(text, (_values(row, order) for row in rows))

    def rows_of(self, table: str) -> Iterable[Sequence[object]]:
        return self._connection.cursor(binary=True).stream(f"SELECT * FROM {table}")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        is_alone = self._connection.info.transaction_status == TransactionStatus.IDLE
        with self.transaction() if is_alone else nullcontext():
            yield

    @contextmanager
    def transaction(self, writes: bool = True) -> Iterator[None]:
        """As in SQLite, a model's writers take turns, and a reader sees one state throughout."""
        turn = f"BEGIN; SELECT pg_advisory_xact_lock{self._key_of('rows')}"
        self._connection.execute(turn if writes else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        except BaseException:
            with suppress(psycopg.Error):
                self.rollback()
            raise
        self._connection.commit()

    def rollback(self) -> None:
        self._connection.rollback()

    @contextmanager
    def holding(self, *locks: str) -> Iterator[None]:
        """They end with the connection, so a host that has lost one can write nothing more."""
        keys = [self._key_of(lock) for lock in locks]
        self._connection.execute(";".join(f"SELECT pg_advisory_lock{key}" for key in keys))
        try:
            yield
        finally:
            with suppress(psycopg.Error):
                self._connection.execute(";".join(f"SELECT pg_advisory_unlock{it}" for it in keys))

    def _key_of(self, lock: str) -> str:
        """An advisory lock is known by two numbers of 31 bits."""
        return f"({crc32(lock.encode()) >> 1}, {self._model})"

    def last_id(self, table: str) -> int:
        [(number,)] = self._connection.execute(f"SELECT nextval('all_{table}_id_seq')")
        return int(number)

    def skip_ids(self, table: str, upto: int) -> None:
        if self.last_id(table) < upto:
            self._connection.execute(f"SELECT setval('all_{table}_id_seq', {upto:d})")

    def listen(self) -> int:
        """Gives a descriptor that can be read when there may be `changed_models`."""
        self._connection.execute("LISTEN spamnb")
        return self._connection.fileno()

    def changed_models(self) -> list[str]:
        """The names that were announced since the last call."""
        return [each.payload for each in self._connection.notifies(timeout=0)]


@contextmanager
def opened(address: Address) -> Iterator[Postgres]:
    """Any failure of the database, here or in the block, raises UnreachableError."""
    options = options_of(address)
    try:
        with _at_own_home():
            connection = psycopg.connect(autocommit=True, **options)
        with closing(connection):
            connection.execute(_SETTINGS)
            yield Postgres(connection, address.shown)
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0]
        raise UnreachableError(f"cannot use the ledger {address.shown}: {cause}") from error


@contextmanager
def _at_own_home() -> Iterator[None]:
    """Root may have become a user. With no $HOME, libpq takes that user's password and keys."""
    home = os.environ.get("HOME", "")
    is_roots = os.geteuid() != 0 and home == pwd.getpwuid(0).pw_dir
    if is_roots:
        del os.environ["HOME"]
    try:
        yield
    finally:
        if is_roots:
            os.environ["HOME"] = home


def options_of(address: Address) -> dict[str, Any]:
    try:
        return _CONNECTING | conninfo_to_dict(address.server)
    except (psycopg.Error, UnicodeError):
        # Its own message may quote the password.
        raise UsageError("the ledger's URL has an unknown parameter, or a wrong escape") from None


def _rewritten(text: str, replacements: dict[str, str]) -> str:
    for pattern, replacement in replacements.items():
        text = re.sub(pattern, replacement, text)
    return text


@lru_cache(maxsize=512)
def _translated(query: str) -> tuple[str, list[int]]:
    """The query in psycopg's terms, and the place of the parameter for each of its marks."""
    following = count()
    order = [int(n) - 1 if n else next(following) for n in re.findall(r"\?(\d*)", query)]
    return re.sub(r"\?\d*", "%s", _rewritten(query, _IN_QUERIES)), order


def _values(parameters: Sequence[object], order: list[int]) -> list[object]:
    """A whole number goes as text of no type, so that 0 and 1 can stand for booleans too."""
    return [
        f"{value:d}" if isinstance(value, int)
        else value.replace("\0", "\ufffd") if isinstance(value, str)
        else value
        for value in map(parameters.__getitem__, order)
    ]  # fmt: skip
