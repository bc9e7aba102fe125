"""Counts for each of the last days, by local date."""

from collections import Counter, defaultdict
from datetime import date

from spamnb.store.database import Tables

ByDay = dict[str, Counter[str]]


def verdicts_by_day(ledger: Tables, since: float) -> ByDay:
    """The verdicts in our header on new arrivals, by the day on which they were found."""
    query = """SELECT noticed, stamped, id FROM messages
        WHERE noticed >= ?1 AND arrived >= ?1 - 21 * 86400 AND stamped != ''
        AND first_side IS NOT NULL"""
    return _by_day(ledger, query, since)


def corrections_by_day(ledger: Tables, since: float) -> ByDay:
    """The messages that an update took on the owner's word, by label."""
    query = """SELECT learned, label, identity
        FROM changes WHERE learned >= ? AND +vouched AND +label IS NOT NULL
        AND +run NOT IN (SELECT id FROM runs WHERE command = 'train')"""
    return _by_day(ledger, query, since)


def _by_day(ledger: Tables, query: str, since: float) -> ByDay:
    """The query gives a time, what to count it as, and the message, which counts once a day."""
    days: ByDay = defaultdict(Counter)
    rows = ledger.execute(query, (since,))
    for day, name, _ in {(date.fromtimestamp(time), name, key) for time, name, key in rows}:
        days[day.isoformat()][name] += 1
    return dict(days)
