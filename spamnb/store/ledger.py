"""The record of what was learned. The table can always be rebuilt from it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import zstandard

from spamnb.models.base import Case, Settings

_LAST = 2**62
_CONTENTS_PER_READ = 256


class Run(NamedTuple):
    id: int
    stamp: str
    time: float
    command: str
    summary: str


class Change(NamedTuple):
    id: int
    identity: bytes
    label: str | None
    content: int
    learned: float
    weight: int
    recipe: str


class Content(NamedTuple):
    """A case as the ledger stores it."""

    attributes: str | None
    tokens: bytes


_RUNS = "SELECT id, stamp, time, command, summary FROM runs WHERE "
_CHANGES = """SELECT changes.id, changes.identity, label, content, learned, weight, recipe
    FROM changes LEFT JOIN contents ON contents.id = content WHERE """


@cache
def _compressor() -> zstandard.ZstdCompressor:
    quick = zstandard.ZstdCompressionParameters.from_level(
        -1, hash_log=12, min_match=7, write_checksum=True
    )
    return zstandard.ZstdCompressor(compression_params=quick)


def pack(case: Case) -> Content:
    attributes = json.dumps(case.attributes, separators=(",", ":")) if case.attributes else None
    return Content(attributes, _compressor().compress(case.tokens))


def unpack(contents: Iterable[Content]) -> Iterator[Case]:
    decompressor = zstandard.ZstdDecompressor()
    try:
        for attributes, tokens in contents:
            yield Case(
                decompressor.decompress(tokens), json.loads(attributes) if attributes else {}
            )
    except (zstandard.ZstdError, ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("a stored message is damaged") from error


class Ledger:
    """Runs and their changes. `upto` names a run, and asks for things as they were just after."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def value(self, query: str, *parameters: object) -> Any:
        row = self.database.execute(query, parameters).fetchone()
        return row[0] if row else None

    def head(self) -> Run | None:
        """The last run that stands."""
        row = self.database.execute(_RUNS + "state != 'undone' ORDER BY id DESC").fetchone()
        return Run(*row) if row else None

    def run_stamped(self, stamp: str) -> int | None:
        """The number of a run, undone or not."""
        return self.value("SELECT id FROM runs WHERE stamp = ?", stamp)  # type: ignore[no-any-return]

    def undoable(self) -> list[Run]:
        """Newest first."""
        return [Run(*row) for row in self.database.execute(_RUNS + "state = 'open' ORDER BY -id")]

    def last_run(self, condition: str, upto: int = _LAST) -> int:
        """The number of the last standing run that meets a condition, or 0."""
        query = f"SELECT max(id) FROM runs WHERE state != 'undone' AND id <= ? AND {condition}"
        return self.value(query, upto) or 0

    def last_train(self, upto: int = _LAST) -> int:
        return self.last_run("command = 'train'", upto)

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

    def known(self, upto: int = _LAST) -> dict[bytes, Change]:
        """The messages that the model holds, by identity."""
        last = {change.identity: change for change in self.changes(self.last_train(upto) - 1, upto)}
        return {identity: change for identity, change in last.items() if change.label}

    def count_known(self, upto: int) -> int:
        query = """SELECT count(label) FROM
            (SELECT label, max(run) FROM changes WHERE run BETWEEN ? AND ? GROUP BY identity)"""
        return int(self.value(query, self.last_train(upto), upto))

    def has_learned_before(self, time: float) -> bool:
        query = "SELECT 1 FROM changes WHERE run >= ? AND learned < ?"
        return bool(self.value(query, self.last_train(), time))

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
            found = {row[0]: Content(*row[1:]) for row in self.database.execute(query, wanted)}
            yield from unpack(found.get(number, Content(None, b"lost")) for number in wanted)

    def add_run(self, run: Run, settings: dict[str, Any], wants_refit: bool) -> int:
        """Record a run, and give it its number."""
        cursor = self.database.execute(
            """INSERT INTO runs (stamp, time, command, summary, settings, wants_refit, voids_table)
            VALUES (?, ?, ?, ?, ?, ?, ?)""",
            (
                *run[1:],
                json.dumps(settings) if settings else None,
                wants_refit,
                run.command == "train",
            ),
        )
        return cursor.lastrowid or 0

    def add_contents(self, recipe: str, contents: Iterable[tuple[bytes, Content]]) -> None:
        """Store each message's case, unless an earlier run has."""
        self.database.executemany(
            "INSERT OR IGNORE INTO contents VALUES (NULL, ?, ?, ?, ?)",
            ((identity, recipe, *content) for identity, content in contents),
        )

    def add_changes(
        self, run: int, recipe: str, changes: Iterable[tuple[bytes, str | None, float, str]]
    ) -> None:
        """Each change is an identity, its new label, when it was learned, and its source."""
        self.database.executemany(
            """INSERT INTO changes (run, identity, label, learned, source, content)
            VALUES (?, ?, ?, ?, ?, (SELECT id FROM contents WHERE identity = ? AND recipe = ?))""",
            (
                (
                    run,
                    key,
                    label,
                    time,
                    name.encode(errors="replace").decode(),
                    label and key,
                    recipe,
                )
                for key, label, time, name in changes
            ),
        )

    def record_fit(self, weights: dict[int, int], refitted: int) -> None:
        """Keep the weight of each change, and the run at which the table was refitted."""
        pairs = ((weight, change) for change, weight in sorted(weights.items()))
        self.database.executemany("UPDATE changes SET weight = ? WHERE id = ?", pairs)
        self.database.execute("UPDATE runs SET refitted = 1 WHERE id = ?", (refitted,))

    def table_was_rebuilt(self, upto: int) -> None:
        self.database.execute(
            "UPDATE runs SET voids_table = 0 WHERE voids_table AND id <= ?", (upto,)
        )
