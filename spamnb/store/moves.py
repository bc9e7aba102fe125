"""The log of a watch's moves. Each is written down before it is made."""

from collections.abc import Collection
from dataclasses import dataclass, fields

from spamnb.store.database import Tables, in_parts, storable


@dataclass
class Move:
    id: int | None
    account: int
    message: int
    # The roles of two folders, which outlast their names.
    source: str
    target: str
    sender: str
    subject: str
    probability: float
    rule: str | None
    # The owner asked for it, so it is part of no burst; and the move that it puts back.
    is_asked: bool = False
    undoes: int | None = None
    # "planned", perhaps "stopped" by a burst, then "begun", "done" and perhaps "put back".
    # Unsure mail that was not moved is logged for the digest, as "stayed".
    state: str = "planned"
    # The rest are set as it begins. `folder` is the target, for people.
    run: int = 0
    time: float = 0
    folder: str = ""
    # Those of the original, and the id of the last copy that had been found by then.
    handle: str = ""
    epoch: str = ""
    since: int = 0


_FIELDS = [field.name for field in fields(Move)]


class MoveLog(Tables):
    def save(self, move: Move) -> None:
        values = {name: storable(getattr(move, name)) for name in _FIELDS[1:]}
        if move.id is None:
            self.add_rows("moves", list(values), [list(values.values())])
        else:
            self.change_row("moves", move.id, values)

    def cancel(self, move: Move) -> None:
        self.execute("DELETE FROM moves WHERE id = ?", (move.id,))

    def mark_put_back(self, number: int) -> None:
        self.execute("UPDATE moves SET state = 'put back' WHERE id = ?", (number,))

    def last_run(self) -> int:
        return self.value("SELECT max(run) FROM moves") or 0

    def last_number(self) -> int:
        return self.value("SELECT max(id) FROM moves") or 0

    def number_from(self, number: int) -> None:
        """Have later moves and runs count on from here, by a row that stands for no move."""
        query = "INSERT INTO moves (id, run, account, message, state) VALUES (?1, ?1, 0, 0, 'none')"
        self.execute(query, (number,))
        self.database.skip_ids("moves", number)

    def _moves(self, condition: str, *parameters: object) -> list[Move]:
        query = f"SELECT {', '.join(_FIELDS)} FROM moves WHERE {condition} ORDER BY id"
        return [Move(*row) for row in self.execute(query, parameters)]

    def in_state(self, account: int, state: str) -> list[Move]:
        return self._moves("account = ? AND state = ?", account, state)

    def count_waiting(self, account: int) -> int:
        return sum(len(self.in_state(account, state)) for state in ("planned", "stopped", "begun"))

    def count_made(self, account: int, since: float) -> int:
        query = """SELECT count(*) FROM moves WHERE account = ? AND time >= ?
            AND state IN ('done', 'put back') AND undoes IS NULL"""
        return int(self.value(query, account, since))

    def made(self) -> list[Move]:
        """Of all accounts. A move that was begun may have been made, and the next pass will see."""
        return self._moves("state IN ('begun', 'done', 'put back') AND undoes IS NULL")

    def lately(self, account: int, since: float) -> list[Move]:
        """Those that were made, and the unsure mail that stayed."""
        states = "state IN ('done', 'put back', 'stayed') AND undoes IS NULL"
        return self._moves(f"account = ? AND time >= ? AND {states}", account, since)

    def messages_under_way(self) -> set[int]:
        return {move.message for move in self._moves("state = 'begun'")}

    def purge(self, identities: Collection[bytes]) -> None:
        """Take messages out of the log. A move that is under way loses its text, but must go on."""
        for keys, marks in in_parts(list(identities)):
            theirs = f"message IN (SELECT id FROM messages WHERE identity IN ({marks}))"
            is_over = "state IN ('done', 'put back', 'stayed')"
            self.execute(f"DELETE FROM moves WHERE {is_over} AND {theirs}", keys)
            self.execute(f"UPDATE moves SET sender = '', subject = '' WHERE {theirs}", keys)
