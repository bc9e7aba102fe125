"""Counts for each of the last days, by local date."""

from collections import Counter, defaultdict

from spamnb.store.database import Tables

ByDay = dict[str, Counter[str]]


def verdicts_by_day(ledger: Tables, since: float) -> ByDay:
    """The verdicts in our header on new arrivals, by the day on which they were found."""
    query = """SELECT date(noticed, 'unixepoch', 'localtime'), stamped, count(*) FROM messages
        WHERE noticed >= ?1 AND arrived >= ?1 - 21 * 86400 AND stamped != ''
        AND first_side NOT NULL GROUP BY 1, 2"""
    return _by_day(ledger, query, since)


def corrections_by_day(ledger: Tables, since: float) -> ByDay:
    """The messages that an update took on the owner's word, by label."""
    query = """SELECT date(learned, 'unixepoch', 'localtime'), label, count(DISTINCT identity)
        FROM changes WHERE learned >= ? AND +vouched AND +label NOT NULL
        AND +run NOT IN (SELECT id FROM runs WHERE command = 'train') GROUP BY 1, 2"""
    return _by_day(ledger, query, since)


def _by_day(ledger: Tables, query: str, since: float) -> ByDay:
    days: ByDay = defaultdict(Counter)
    for day, name, count in ledger.execute(query, (since,)):
        days[day][name] = count
    return dict(days)
