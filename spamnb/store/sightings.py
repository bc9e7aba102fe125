"""Where sweeps found each message. It is how a move is told from mail that merely lies there."""

import os
from collections.abc import Collection, Set
from typing import NamedTuple

from spamnb.store.ledger import Ledger, in_parts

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


def current(ledger: Ledger, of: Collection[bytes] | None = None) -> list[Sighting]:
    """The sightings that no later one has outdated, oldest first: all, or of some messages."""
    paths, execute = folders(ledger), ledger.database.execute
    query = """SELECT folder, identity, label, stamp, held, verdict, gone, since, id
        FROM sightings WHERE ended_by IS NULL """
    parts = (
        [execute(query)]
        if of is None
        else (
            execute(f"{query} AND identity IN ({marks})", keys)
            for keys, marks in in_parts(list(of))
        )
    )
    found = (
        Sighting(paths[folder], identity, label, os.fsdecode(mark), *rest)
        for rows in parts
        for folder, identity, label, mark, *rest in rows
    )
    return sorted(found, key=lambda sighting: sighting.id)


def in_folder(
    ledger: Ledger, folder: str, label: str, but: Set[bytes]
) -> tuple[dict[str, bytes], list[bytes]]:
    """Identities in a Maildir: by fingerprint, those settled under this label; and the others."""
    query = """SELECT CAST(stamp AS TEXT), identity, label = ? AND NOT held
        FROM sightings NOT INDEXED
        WHERE folder = (SELECT id FROM folders WHERE path = ?) AND ended_by IS NULL AND NOT gone"""
    settled, others = {}, []
    for mark, identity, is_settled in ledger.database.execute(query, (label, os.fsencode(folder))):
        if is_settled and identity not in but and mark not in settled:
            settled[mark] = identity
        else:
            others.append(identity)
    return settled, others


def identities(ledger: Ledger, paths: Set[str], now: float) -> set[bytes]:
    """Of the messages in these folders, and of recent arrivals in any."""
    numbers = ",".join(str(number) for number, path in folders(ledger).items() if path in paths)
    query = f"""SELECT identity FROM sightings NOT INDEXED WHERE ended_by IS NULL
        AND (folder IN ({numbers}) AND NOT gone OR verdict NOT NULL AND since > ?)"""
    return {identity for (identity,) in ledger.database.execute(query, (now - RECENT,))}


def repeated(ledger: Ledger) -> set[bytes]:
    """The identities that were seen in more than one place."""
    query = "SELECT identity FROM sightings WHERE ended_by IS NULL GROUP BY 1 HAVING count(*) > 1"
    return {identity for (identity,) in ledger.database.execute(query)}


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
