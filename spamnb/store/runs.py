"""The runs of the ledger: each train or update that changed something."""

import json
import time
from typing import Any, NamedTuple

from spamnb.models.base import Settings
from spamnb.store.database import Tables
from spamnb.store.schema import FORMAT

# Later than any run.
NOW = 2**62
KEY_LENGTH = 16
_RUNS = "SELECT id, stamp, time, command, summary, teacher FROM runs WHERE "


class Run(NamedTuple):
    id: int
    # Random, so that a table can name the run of this very ledger that it reflects. Past its first
    # `KEY_LENGTH` characters, it says when something was last taken out of what the run led to.
    key: str
    time: float
    command: str
    summary: str
    # Who taught it. Format 1 did not say.
    teacher: str | None

    @property
    def changed(self) -> float:
        """The time of the last undo or purge that touched it, or else its own."""
        return int(time_part, 16) / 1e9 if (time_part := self.key[KEY_LENGTH:]) else self.time


class Runs(Tables):
    """`upto` names a run, and asks for things as they were just after."""

    def head(self) -> Run | None:
        """The last run that stands."""
        row = self.execute(_RUNS + "state != 'undone' ORDER BY id DESC LIMIT 1").fetchone()
        return Run(*row) if row else None

    def run(self, number: int) -> Run:
        return Run(*self.execute(_RUNS + "id = ?", (number,)).fetchone())

    def run_with(self, key: str) -> int | None:
        """The number of a run, undone or not."""
        query = f"SELECT id FROM runs WHERE substr(stamp, 1, {KEY_LENGTH}) = ? ORDER BY id DESC"
        return self.value(query, key[:KEY_LENGTH])  # type: ignore[no-any-return]

    def after(self, run: int) -> list[Run]:
        """Those that stand."""
        rows = self.execute(_RUNS + "id > ? AND state != 'undone' ORDER BY id", (run,))
        return [Run(*row) for row in rows]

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
        return self.last_run("TRUE", run) == run

    def newest(self) -> int:
        """The number of the last run, even if it was undone."""
        return self.value("SELECT max(id) FROM runs") or 0

    def is_just_migrated(self) -> bool:
        return self.last_run(f"format = {FORMAT}") < self.last_run("TRUE")

    def table_is_behind(self, key: str) -> bool:
        """Given the key of the run that it reflects."""
        head = self.head()
        return self.table_is_void() or bool(head and head.key != key)

    def table_is_void(self) -> bool:
        return bool(self.value("SELECT 1 FROM runs WHERE voids_table"))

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
        row = {
            "id": (number := self.newest() + 1),
            "stamp": key,
            "time": time.time(),
            "command": command,
            "summary": summary,
            "settings": json.dumps(settings) if settings else None,
            "wants_refit": wants_refit,
            "voids_table": command == "train",
            "format": FORMAT,
            "teacher": teacher,
        }
        self.add_rows("runs", list(row), [list(row.values())])
        return number

    def void_tables(self, since: int) -> None:
        """No table of this run or a later one may be built on, on any host or from any backup."""
        self.execute("UPDATE runs SET messages = NULL WHERE messages IS NOT NULL")
        query = f"""UPDATE runs SET stamp = substr(stamp, 1, {KEY_LENGTH}) || ?, voids_table = TRUE
            WHERE id >= ?"""
        self.execute(query, (f"{time.time_ns():x}", since))

    def table_was_rebuilt(self, upto: int) -> None:
        self.execute("UPDATE runs SET voids_table = FALSE WHERE voids_table AND id <= ?", (upto,))
