"""Cutting numbers into bins by entropy, with the stopping rule of Fayyad and Irani (1993)."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_CUTS = 15


def bits(count: NDArray[np.float64]) -> NDArray[np.float64]:
    return count * np.log2(np.maximum(count, 1))


def entropy(counts: NDArray[Any]) -> NDArray[np.float64]:
    """Bits needed to give the classes of some cases. `counts` has a row for each class."""
    return np.asarray(bits(counts.sum(0)) - bits(counts).sum(0))


def entropy_left(present: NDArray[Any], sizes: NDArray[Any]) -> NDArray[np.float64]:
    """The same once it is known which cases have a token. `present` has a column for each token."""
    return entropy(present) + entropy(sizes[:, None] - present)


def cuts(values: Sequence[float], labels: Sequence[int]) -> list[float]:
    """The upper ends of all bins but the last, ascending. Empty if no cut pays for itself."""
    distinct, positions = np.unique(np.array(values, float), return_inverse=True)
    if len(distinct) == 2:
        # With one place to cut there is no choice to pay for.
        return [_between(*distinct.tolist())]
    # Running counts by class, so that any stretch of values is counted by one subtraction.
    running = np.zeros((max(labels, default=0) + 1, len(distinct) + 1))
    np.add.at(running, (np.array(labels, int), positions + 1), 1)
    running = running.cumsum(1)
    found: list[int] = []
    stretches = [(0, len(distinct))]
    while stretches and len(found) < MAX_CUTS:
        start, end = stretches.pop(0)
        if step := _best_cut(running[:, start : end + 1] - running[:, [start]]):
            found.append(start + step)
            stretches += [(start, start + step), (start + step, end)]
    return [_between(*distinct[at - 1 : at + 1].tolist()) for at in sorted(found)]


def _best_cut(running: NDArray[np.float64]) -> int:
    """How many distinct values go below the best cut; 0 if it saves fewer bits than it takes."""
    whole = running[:, -1]
    if running.shape[1] < 3 or (classes := int(np.count_nonzero(whole))) < 2:
        return 0
    left = entropy_left(running, whole)
    best = 1 + int(left[1:-1].argmin())
    parts = np.array([whole, running[:, best], whole - running[:, best]]).T
    before, below, above = np.count_nonzero(parts, axis=0) * entropy(parts) / parts.sum(0)
    cost = math.log2(whole.sum() - 1) + math.log2(3**classes - 2) - before + below + above
    return best if left[-1] - left[best] > cost else 0


def _between(low: float, high: float) -> float:
    """A number near the middle with few digits, since people read the cuts."""
    middle = low / 2 + high / 2
    for digits in range(17):
        short = float(f"{middle:.{digits}e}")
        if low <= short < high and abs(short - middle) <= high / 4 - low / 4:
            return short
    return low
