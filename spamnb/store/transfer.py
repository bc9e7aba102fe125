"""Copying a whole ledger, from either kind of database to either."""

from spamnb.errors import UsageError
from spamnb.store import schema
from spamnb.store.database import Database, Tables, connect
from spamnb.store.location import Location
from spamnb.store.sqlite import Sqlite


def copy_ledger(source: Location, target: Location) -> None:
    """As it was at one moment, and all or nothing. The target must be empty."""
    with connect(source) as old, connect(target, create=True) as new:
        with old.transaction(writes=False), new.transaction():
            if any(Tables(new).value(f"SELECT 1 FROM {table} LIMIT 1") for table in schema.TABLES):
                raise UsageError(
                    f"{target.ledger_name} already holds a model, and is left as it is"
                )
            if not (isinstance(old, Sqlite) and isinstance(new, Sqlite)):
                for table in schema.TABLES:
                    _copy_table(table, old, Tables(new))
                return
        old.backup(new)


def _copy_table(table: str, old: Database, new: Tables) -> None:
    # A migrated ledger has its columns in another order.
    columns = [name for name, *_ in old.execute(f"SELECT * FROM {table} LIMIT 0").description]
    new.add_rows(table, columns, old.rows_of(table))
    if "id" in columns:
        highest = new.value(f"SELECT max(id) FROM {table}") or 0
        new.database.skip_ids(table, max(highest, old.last_id(table)))
