"""How often the owner has had to teach the model."""

from collections import Counter

from spamnb.store.ledger import Ledger


def corrections_by_day(ledger: Ledger, since: float) -> dict[str, Counter[str]]:
    """For each local date that has any, the messages that an update took on the owner's word."""
    query = """SELECT date(learned, 'unixepoch', 'localtime'), label, count(DISTINCT identity)
        FROM changes WHERE learned >= ? AND +vouched AND +label NOT NULL
        AND +run NOT IN (SELECT id FROM runs WHERE command = 'train') GROUP BY 1, 2"""
    days: dict[str, Counter[str]] = {}
    for day, label, count in ledger.database.execute(query, (since,)):
        days.setdefault(day, Counter())[label] = count
    return days
