"""What the ledger knows of the last days' verdicts."""

from collections import Counter, defaultdict

from spamnb.store.ledger import Ledger


def verdicts_by_day(ledger: Ledger, since: float) -> dict[str, Counter[str]]:
    """The verdicts in our header on new arrivals, by the local day of the sweep that found them."""
    query = """SELECT date(first, 'unixepoch', 'localtime'), verdict, count(*) FROM (
        SELECT verdict, min(since) AS first FROM sightings WHERE verdict != '' GROUP BY identity)
        WHERE first >= ? GROUP BY 1, 2"""
    days: dict[str, Counter[str]] = defaultdict(Counter)
    for day, verdict, count in ledger.database.execute(query, (since,)):
        days[day][verdict] = count
    return dict(days)
