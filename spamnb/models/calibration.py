"""From scores to honest probabilities, and the thresholds between the three verdicts."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spamnb.models.base import Scores

# How strongly scores are pulled toward slope 1 and offset 0. The first is divided by their number:
# scores held out from a tiny model come from even tinier ones, and say little about its slope.
_SLOPE_PULL = 5000.0
_OFFSET_PULL = 2.0


class Calibration(NamedTuple):
    """log odds = slope x score + offset. The default is the textbook: no change and no doubt."""

    slope: float = 1.0
    offset: float = 0.0
    # In log odds: spam above the one, ham at or below the other.
    spam_threshold: float = 0.0
    ham_threshold: float = 0.0
    # What those thresholds are expected to do, going by the held-out scores. The first is a bound.
    ham_lost: float | None = None
    spam_caught: float | None = None
    # The log odds past which a label is doubted, until the next refit.
    ham_above: float | None = None
    spam_below: float | None = None

    def log_odds(self, score: float) -> float:
        return self.slope * score + self.offset

    def label(self, log_odds: float) -> str:
        if log_odds > self.spam_threshold:
            return "spam"
        return "ham" if log_odds <= self.ham_threshold else "unsure"

    def doubts(self, label: str, log_odds: float) -> bool:
        if label == "ham":
            return self.ham_above is not None and log_odds > self.ham_above
        return self.spam_below is not None and log_odds < self.spam_below


def probability(log_odds: float) -> float:
    """The logistic function, without overflow."""
    small = math.exp(-abs(log_odds))
    return (1 if log_odds >= 0 else small) / (1 + small)


def probabilities(scores: Scores, slope: float = 1) -> dict[str, float]:
    """The same for any number of classes: the softmax."""
    best = max(scores.values(), default=0)
    odds = {name: math.exp(slope * (score - best)) for name, score in scores.items()}
    total = math.fsum(odds.values())
    return {name: each / total for name, each in odds.items()}


def platt(ham: Sequence[float], spam: Sequence[float]) -> tuple[float, float]:
    """Logistic regression with softened labels (Platt, 1999), by Newton's method."""
    points = [
        (score, target, count)
        for scores, target in ((ham, 1 / (len(ham) + 2)), (spam, 1 - 1 / (len(spam) + 2)))
        for score, count in sorted(Counter(round(score, 1) for score in scores).items())
    ]
    # From zero the steps only grow toward the optimum; from further out they can overshoot.
    slope = offset = 0.0
    slope_pull = _SLOPE_PULL / (len(ham) + len(spam))
    for _ in range(30):
        by_slope, by_offset = slope_pull * (slope - 1), _OFFSET_PULL * offset
        curve_slope, curve_both, curve_offset = slope_pull, 0.0, _OFFSET_PULL
        for score, target, count in points:
            predicted = probability(slope * score + offset)
            error, curve = count * (predicted - target), count * predicted * (1 - predicted)
            by_slope += error * score
            by_offset += error
            curve_slope += curve * score * score
            curve_both += curve * score
            curve_offset += curve
        determinant = curve_slope * curve_offset - curve_both**2
        slope_step = (curve_offset * by_slope - curve_both * by_offset) / determinant
        slope -= slope_step
        offset -= (curve_slope * by_offset - curve_both * by_slope) / determinant
        if abs(slope_step) < 1e-6 * abs(slope):
            break
    return max(slope, 1e-6), offset
