"""What an update drops unasked: old mail, and spam that was learned as ham and then trashed."""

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


def spam_thrown_out(location: Location, ledger: Ledger) -> list[Change]:
    """The trashed ham that looks like spam. People throw good mail away too, and that stays."""
    store = Messages(ledger.database)
    trashed = store.trashed()
    changes = ledger.latest_of({each.identity for each in trashed if each.identity}).values()
    ham = [change for change in changes if change.label == "ham" and not change.is_vouched]
    spam = _unlike_ham(location, ledger, ham) if ham and not ledger.settings().classic else []
    dropped = {change.identity for change in spam}
    for message in trashed:
        # What is forgotten is learned again if it comes back.
        state = "due" if message.identity in dropped else message.state
        store.set(message, is_trashed=False, state=state)
    return spam


def _unlike_ham(location: Location, ledger: Ledger, trashed: list[Change]) -> list[Change]:
    """Judge them with all of them unlearned, or copies of one spam would look like known ham."""
    with suppress(DataError, NoInputError), Table(location.table) as table:
        if not ledger.table_is_behind(table.provenance.run):
            classifier = table.resume()
            for change, case in zip(trashed, ledger.cases(trashed), strict=True):
                classifier.unlearn(case, "ham", change.standing)
            # With most of its ham taken out, a model is no judge of ham. Nor is
            # "unsure" enough: that would forget the very ham that is hardest to tell.
            if classifier.messages["ham"] >= len(trashed) and not classifier.missing_class():
                return [
                    change
                    for change, case in zip(trashed, ledger.cases(trashed), strict=True)
                    if classifier.judge(case).log_odds > 0
                ]
    return [change for change in trashed if change.is_doubted]
