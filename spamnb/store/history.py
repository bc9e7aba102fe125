"""Taking things out of the ledger: undone runs, purged messages, and history past its time.

Callers hold the table's lock and are inside a transaction.
"""

from collections.abc import Iterable

from spamnb.store.ledger import Ledger

DAY = 86_400
UNDO_DAYS = 30


def take_back(ledger: Ledger, run: int) -> None:
    """Leave the ledger as if a run had never been."""
    execute = ledger.database.execute
    execute("UPDATE runs SET state = 'undone', voids_table = 1 WHERE id = ?", (run,))
    execute("UPDATE runs SET messages = NULL")
    execute("DELETE FROM changes WHERE run = ?", (run,))
    execute("DELETE FROM sightings WHERE run = ?", (run,))
    # A later train has outdated them all the same.
    later_train = ledger.last_train()
    execute(
        "UPDATE sightings SET ended_by = ? WHERE ended_by = ?",
        (later_train if later_train > run else None, run),
    )
    _drop_unused_contents(ledger)


def purge(ledger: Ledger, identities: Iterable[bytes]) -> int:
    """Remove messages from every run, with any that came attached to them.

    Only their identities stay, so that no sweep brings them back. Gives how many any run held.
    """
    execute = ledger.database.execute
    attached = "SELECT identity FROM changes WHERE wrapper = ?"
    named = set(identities)
    purged = 0
    for key in named | {inner for outer in named for (inner,) in execute(attached, (outer,))}:
        purged += bool(ledger.value("SELECT count(label) FROM changes WHERE identity = ?", key))
        execute("DELETE FROM changes WHERE identity = ?", (key,))
        execute("INSERT OR IGNORE INTO purged VALUES (?)", (key,))
    if purged:
        execute("UPDATE runs SET messages = NULL")
        execute("UPDATE runs SET voids_table = 1 WHERE id = ?", (ledger.last_run("1"),))
        _drop_unused_contents(ledger)
    return purged


def compact(ledger: Ledger, now: float, keep_days: int) -> None:
    """Seal old runs, and drop what only undoing them would need.

    History ends at a refit, since an exact undo replays from one. The last train stays open
    whatever its age, and so the state before it is kept.
    """
    execute = ledger.database.execute
    horizon = ledger.last_run(f"refitted AND time < {now - UNDO_DAYS * DAY}")
    if not horizon:
        return
    train = ledger.last_train()
    execute(
        "UPDATE runs SET state = 'sealed' WHERE state = 'open' AND id <= ? AND id != ?",
        (horizon, train),
    )
    oldest = ledger.last_run("command = 'train' AND state = 'sealed'")
    execute("DELETE FROM changes WHERE run < ?", (oldest,))
    execute("DELETE FROM runs WHERE id < ?", (oldest,))
    # From here on at most one train, the open one, lies between `oldest` and the horizon.
    limits = {"horizon": horizon, "train": train}
    execute(
        """DELETE FROM changes WHERE run <= :horizon AND EXISTS (
            SELECT 1 FROM changes later WHERE later.identity = changes.identity
            AND later.run > changes.run AND later.run <= :horizon
            AND (later.run < :train) = (changes.run < :train))""",
        limits,
    )
    execute("DELETE FROM changes WHERE run <= :horizon AND label IS NULL AND NOT vouched", limits)
    # The first run stays, for `Ledger.origin`.
    execute(
        """DELETE FROM runs WHERE id < :horizon AND command != 'train' AND settings IS NULL
            AND id > (SELECT min(id) FROM runs)""",
        limits,
    )
    execute("DELETE FROM sightings WHERE ended_by <= :horizon AND ended_by != :train", limits)
    execute(
        """DELETE FROM sightings WHERE (gone OR label = '') AND since < ?
            AND identity NOT IN (SELECT identity FROM changes WHERE vouched)""",
        (now - UNDO_DAYS * DAY,),
    )
    execute("DELETE FROM folders WHERE swept < ?", (now - max(keep_days, 365) * DAY,))
    execute("DELETE FROM sightings WHERE folder NOT IN (SELECT id FROM folders)")
    _drop_unused_contents(ledger)


def _drop_unused_contents(ledger: Ledger) -> None:
    ledger.database.execute(
        "DELETE FROM contents WHERE id NOT IN (SELECT content FROM changes WHERE content NOT NULL)"
    )
