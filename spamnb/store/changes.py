"""What the ledger says of each message, and how many it holds."""

import json
import sys
from array import array
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from spamnb.models.base import CLASSES, SENT, Grounds
from spamnb.models.classifier import Standing
from spamnb.store.database import in_parts
from spamnb.store.runs import NOW, Runs

_CHANGES = """SELECT changes.id, changes.identity, label, content, learned, recipe,
    vouched, wrapper, dated, class, weight, log_odds, doubted, class_weight, deleted
    FROM changes LEFT JOIN contents ON contents.id = content WHERE """
# The changes that say how things stand. It takes the number of the last train. The plus keeps
# SQLite from the index of runs, which would lead it through nearly all changes.
_STANDS = """+run >= ? AND NOT EXISTS (SELECT 1 FROM changes later
    WHERE later.identity = changes.identity AND later.run > changes.run) """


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
    class_weight: int
    is_deleted: bool

    @property
    def standing(self) -> Standing:
        return Standing(self.weight, self.log_odds, bool(self.is_doubted), self.class_weight)

    @property
    def grounds(self) -> Grounds:
        return Grounds.of(self.is_vouched, self.is_deleted, bool(self.wrapper), self.dated)


class Columns(NamedTuple):
    """Of each ham and spam; and the contents of the sent mail."""

    changes: "array[int]"
    contents: "array[int]"
    labels: list[str]
    grounds: list[Grounds]
    sent: "array[int]"


class Changes(Runs):
    def changes(self, after: int, upto: int = NOW) -> list[Change]:
        """In the order they were made."""
        query = _CHANGES + "run > ? AND run <= ? ORDER BY run, changes.id"
        return list(map(Change._make, self.execute(query, (after, upto))))

    def latest(self, upto: int = NOW) -> dict[bytes, Change]:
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

    def known(self, upto: int = NOW) -> dict[bytes, Change]:
        """The ham and spam that the model holds, by identity."""
        return {key: change for key, change in self.latest(upto).items() if change.label in CLASSES}

    def columns(self, upto: int) -> Columns:
        """The same in little memory, in the order of the identities."""
        query = """SELECT identity, id, content, label, vouched, deleted, dated FROM changes
            WHERE +run BETWEEN ? AND ? ORDER BY identity, run DESC"""
        found, shared = Columns(array("q"), array("q"), [], [], array("q")), cache(Grounds.of)
        for _, rows in groupby(self.execute(query, (self.last_train(upto), upto)), itemgetter(0)):
            _, change, content, label, is_vouched, is_deleted, dated = next(rows)
            if label == SENT:
                found.sent.append(content or 0)
            elif label:
                found.changes.append(change)
                found.contents.append(content or 0)
                found.labels.append(sys.intern(label))
                found.grounds.append(shared(is_vouched, is_deleted, False, dated))
        return found

    def vouched(self) -> list[Change]:
        """All that the owner has said, and that still stands."""
        return self._standing("vouched", self.last_train())

    def oldest(self, label: str, learned_before: float, count: int) -> list[Change]:
        """By the age of the mail, then its place in its folder; the owner's word comes last."""
        order = "ORDER BY vouched, coalesce(dated, learned), length(source), source LIMIT ?"
        condition = f"label = ? AND +learned < ? {order}"
        return self._standing(condition, self.last_train(), label, learned_before, count)

    def _standing(self, condition: str, train: int, *parameters: object) -> list[Change]:
        query = f"{_CHANGES}{_STANDS} AND {condition}"
        return list(map(Change._make, self.execute(query, (train, *parameters))))

    def count_doubted(self) -> dict[str, int]:
        query = f"""SELECT label, count(*) FROM changes INDEXED BY changes_doubted
            WHERE {_STANDS} AND doubted GROUP BY 1"""
        return dict.fromkeys(CLASSES, 0) | dict(self.execute(query, (self.last_train(),)))

    def doubted_sources(self, label: str) -> list[str]:
        """The names under which they were read."""
        query = f"SELECT source FROM changes WHERE {_STANDS} AND doubted AND label = ?"
        return [source for (source,) in self.execute(query, (self.last_train(), label))]

    def count_changes(self, after: int, upto: int) -> dict[str | None, int]:
        query = "SELECT label, count(*) FROM changes WHERE run > ? AND run <= ? GROUP BY +label"
        return dict(self.execute(query, (after, upto)))

    def purged(self) -> set[bytes]:
        return {identity for (identity,) in self.execute("SELECT identity FROM purged")}

    def count_known(self, upto: int = NOW) -> dict[str, int]:
        """The last count that a run has kept, with what has changed since."""
        train, counted = self.last_train(upto), self.last_run("messages IS NOT NULL", upto)
        counts = Counter(dict.fromkeys(CLASSES, 0))
        if counted and counted >= train:
            counts.update(json.loads(self.value("SELECT messages FROM runs WHERE id = ?", counted)))
        query = """SELECT label, (SELECT label FROM changes earlier
                WHERE earlier.identity = changes.identity AND +earlier.run >= ?1
                AND +earlier.run < changes.run ORDER BY +earlier.run DESC LIMIT 1), count(*)
            FROM changes WHERE run BETWEEN ?2 AND ?3 GROUP BY 2, 1"""
        for label, before, count in self.execute(query, (train, max(train, counted + 1), upto)):
            counts[label] += count
            counts[before] -= count
        return {label: counts[label] for label in CLASSES}

    def count_sent(self) -> int:
        return len(self._standing("label = ?", self.last_train(), SENT))

    def class_names(self) -> list[str]:
        """The classes beside ham and spam."""
        query = f"SELECT DISTINCT class FROM changes WHERE class IS NOT NULL AND {_STANDS}"
        return [name for (name,) in self.execute(query, (self.last_train(),))]

    def count_classes(self, upto: int) -> dict[str, int]:
        """The good mail by class, plain ham too. Empty if there are only ham and spam."""
        query = """SELECT class, count(*) FROM changes
            WHERE class IS NOT NULL AND +run BETWEEN ?1 AND ?2 AND NOT EXISTS (
                SELECT 1 FROM changes later WHERE later.identity = changes.identity
                AND +later.run > changes.run AND +later.run <= ?2) GROUP BY 1"""
        counts = Counter[str](dict(self.execute(query, (self.last_train(upto), upto))))
        if counts:
            counts["ham"] += self.count_known(upto)["ham"] - counts.total()
        return counts

    def has_learned_before(self, moment: float) -> bool:
        query = "SELECT 1 FROM changes WHERE +run >= ? AND learned < ? LIMIT 1"
        return bool(self.value(query, self.last_train(), moment))

    def last_change(self, identity: bytes, upto: int = NOW) -> Change | None:
        """How the model holds one message, if it does."""
        query = _CHANGES + "changes.identity = ? AND +run BETWEEN ? AND ? ORDER BY +run DESC"
        row = self.execute(query, (identity, self.last_train(upto), upto)).fetchone()
        return Change(*row) if row and row[2] else None
