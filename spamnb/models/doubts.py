"""Which labels are likely wrong, going by held-out scores.

A stray is a message under the wrong label. Spam that is labelled ham scores like other spam, so the
number of ham that score that high tells how many strays there are (Liu, Lee, Yu and Li, 2002). So
many of the highest-scoring ham are doubted (Northcutt, Wu and Chuang, 2017), and likewise for spam.
If the labels are clean, no strays are found, and even the hardest mail is learned.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

# Strays are counted above the score that this share of their true class passes.
_COUNTED = 0.8
# No strays are counted unless that class has so many messages, and so many above that score.
_FEWEST_FILED, _FEWEST_TO_COMPARE = 20, 5
# The share of rightly labelled mail that is expected above that score. It is higher when the score
# is taken from mail that the owner moved, since such mail scores low.
_HARD, _HARD_BESIDE_MOVED = 0.0012, 0.006
# That share grows by a / n + b / n², where the other class has n messages. These are a and b.
_HARD_IF_RARE = 0.25, 10
# It also grows by this times the squared share of the class that is mislabelled, since those
# messages make similar ones score like the other class.
_HARD_IF_ASTRAY = 0.45
# A stray that is learned does more harm than a true label left out, so doubt this many standard
# errors more than the estimate.
_ERRORS = 2.5
# Nothing is doubted that lies further than this from the middle toward its own class's median.
_DEEPEST = 0.2


class Doubts(NamedTuple):
    """Positions of cases."""

    # These are not counted.
    doubted: frozenset[int] = frozenset()
    # Those of them that are thought to be wrong. The others are still used to set the thresholds.
    strays: frozenset[int] = frozenset()
    # Deleted mail that may be of either class. It is among the strays, but shows nothing of them.
    untold: frozenset[int] = frozenset()

    def is_close_to(self, other: "Doubts", cases: int) -> bool:
        """Whether learning again without these in place of those would change little."""
        return len(self.doubted ^ other.doubted) <= 0.002 * cases + 0.15 * len(self.doubted)


class _Side(NamedTuple):
    """One class against the other. A higher score is more like the other, and all lists rise."""

    # The cases that nobody vouched for, and their scores.
    suspects: list[int]
    scores: list[float]
    # The scores of the other class, and of those in it that the owner vouched for.
    filed: list[float]
    moved: list[float]
    deepest: float

    def count_strays(self, more_hard: float = 0) -> float:
        if (count := len(self.filed)) < _FEWEST_FILED:
            return 0.0
        more_hard += _HARD_IF_RARE[0] / count + _HARD_IF_RARE[1] / count**2
        # If a filter moves the spam that it catches, the strays resemble what the owner moved.
        return max(
            self._count_like(self.filed, _HARD + more_hard),
            self._count_like(self.moved, _HARD_BESIDE_MOVED + more_hard),
        )

    def _count_like(self, examples: list[float], hard: float) -> float:
        level = max([self.deepest, *examples[int((1 - _COUNTED) * len(examples)) :][:1]])
        if (passing := _above(level, examples)) < _FEWEST_TO_COMPARE:
            return 0.0
        excess = _above(level, self.scores) - 1 - hard * len(self.scores)
        return max(0.0, excess) * len(examples) / passing

    def highest(self, count: float) -> list[int]:
        return self.suspects[::-1][: min(int(count), _above(self.deepest, self.scores))]


def find_doubts(
    scores: Sequence[float], is_spam: Sequence[int], vouched: Sequence[bool], earlier: Doubts
) -> Doubts:
    """From the scores of models that left out the `earlier` doubts."""
    rising = sorted(set(range(len(scores))) - earlier.untold, key=lambda at: (scores[at], at))
    untold = earlier.untold
    ham, spam = ([i for i in rising if is_spam[i] == label] for label in (False, True))
    true_ham, true_spam = ([i for i in each if i not in earlier.strays] for each in (ham, spam))
    if not true_ham or not true_spam:
        return Doubts(untold, untold, untold)
    low, high = (scores[each[len(each) // 2]] for each in (true_ham, true_spam))

    def side(own: list[int], other: list[int], sign: int) -> _Side:
        suspects = [i for i in own[::sign] if not vouched[i]]
        return _Side(
            suspects,
            scores=[sign * scores[i] for i in suspects],
            filed=[sign * scores[i] for i in other[::sign]],
            moved=[sign * scores[i] for i in other[::sign] if vouched[i]],
            deepest=(sign * (low + high) - _DEEPEST * abs(high - low)) / 2,
        )

    inbox, junk = side(ham, true_spam, 1), side(spam, true_ham, -1)
    doubted, strays = [], []
    for this, opposite in ((inbox, junk), (junk, inbox)):
        lost = opposite.count_strays()
        expected = this.count_strays(_HARD_IF_ASTRAY * (lost / (lost + len(opposite.filed))) ** 2)
        strays += this.highest(expected)
        doubted += this.highest(expected + min(expected / 2, _ERRORS * math.sqrt(expected)))
    return Doubts(untold.union(doubted), untold.union(strays), untold)


def _above(level: float, rising: list[float]) -> int:
    return len(rising) - bisect_right(rising, level)
