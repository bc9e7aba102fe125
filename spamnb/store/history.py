"""Taking things out of the ledger: undone runs, purged messages, and history past its time.

Callers hold the table's lock and are inside a transaction.
"""

from collections.abc import Iterable

from spamnb.store.copies import Copies
from spamnb.store.ledger import Ledger
from spamnb.store.moves import MoveLog

DAY = 86_400
UNDO_DAYS = 30


def take_back(ledger: Ledger, run: int) -> None:
    """Leave the ledger as if a run had never been."""
    execute = ledger.database.execute
    execute("UPDATE runs SET state = 'undone' WHERE id = ?", (run,))
    ledger.void_tables(since=run)
    execute("DELETE FROM changes WHERE run = ?", (run,))
    execute("UPDATE messages SET state = 'undone' WHERE run = ? AND state = 'taught'", (run,))
    _drop_unused_contents(ledger)


def purge(ledger: Ledger, identities: Iterable[bytes]) -> int:
    """Remove messages from every run, with any that came attached to them.

    Only their identities stay, so that no sweep brings them back. Gives how many any run held.
    """
    execute = ledger.database.execute
    attached = "SELECT identity FROM changes WHERE wrapper = ?"
    named = set(identities)
    MoveLog(ledger.database).purge(named)
    purged = 0
    for key in named | {inner for outer in named for (inner,) in execute(attached, (outer,))}:
        purged += bool(ledger.value("SELECT count(label) FROM changes WHERE identity = ?", key))
        execute("DELETE FROM changes WHERE identity = ?", (key,))
        execute("INSERT INTO purged VALUES (?) ON CONFLICT DO NOTHING", (key,))
    if purged:
        ledger.void_tables(since=0)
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
    execute(
        """DELETE FROM changes WHERE run <= ?1 AND EXISTS (
            SELECT 1 FROM changes later WHERE later.identity = changes.identity
            AND later.run > changes.run AND later.run <= ?1
            AND (later.run < ?2) = (changes.run < ?2))""",
        (horizon, train),
    )
    execute("DELETE FROM changes WHERE run <= ? AND label IS NULL AND NOT vouched", [horizon])
    execute("DELETE FROM runs WHERE id < ? AND command != 'train' AND settings IS NULL", [horizon])
    _drop_what_has_gone(ledger, now - UNDO_DAYS * DAY, now - max(keep_days, 365) * DAY)
    _drop_unused_contents(ledger)


def _drop_what_has_gone(ledger: Ledger, a_month_ago: float, long_ago: float) -> None:
    """Folders that are no longer swept, and messages that lie in no folder.

    A message may come back, and must then be known if it was ever moved or corrected. In a watched
    account, it must also not be taken for new.
    """
    copies = Copies(ledger.database)
    for folder in copies.folders().values():
        if not folder.account and folder.listed < long_ago:
            copies.drop_folder(folder)
    ledger.execute("DELETE FROM moves WHERE state = 'stayed' AND time < ?", (a_month_ago,))
    ledger.execute(
        """DELETE FROM messages WHERE followed < CASE WHEN account IS NULL THEN ? ELSE ? END
            AND NOT EXISTS (SELECT 1 FROM copies WHERE message = messages.id)
            AND NOT EXISTS (SELECT 1 FROM moves WHERE message = messages.id)
            AND NOT EXISTS (SELECT 1 FROM changes WHERE vouched AND identity = messages.identity)
        """,
        (a_month_ago, long_ago),
    )


def _drop_unused_contents(ledger: Ledger) -> None:
    ledger.execute(
        """DELETE FROM contents WHERE NOT EXISTS (SELECT 1 FROM changes
            WHERE changes.identity = contents.identity AND content = contents.id)"""
    )
