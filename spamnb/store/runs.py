"""The runs of the ledger: each train or update that changed something."""

import json
import time
from typing import Any, NamedTuple

from spamnb.models.base import Settings
from spamnb.store.database import Tables
from spamnb.store.schema import FORMAT

# Later than any run.
NOW = 2**62
_RUNS = "SELECT id, stamp, time, command, summary, teacher FROM runs WHERE "


class Run(NamedTuple):
    id: int
    # Random, so that a table can name the run of this very ledger that it reflects.
    key: str
    time: float
    command: str
    summary: str
    # Who taught it. Format 1 did not say.
    teacher: str | None


class Runs(Tables):
    """`upto` names a run, and asks for things as they were just after."""

    def head(self) -> Run | None:
        """The last run that stands."""
        row = self.execute(_RUNS + "state != 'undone' ORDER BY id DESC").fetchone()
        return Run(*row) if row else None

    def run(self, number: int) -> Run:
        return Run(*self.execute(_RUNS + "id = ?", (number,)).fetchone())

    def run_with(self, key: str) -> int | None:
        """The number of a run, undone or not."""
        return self.value("SELECT id FROM runs WHERE stamp = ?", key)  # type: ignore[no-any-return]

    def undoable(self) -> list[Run]:
        """Newest first."""
        return [Run(*row) for row in self.execute(_RUNS + "state = 'open' ORDER BY -id")]

    def last_run(self, condition: str, upto: int = NOW) -> int:
        """The number of the last standing run that meets a condition, or 0."""
        query = f"SELECT max(id) FROM runs WHERE state != 'undone' AND id <= ? AND {condition}"
        return self.value(query, upto) or 0

    def last_train(self, upto: int = NOW) -> int:
        return self.last_run("command = 'train'", upto)

    def last_refit(self, upto: int = NOW) -> int:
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

    def settings(self, upto: int = NOW) -> Settings:
        query = """SELECT settings FROM runs WHERE id BETWEEN ? AND ?
            AND state != 'undone' AND settings IS NOT NULL ORDER BY id"""
        merged = {}
        for (settings,) in self.execute(query, (self.last_train(upto), upto)):
            merged.update(json.loads(settings))
        return Settings(**merged)

    def add_run(
        self,
        key: str,
        command: str,
        summary: str,
        settings: dict[str, Any],
        wants_refit: bool,
        teacher: str,
    ) -> int:
        """Record a run, and give it its number. A train voids the table."""
        cursor = self.execute(
            f"""INSERT INTO runs
            (stamp, time, command, summary, settings, wants_refit, voids_table, format, teacher)
            VALUES (?1, ?2, ?3, ?4, nullif(?5, '{{}}'), ?6, ?3 = 'train', {FORMAT}, ?7)""",
            (key, time.time(), command, summary, json.dumps(settings), wants_refit, teacher),
        )
        return cursor.lastrowid or 0

    def table_was_rebuilt(self, upto: int) -> None:
        self.execute("UPDATE runs SET voids_table = 0 WHERE voids_table AND id <= ?", (upto,))
