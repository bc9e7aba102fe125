"""The record of what was learned. The table can always be rebuilt from it."""

import json
import sqlite3
import sys
import time
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from operator import attrgetter
from typing import Any, NamedTuple

from spamnb.models.base import CLASSES, Case, Settings
from spamnb.models.classifier import Standing
from spamnb.store.database import FORMAT, connect, transaction
from spamnb.store.lesson import Lesson
from spamnb.store.location import Location
from spamnb.store.packing import unpack

_LAST = 2**62
_PER_QUERY = 256


class Run(NamedTuple):
    id: int
    # Random, so that a table can name the run of this very ledger that it reflects.
    key: str
    time: float
    command: str
    summary: str
    # Who taught it. Format 1 did not say.
    teacher: str | None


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
    class_name: str | None
    weight: int
    log_odds: float
    is_doubted: bool

    @property
    def standing(self) -> Standing:
        return Standing(self.weight, self.log_odds, bool(self.is_doubted))


_RUNS = "SELECT id, stamp, time, command, summary, teacher FROM runs WHERE "
_CHANGES = """SELECT changes.id, changes.identity, label, content, learned, recipe,
    vouched, wrapper, dated, class, weight, log_odds, doubted
    FROM changes LEFT JOIN contents ON contents.id = content WHERE """
# The changes that say how things stand. It takes the number of the last train. The plus keeps
# SQLite from the index of runs, which would lead it through nearly all changes.
_STANDS = """+run >= ? AND NOT EXISTS (SELECT 1 FROM changes later
    WHERE later.identity = changes.identity AND later.run > changes.run) """


def in_parts(values: Sequence[Any]) -> Iterator[tuple[Sequence[Any], str]]:
    """As many at a time as one query should take, with the marks that stand for them."""
    for start in range(0, len(values), _PER_QUERY):
        part = values[start : start + _PER_QUERY]
        yield part, ",".join("?" * len(part))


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

    def run(self, number: int) -> Run:
        return Run(*self.database.execute(_RUNS + "id = ?", (number,)).fetchone())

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

    def origin(self) -> str:
        """The key of the run that began this model: the last train, or else the first of all."""
        query = "SELECT stamp FROM runs WHERE id >= ? ORDER BY id"
        return self.value(query, self.last_train()) or ""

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
            for keys, marks in in_parts(list(identities))
            for column in ("changes.identity", "wrapper")
            for change in self._standing(f"{column} IN ({marks})", train, *keys)
        }

    def known(self, upto: int = _LAST) -> dict[bytes, Change]:
        """The messages that the model holds, by identity."""
        return {identity: change for identity, change in self.latest(upto).items() if change.label}

    def columns(self, upto: int) -> tuple["array[int]", "array[int]", list[str], list[bool]]:
        """The same in little memory, by identity: change, content, label, and whether vouched."""
        query = """SELECT id, content, label, vouched, max(run) FROM changes
            WHERE +run BETWEEN ? AND ? GROUP BY identity ORDER BY identity"""
        changes, contents, labels, vouched = array("q"), array("q"), [], []
        rows = self.database.execute(query, (self.last_train(upto), upto))
        for change, content, label, is_vouched, _ in rows:
            if label:
                changes.append(change)
                contents.append(content or 0)
                labels.append(sys.intern(label))
                vouched.append(bool(is_vouched))
        return changes, contents, labels, vouched

    def vouched(self) -> list[Change]:
        """All that the owner has said, and that still stands."""
        return self._standing("vouched", self.last_train())

    def made_otherwise(self, recipe: str) -> set[bytes]:
        """The messages whose tokens another tokenizer made, and the reports that they came in."""
        if not self.value("SELECT 1 FROM contents WHERE recipe != ? LIMIT 1", recipe):
            return set()
        stale = self._standing("recipe != ?", self.last_train(), recipe)
        return {key for change in stale for key in (change.identity, change.wrapper) if key}

    def out_of_the_ordinary(self) -> set[bytes]:
        """The messages whose label may not be that of the folder they were learned from."""
        query = """SELECT identity FROM changes WHERE label IS NULL
            UNION ALL SELECT identity FROM changes INDEXED BY changes_by_age WHERE vouched
            UNION ALL SELECT identity FROM purged"""
        return {identity for (identity,) in self.database.execute(query)}

    def oldest(self, label: str, learned_before: float, count: int) -> list[Change]:
        """By the age of the mail, then its place in its folder; the owner's word comes last."""
        order = "ORDER BY vouched, coalesce(dated, learned), length(source), source LIMIT ?"
        condition = f"label = ? AND +learned < ? {order}"
        return self._standing(condition, self.last_train(), label, learned_before, count)

    def _standing(self, condition: str, train: int, *parameters: object) -> list[Change]:
        query = f"{_CHANGES}{_STANDS} AND {condition}"
        return list(map(Change._make, self.database.execute(query, (train, *parameters))))

    def count_doubted(self) -> dict[str, int]:
        query = f"""SELECT label, count(*) FROM changes INDEXED BY changes_doubted
            WHERE {_STANDS} AND doubted GROUP BY 1"""
        return dict.fromkeys(CLASSES, 0) | dict(self.database.execute(query, (self.last_train(),)))

    def count_changes(self, after: int, upto: int) -> dict[str | None, int]:
        query = "SELECT label, count(*) FROM changes WHERE run > ? AND run <= ? GROUP BY +label"
        return dict(self.database.execute(query, (after, upto)))

    def purged(self) -> set[bytes]:
        return {identity for (identity,) in self.database.execute("SELECT identity FROM purged")}

    def count_known(self, upto: int = _LAST) -> dict[str, int]:
        """The last count that a run has kept, with what has changed since."""
        train, counted = self.last_train(upto), self.last_run("messages NOT NULL", upto)
        counts = Counter(dict.fromkeys(CLASSES, 0))
        if counted and counted >= train:
            counts.update(json.loads(self.value("SELECT messages FROM runs WHERE id = ?", counted)))
        query = """SELECT label, (SELECT label FROM changes earlier
                WHERE earlier.identity = changes.identity AND +earlier.run >= ?1
                AND +earlier.run < changes.run ORDER BY +earlier.run DESC), count(*)
            FROM changes WHERE run BETWEEN max(?1, ?2) AND ?3 GROUP BY 2, 1"""
        for label, before, count in self.database.execute(query, (train, counted + 1, upto)):
            counts[label] += count
            counts[before] -= count
        return {label: count for label, count in counts.items() if label}

    def class_names(self) -> list[str]:
        """The classes beside ham and spam."""
        query = f"SELECT DISTINCT class FROM changes WHERE class NOT NULL AND {_STANDS}"
        return [name for (name,) in self.database.execute(query, (self.last_train(),))]

    def count_classes(self, upto: int) -> dict[str, int]:
        """The good mail by class, plain ham too. Empty if there are only ham and spam."""
        query = """SELECT class, count(*) FROM changes
            WHERE class NOT NULL AND +run BETWEEN ?1 AND ?2 AND NOT EXISTS (
                SELECT 1 FROM changes later WHERE later.identity = changes.identity
                AND +later.run > changes.run AND +later.run <= ?2) GROUP BY 1"""
        counts = Counter[str](dict(self.database.execute(query, (self.last_train(upto), upto))))
        if counts:
            counts["ham"] += self.count_known(upto)["ham"] - counts.total()
        return counts

    def standing_of(self, change: Change) -> Standing:
        """With its class weight, which only a learner needs."""
        weight = self.value("SELECT class_weight FROM changes WHERE id = ?", change.id)
        return change.standing._replace(class_weight=weight)

    def has_learned_before(self, moment: float) -> bool:
        query = "SELECT 1 FROM changes WHERE +run >= ? AND learned < ? LIMIT 1"
        return bool(self.value(query, self.last_train(), moment))

    def last_change(self, identity: bytes, upto: int = _LAST) -> Change | None:
        """How the model holds one message, if it does."""
        query = _CHANGES + "changes.identity = ? AND +run BETWEEN ? AND ? ORDER BY +run DESC"
        row = self.database.execute(query, (identity, self.last_train(upto), upto)).fetchone()
        return Change(*row) if row and row[2] else None

    def cases(self, changes: Sequence[Change]) -> Iterator[Case]:
        return self.contents([change.content for change in changes])

    def contents(self, numbers: Sequence[int]) -> Iterator[Case]:
        """Read a few at a time, so that a long refit does not lock out other learners."""
        for wanted, marks in in_parts(numbers):
            query = f"SELECT id, attributes, tokens FROM contents WHERE id IN ({marks})"
            found = {row[0]: row[1:] for row in self.database.execute(query, wanted)}
            yield from unpack(found.get(number, (None, b"lost")) for number in wanted)

    def add_run(
        self,
        key: str,
        command: str,
        summary: str,
        settings: dict[str, Any],
        wants_refit: bool,
        teacher: str,
    ) -> int:
        """Record a run, and give it its number. A train voids the table and all sightings."""
        cursor = self.database.execute(
            f"""INSERT INTO runs
            (stamp, time, command, summary, settings, wants_refit, voids_table, format, teacher)
            VALUES (?1, ?2, ?3, ?4, nullif(?5, '{{}}'), ?6, ?3 = 'train', {FORMAT}, ?7)""",
            (key, time.time(), command, summary, json.dumps(settings), wants_refit, teacher),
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
            (identity, label, learned, vouched, wrapper, dated, source, run, class, content)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?10, coalesce(
                (SELECT id FROM contents WHERE identity = ?1 AND recipe = ?9 AND ?2 NOT NULL),
                (SELECT max(id) FROM contents WHERE identity = ?1 AND ?2 NOT NULL)))""",
            (
                (*stored(it), it.name.encode(errors="replace").decode(), run, recipe, it.class_name)
                for it in lessons
            ),
        )

    def record_fit(
        self, standings: dict[int, Standing], refitted: int, head: int, messages: dict[str, int]
    ) -> None:
        """Keep the standing of each change, the run of the refit, and the count at the head."""
        self.database.execute(
            "UPDATE runs SET messages = ? WHERE id = ?", (json.dumps(messages), head)
        )
        self.database.executemany(
            "UPDATE changes SET (weight, log_odds, doubted, class_weight) = (?,?,?,?) WHERE id = ?",
            ((*standings[key], key) for key in sorted(standings)),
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
