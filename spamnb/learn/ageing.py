"""Which messages an update drops for their age. They go a few at a time, so there is no cliff."""

import math
from collections import Counter

from spamnb.learn.plan import Plan
from spamnb.models.base import CLASSES, Settings
from spamnb.store.history import DAY
from spamnb.store.ledger import Change, Ledger

# Shares of a class. The daily one goes beside as many messages as have come.
_DAILY_SHARE = 0.005
_MOST_SHARE = 0.03


def due(
    ledger: Ledger, settings: Settings, plan: Plan, seconds_idle: float, now: float
) -> list[Change]:
    horizon = now - settings.keep_days * DAY
    if not ledger.has_learned_before(horizon):
        return []
    steps = plan.steps
    arriving = Counter(step.label for step in steps if step.action == "learned")
    leaving = sum(step.action == "moved" or not step.label for step in steps)
    counts = ledger.count_by_class()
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
