"""The record of what was learned. The table can always be rebuilt from it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter

from spamnb.models.base import Case
from spamnb.models.classifier import Standing
from spamnb.store.changes import Change, Changes
from spamnb.store.database import connect, in_parts, storable
from spamnb.store.lesson import Lesson
from spamnb.store.location import Location
from spamnb.store.packing import unpack


class Ledger(Changes):
    """Runs, their changes, and the tokens of each message."""

    def cases(self, changes: Sequence[Change]) -> Iterator[Case]:
        return self.contents([change.content for change in changes])

    def contents(self, numbers: Sequence[int]) -> Iterator[Case]:
        """Read a few at a time, so that a long refit does not lock out other learners."""
        for wanted, marks in in_parts(numbers):
            query = f"SELECT id, attributes, tokens, origin FROM contents WHERE id IN ({marks})"
            found = {row[0]: row[1:] for row in self.execute(query, wanted)}
            yield from unpack(found.get(number, (None, b"lost", None)) for number in wanted)

    def add_lessons(self, run: int, recipe: str, lessons: Iterable[Lesson]) -> None:
        """A change for each, and its case unless an earlier run has stored that."""
        lessons = sorted(lessons, key=attrgetter("identity"))
        self.database.executemany(
            """INSERT INTO contents (identity, recipe, attributes, tokens, origin)
            VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING""",
            ((it.identity, it.recipe(recipe), *it.content) for it in lessons if it.content),
        )
        stored = attrgetter("identity", "label", "learned", "is_vouched", "wrapper", "dated")
        more = attrgetter("class_name", "is_deleted")
        self.database.executemany(
            """INSERT INTO changes (identity, label, learned, vouched, wrapper, dated, source, run,
                class, deleted, content)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?10, ?11, (SELECT id FROM contents
                WHERE identity = ?1 AND ?2 != '' ORDER BY recipe = ?9 DESC, id DESC LIMIT 1))""",
            ((*stored(it), storable(it.name), run, it.recipe(recipe), *more(it)) for it in lessons),
        )

    def record_fit(
        self, standings: dict[int, Standing], refitted: int, head: int, messages: dict[str, int]
    ) -> None:
        """Keep the standing of each change, the run of the refit, and the count at the head."""
        self.execute("UPDATE runs SET messages = ? WHERE id = ?", (json.dumps(messages), head))
        self.database.executemany(
            # Each host that shares the ledger comes to the same standings.
            """UPDATE changes SET (weight, log_odds, doubted, class_weight) = (?1, ?2, ?3, ?4)
            WHERE id = ?5 AND (weight, log_odds, doubted, class_weight) != (?1, ?2, ?3, ?4)""",
            ((*standings[key], key) for key in sorted(standings)),
        )
        self.execute("UPDATE runs SET refitted = TRUE WHERE id = ? AND NOT refitted", (refitted,))


@contextmanager
def open_ledger(location: Location, create: bool = False) -> Iterator[Ledger]:
    """See `connect`."""
    with connect(location, create) as database:
        yield Ledger(database)
