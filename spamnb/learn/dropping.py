"""What an update drops unasked: old mail, and ham that was trashed and may have been spam."""

import math
from collections import Counter
from contextlib import suppress

from spamnb.errors import DataError, NoInputError
from spamnb.learn.plan import Plan
from spamnb.models.base import CLASSES, Settings
from spamnb.store.changes import Change
from spamnb.store.history import DAY
from spamnb.store.ledger import Ledger
from spamnb.store.location import Location
from spamnb.store.messages import Messages
from spamnb.store.table import Table

# A run drops as many as it learns, plus a share of the class for each idle day, up to a limit.
_DAILY_SHARE = 0.005
_MOST_SHARE = 0.03


def aged_out(
    ledger: Ledger, settings: Settings, plan: Plan, seconds_idle: float, now: float
) -> list[Change]:
    """The old messages to drop now: only a few, so that the model never changes suddenly."""
    horizon = now - settings.keep_days * DAY
    if not ledger.has_learned_before(horizon):
        return []
    steps = plan.steps
    arriving = Counter(step.label for step in steps if step.action == "learned")
    leaving = sum(step.action == "moved" or not step.label for step in steps)
    counts = ledger.count_known()
    share = _DAILY_SHARE * max(0, seconds_idle) / DAY
    found = []
    for label in CLASSES:
        count = min(
            arriving[label] + round(share * counts[label]),
            math.ceil(_MOST_SHARE * counts[label]),
            counts[label] + arriving[label] - leaving - settings.keep_at_least,
        )
        found += ledger.oldest(label, horizon, max(0, count))
    return found


def thrown_out(location: Location, ledger: Ledger) -> list[Change]:
    """The trashed ham that may have been spam. What is clearly good mail stays."""
    store = Messages(ledger.database)
    trashed = store.trashed()
    changes = ledger.latest_of({each.identity for each in trashed if each.identity}).values()
    ham = [change for change in changes if change.label == "ham" and not change.is_vouched]
    doubtful = (
        _not_clearly_ham(location, ledger, ham) if ham and not ledger.settings().classic else []
    )
    dropped = {change.identity for change in doubtful}
    for message in trashed:
        # What is forgotten is learned again if it comes back.
        state = "due" if message.identity in dropped else message.state
        store.set(message, is_trashed=False, state=state)
    return doubtful


def _not_clearly_ham(location: Location, ledger: Ledger, trashed: list[Change]) -> list[Change]:
    """Judge them with all of them unlearned, or copies of one spam would look like known ham."""
    with suppress(DataError, NoInputError), Table(location.table) as table:
        if not ledger.table_is_behind(table.provenance.run):
            classifier = table.resume()
            for change, case in zip(trashed, ledger.cases(trashed), strict=True):
                classifier.unlearn(case, "ham", change.standing, change.grounds)
            # Someone who throws out most of their ham is clearing up.
            if classifier.messages["ham"] < len(trashed):
                return [change for change in trashed if change.is_doubted]
            pairs = zip(trashed, ledger.cases(trashed), strict=True)
            return [change for change, case in pairs if classifier.verdict(case).label != "ham"]
    return trashed
