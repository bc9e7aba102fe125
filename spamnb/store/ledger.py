"""The record of what was learned. The table can always be rebuilt from it."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from operator import attrgetter
from typing import Any, NamedTuple

from spamnb.models.base import CLASSES, Case, Settings
from spamnb.models.classifier import Standing
from spamnb.store.database import FORMAT, connect, transaction
from spamnb.store.lesson import Lesson, unpack
from spamnb.store.location import Location

_LAST = 2**62
_CONTENTS_PER_READ = 256


class Run(NamedTuple):
    id: int
    # Random, so that a table can name the run of this very ledger that it reflects.
    key: str
    time: float
    command: str
    summary: str


class Change(NamedTuple):
    """A lesson as the ledger gives it back."""

    id: int
    identity: bytes
    label: str | None
    content: int
    learned: float
    recipe: str
    is_vouched: bool
    # The identity of the report to which the message was attached.
    wrapper: bytes | None
    dated: float | None
    weight: int
    log_odds: float
    is_doubted: bool

    @property
    def standing(self) -> Standing:
        return Standing(self.weight, self.log_odds, bool(self.is_doubted))


_RUNS = "SELECT id, stamp, time, command, summary FROM runs WHERE "
_CHANGES = """SELECT changes.id, changes.identity, label, content, learned, recipe,
    vouched, wrapper, dated, weight, log_odds, doubted
    FROM changes LEFT JOIN contents ON contents.id = content WHERE """
# The changes that say how things stand. It takes the number of the last train.
_STANDS = """run >= ? AND NOT EXISTS (SELECT 1 FROM changes later
    WHERE later.identity = changes.identity AND later.run > changes.run) """


class Ledger:
    """Runs and their changes. `upto` names a run, and asks for things as they were just after."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def transaction(self, writes: bool = True) -> AbstractContextManager[None]:
        return transaction(self.database, writes)

    def value(self, query: str, *parameters: object) -> Any:
        row = self.database.execute(query, parameters).fetchone()
        return row[0] if row else None

    def head(self) -> Run | None:
        """The last run that stands."""
        row = self.database.execute(_RUNS + "state != 'undone' ORDER BY id DESC").fetchone()
        return Run(*row) if row else None

    def run_with(self, key: str) -> int | None:
        """The number of a run, undone or not."""
        return self.value("SELECT id FROM runs WHERE stamp = ?", key)  # type: ignore[no-any-return]

    def undoable(self) -> list[Run]:
        """Newest first."""
        return [Run(*row) for row in self.database.execute(_RUNS + "state = 'open' ORDER BY -id")]

    def last_run(self, condition: str, upto: int = _LAST) -> int:
        """The number of the last standing run that meets a condition, or 0."""
        query = f"SELECT max(id) FROM runs WHERE state != 'undone' AND id <= ? AND {condition}"
        return self.value(query, upto) or 0

    def last_train(self, upto: int = _LAST) -> int:
        return self.last_run("command = 'train'", upto)

    def last_refit(self, upto: int = _LAST) -> int:
        return self.last_run("refitted", upto)

    def last_to_want_refit(self, upto: int) -> int:
        return self.last_run("wants_refit", upto)

    def stands(self, run: int) -> bool:
        return self.last_run("1", run) == run

    def newest(self) -> int:
        """The number of the last run, even if it was undone."""
        return self.value("SELECT max(id) FROM runs") or 0

    def is_just_migrated(self) -> bool:
        return self.last_run(f"format = {FORMAT}") < self.last_run("1")

    def table_is_behind(self, key: str) -> bool:
        """Given the key of the run that it reflects."""
        head = self.head()
        return self.table_is_void() or bool(head and head.key != key)

    def table_is_void(self) -> bool:
        return bool(self.value("SELECT max(voids_table) FROM runs"))

    def settings(self, upto: int = _LAST) -> Settings:
        query = """SELECT settings FROM runs WHERE id BETWEEN ? AND ?
            AND state != 'undone' AND settings IS NOT NULL ORDER BY id"""
        merged = {}
        for (settings,) in self.database.execute(query, (self.last_train(upto), upto)):
            merged.update(json.loads(settings))
        return Settings(**merged)

    def changes(self, after: int, upto: int = _LAST) -> list[Change]:
        """In the order they were made."""
        query = _CHANGES + "run > ? AND run <= ? ORDER BY run, changes.id"
        return list(map(Change._make, self.database.execute(query, (after, upto))))

    def latest(self, upto: int = _LAST) -> dict[bytes, Change]:
        """The last change of each message, even one that forgot it."""
        return {change.identity: change for change in self.changes(self.last_train(upto) - 1, upto)}

    def latest_of(self, identities: Iterable[bytes]) -> dict[bytes, Change]:
        """The same for a few messages, and for those that came attached to them."""
        train = self.last_train()
        return {
            change.identity: change
            for key in identities
            for column in ("changes.identity", "wrapper")
            for change in self._standing(f"{column} = ?", train, key)
        }

    def known(self, upto: int = _LAST) -> dict[bytes, Change]:
        """The messages that the model holds, by identity."""
        return {identity: change for identity, change in self.latest(upto).items() if change.label}

    def vouched(self) -> list[Change]:
        """All that the owner has said, and that still stands."""
        return self._standing("vouched", self.last_train())

    def oldest(self, label: str, learned_before: float, count: int) -> list[Change]:
        """By the age of the mail, then its place in its folder; the owner's word comes last."""
        order = "ORDER BY vouched, coalesce(dated, learned), length(source), source LIMIT ?"
        condition = f"label = ? AND learned < ? {order}"
        return self._standing(condition, self.last_train(), label, learned_before, count)

    def _standing(self, condition: str, train: int, *parameters: object) -> list[Change]:
        query = f"{_CHANGES}{_STANDS} AND {condition}"
        return list(map(Change._make, self.database.execute(query, (train, *parameters))))

    def count_by_class(self, only_doubted: bool = False) -> dict[str, int]:
        condition = "doubted" if only_doubted else "1"
        query = f"SELECT label, count(*) FROM changes WHERE {_STANDS} AND {condition} GROUP BY 1"
        counts = dict(self.database.execute(query, (self.last_train(),)).fetchall())
        return {label: counts.get(label, 0) for label in CLASSES}

    def count_changes(self, after: int, upto: int) -> dict[str | None, int]:
        query = "SELECT label, count(*) FROM changes WHERE run > ? AND run <= ? GROUP BY label"
        return dict(self.database.execute(query, (after, upto)))

    def purged(self) -> set[bytes]:
        return {identity for (identity,) in self.database.execute("SELECT identity FROM purged")}

    def count_known(self, upto: int) -> dict[str, int]:
        query = """SELECT label, count(*) FROM
            (SELECT label, max(run) FROM changes WHERE run BETWEEN ? AND ? GROUP BY identity)
            WHERE label NOT NULL GROUP BY label"""
        counts = self.database.execute(query, (self.last_train(upto), upto))
        return dict.fromkeys(CLASSES, 0) | dict(counts)

    def has_learned_before(self, moment: float) -> bool:
        query = "SELECT 1 FROM changes WHERE run >= ? AND learned < ?"
        return bool(self.value(query, self.last_train(), moment))

    def last_change(self, identity: bytes, upto: int = _LAST) -> Change | None:
        """How the model holds one message, if it does."""
        query = _CHANGES + "changes.identity = ? AND run BETWEEN ? AND ? ORDER BY run DESC"
        row = self.database.execute(query, (identity, self.last_train(upto), upto)).fetchone()
        return Change(*row) if row and row[2] else None

    def cases(self, changes: Sequence[Change]) -> Iterator[Case]:
        """Read a few at a time, so that a long refit does not lock out other learners."""
        for start in range(0, len(changes), _CONTENTS_PER_READ):
            wanted = [change.content for change in changes[start : start + _CONTENTS_PER_READ]]
            marks = ",".join("?" * len(wanted))
            query = f"SELECT id, attributes, tokens FROM contents WHERE id IN ({marks})"
            found = {row[0]: row[1:] for row in self.database.execute(query, wanted)}
            yield from unpack(found.get(number, (None, b"lost")) for number in wanted)

    def add_run(
        self, key: str, command: str, summary: str, settings: dict[str, Any], wants_refit: bool
    ) -> int:
        """Record a run, and give it its number. A train voids the table and all sightings."""
        cursor = self.database.execute(
            f"""INSERT INTO runs
            (stamp, time, command, summary, settings, wants_refit, voids_table, format)
            VALUES (?1, ?2, ?3, ?4, nullif(?5, '{{}}'), ?6, ?3 = 'train', {FORMAT})""",
            (key, time.time(), command, summary, json.dumps(settings), wants_refit),
        )
        if command == "train":
            query = "UPDATE sightings SET ended_by = ? WHERE ended_by IS NULL"
            self.database.execute(query, (cursor.lastrowid,))
        return cursor.lastrowid or 0

    def add_lessons(self, run: int, recipe: str, lessons: Iterable[Lesson]) -> None:
        """A change for each, and its case unless an earlier run has stored that."""
        lessons = sorted(lessons, key=attrgetter("identity"))
        self.database.executemany(
            "INSERT OR IGNORE INTO contents VALUES (NULL, ?, ?, ?, ?)",
            ((each.identity, recipe, *each.content) for each in lessons if each.content),
        )
        stored = attrgetter("identity", "label", "learned", "is_vouched", "wrapper", "dated")
        self.database.executemany(
            """INSERT INTO changes
            (identity, label, learned, vouched, wrapper, dated, source, run, content)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8,
                (SELECT id FROM contents WHERE identity = ?1 AND recipe = ?9 AND ?2 NOT NULL))""",
            (
                (*stored(it), it.name.encode(errors="replace").decode(), run, recipe)
                for it in lessons
            ),
        )

    def record_fit(self, standings: dict[int, Standing], refitted: int) -> None:
        """Keep the standing of each change, and the run at which the table was refitted."""
        self.database.executemany(
            "UPDATE changes SET weight = ?, log_odds = ?, doubted = ? WHERE id = ?",
            ((s.weight, s.log_odds, s.is_doubted, key) for key, s in sorted(standings.items())),
        )
        self.database.execute("UPDATE runs SET refitted = 1 WHERE id = ?", (refitted,))

    def table_was_rebuilt(self, upto: int) -> None:
        self.database.execute(
            "UPDATE runs SET voids_table = 0 WHERE voids_table AND id <= ?", (upto,)
        )


@contextmanager
def open_ledger(location: Location, create: bool = False) -> Iterator[Ledger]:
    """See `connect`."""
    with connect(location, create) as database:
        yield Ledger(database)
