"""Where sweeps found each message. It is how a move is told from mail that merely lies there."""

import os
from collections.abc import Collection
from typing import NamedTuple

from spamnb.store.ledger import Ledger

# In place of a label: the folder was given to be forgotten.
FORGET = "forget"
# Likewise: the message was named by its path, which does not say what its folder is for.
NAMED = ""
# For this many seconds, the verdict on an arrival says how delivery works.
RECENT = 21 * 86_400


class Sighting(NamedTuple):
    folder: str
    identity: bytes
    label: str
    # Where the source gives none it is empty, or numbers the copies after the first.
    fingerprint: str
    # It awaited review, and so was not learned from here.
    is_held: bool = False
    # On a new arrival, the verdict in our header, or "" if it had none.
    verdict: str | None = None
    # It has since left the folder, and was not found elsewhere.
    is_gone: bool = False
    # When it was first seen, or when it was missed.
    since: float = 0
    id: int = 0


class Sweep(NamedTuple):
    """What a run changes. Undoing it takes the `new` away and brings the `ended` back."""

    folders: Collection[str]
    new: list[Sighting]
    ended: list[int]
    gone: list[int]
    returned: list[int]


def folders(ledger: Ledger) -> dict[int, str]:
    """All that have been swept, by number."""
    rows = ledger.database.execute("SELECT id, path FROM folders")
    return {number: os.fsdecode(path) for number, path in rows}


def current(ledger: Ledger) -> list[Sighting]:
    """The sightings that no later one has outdated, oldest first."""
    paths = folders(ledger)
    query = """SELECT folder, identity, label, stamp, held, verdict, gone, since, id
        FROM sightings WHERE ended_by IS NULL ORDER BY id"""
    return [
        Sighting(paths[folder], identity, label, os.fsdecode(mark), *rest)
        for folder, identity, label, mark, *rest in ledger.database.execute(query)
    ]


def record(ledger: Ledger, run: int, now: float, sweep: Sweep) -> None:
    upsert = """INSERT INTO folders (path, swept) VALUES (?, ?)
        ON CONFLICT (path) DO UPDATE SET swept = excluded.swept"""
    numbers = {}
    for folder in {*sweep.folders, *(sighting.folder for sighting in sweep.new)}:
        path = os.fsencode(folder)
        ledger.database.execute(upsert, (path, now))
        numbers[folder] = ledger.value("SELECT id FROM folders WHERE path = ?", path)
    many = ledger.database.executemany
    many("UPDATE sightings SET ended_by = ? WHERE id = ?", ((run, n) for n in sweep.ended))
    many(
        "UPDATE sightings SET gone = 1, since = ?, "
        "verdict = CASE WHEN since > ? THEN verdict END WHERE id = ?",
        ((now, now - RECENT, n) for n in sweep.gone),
    )
    many("UPDATE sightings SET gone = 0 WHERE id = ?", zip(sweep.returned))
    many(
        """INSERT INTO sightings (folder, identity, label, stamp, held, verdict, since, run)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        (
            (numbers[s.folder], s.identity, s.label, os.fsencode(s.fingerprint), *s[4:6], now, run)
            for s in sweep.new
        ),
    )
