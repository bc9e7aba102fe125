"""Which labels are likely wrong, going by held-out scores.

A stray is a message under the wrong label. Spam astray in the inbox scores like the spam that was
filed, so the top of the inbox tells how many there are (Liu, Lee, Yu and Li, 2002), and that many
of its highest scores are doubted (Northcutt, Wu and Chuang, 2017). Ham in Junk is the mirror image.
Clean folders show no strays, so their hardest mail is learned and sets the threshold.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

# Strays are counted above the score that this share of their true class passes.
_COUNTED = 0.8
# It takes so many of that class to judge by, and so many of them above that score.
_FEWEST_FILED, _FEWEST_TO_COMPARE = 20, 5
# The share of a class that passes that score though rightly labelled. Mail that the owner had to
# move is hard mail, so more passes its score.
_HARD, _HARD_BESIDE_MOVED = 0.0012, 0.006
# More passes where the other class has only n messages: so much over n, and over its square.
_HARD_IF_RARE = 0.25, 10
# And more where the class has strays of its own, which draw their like toward the other: so much
# times the square of their share.
_HARD_IF_ASTRAY = 0.45
# A stray that is learned does more harm than a true label left out, so doubt this many standard
# errors more than the estimate.
_ERRORS = 2.5
# Nothing is doubted that lies further than this from the middle toward its own class's median.
_DEEPEST = 0.2


class Doubts(NamedTuple):
    """Cases by their places."""

    # These are not counted.
    doubted: frozenset[int] = frozenset()
    # As many of them as are thought to be wrong. The rest still bear on the thresholds.
    strays: frozenset[int] = frozenset()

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
        # Where delivery files what it catches, the strays are like the mail that it missed.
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
    scores: Sequence[float], is_spam: Sequence[bool], vouched: Sequence[bool], earlier: Doubts
) -> Doubts:
    """From the scores of models that left out the `earlier` doubts."""
    rising = sorted(range(len(scores)), key=scores.__getitem__)
    ham, spam = ([i for i in rising if is_spam[i] == label] for label in (False, True))
    true_ham, true_spam = ([i for i in each if i not in earlier.strays] for each in (ham, spam))
    if not true_ham or not true_spam:
        return Doubts()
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
    return Doubts(frozenset(doubted), frozenset(strays))


def _above(level: float, rising: list[float]) -> int:
    return len(rising) - bisect_right(rising, level)
