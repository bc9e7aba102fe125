"""Cutting numbers into bins by entropy, with the stopping rule of Fayyad and Irani (1993)."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

MAX_CUTS = 15


def bits(count: NDArray[np.float64]) -> NDArray[np.float64]:
    return count * np.log2(np.maximum(count, 1))


def entropy(spam: NDArray[np.float64], total: NDArray[np.float64]) -> NDArray[np.float64]:
    """Bits needed to give the classes of `total` cases, of which `spam` are spam."""
    return bits(total) - bits(spam) - bits(total - spam)


def cuts(values: Sequence[float], is_spam: Sequence[bool]) -> list[float]:
    """The upper ends of all bins but the last, ascending. Empty if no cut pays for itself."""
    distinct, positions = np.unique(np.array(values, float), return_inverse=True)
    if len(distinct) == 2:
        # With one place to cut there is no choice to pay for.
        return [_between(*distinct.tolist())]
    # Running counts, so that any stretch of values is counted by one subtraction.
    total = np.append(0.0, np.bincount(positions).cumsum())
    spam = np.append(0.0, np.bincount(positions, np.array(is_spam, float)).cumsum())
    found: list[int] = []
    stretches = [(0, len(distinct))]
    while stretches and len(found) < MAX_CUTS:
        start, end = stretches.pop(0)
        step = _best_cut(spam[start : end + 1] - spam[start], total[start : end + 1] - total[start])
        if step:
            found.append(start + step)
            stretches += [(start, start + step), (start + step, end)]
    return [_between(*distinct[at - 1 : at + 1].tolist()) for at in sorted(found)]


def _best_cut(spam: NDArray[np.float64], total: NDArray[np.float64]) -> int:
    """How many distinct values go below the best cut; 0 if it saves fewer bits than it takes."""
    if len(total) < 3 or spam[-1] in (0, total[-1]):
        return 0
    below = entropy(spam, total)
    above = entropy(spam[-1] - spam, total[-1] - total)
    best = 1 + int((below + above)[1:-1].argmin())
    cost = math.log2(total[-1] - 1) + math.log2(7) - 2 * below[-1] / total[-1]
    cost += 2 * below[best] / total[best] + 2 * above[best] / (total[-1] - total[best])
    return best if below[-1] - below[best] - above[best] > cost else 0


def _between(low: float, high: float) -> float:
    """A number near the middle with few digits, since people read the cuts."""
    middle = low / 2 + high / 2
    for digits in range(17):
        short = float(f"{middle:.{digits}e}")
        if low <= short < high and abs(short - middle) <= high / 4 - low / 4:
            return short
    return low
