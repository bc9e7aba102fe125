"""The moves that `review` has begun on a server. Each is written down before it is made."""

import os
from typing import NamedTuple

from spamnb.store.database import Tables, connect
from spamnb.store.location import Location


class Refiling(NamedTuple):
    account: str
    folder: str
    target: str
    handle: str
    identity: bytes
    # From a survey of the target, made just before. Any copy is among what follows.
    epoch: str
    floor: int


def begin(location: Location, refiling: Refiling) -> int:
    """Gives its number."""
    row = *map(os.fsencode, refiling[:3]), *refiling[3:]
    with connect(location, create=True) as database, database.transaction():
        (tables := Tables(database)).add_rows("refilings", Refiling._fields, [row])
        return int(tables.value("SELECT max(id) FROM refilings"))


def end(location: Location, number: int) -> None:
    with connect(location, create=True) as database:
        database.execute("DELETE FROM refilings WHERE id = ?", (number,))


def begun(location: Location, account: str) -> dict[int, Refiling]:
    with connect(location) as database:
        rows = database.execute("SELECT * FROM refilings WHERE account = ?", [os.fsencode(account)])
        return {row[0]: Refiling._make([*map(os.fsdecode, row[1:4]), *row[4:]]) for row in rows}
