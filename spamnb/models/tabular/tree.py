"""The structure of a tree-augmented network (Chow and Liu, 1968). Only fitting imports this."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from spamnb.models.tabular.bins import bits
from spamnb.models.tabular.states import MISSING, Sample, batches


def parents(sample: Sample) -> dict[int, dict[str, Any]]:
    """For each variable but the roots, its parent as a network stores it.

    This is Prim's maximum spanning tree, from the most informative variable. A variable that is
    independent of all before it starts a new tree.
    """
    if not sample.variables:
        return {}
    information = _conditional_information(sample).round(9)
    best = np.zeros(len(information))
    waiting = np.ones(len(information), bool)
    found: dict[int, int] = {}
    while waiting.any():
        joined = int(np.where(waiting, best, -1).argmax())
        waiting[joined] = False
        for child in np.flatnonzero(waiting & (information[joined] > best)).tolist():
            best[child] = information[joined, child]
            found[child] = joined
    return {child: _edge(sample, it, child, float(best[child])) for child, it in found.items()}


def _edge(sample: Sample, parent: int, child: int, information: float) -> dict[str, Any]:
    above, below = sample.states[parent].astype(np.intp), sample.states[child]
    rows, columns = sample.variables[parent].size, sample.variables[child].size
    pairs = np.where((above == MISSING) | (below == MISSING), MISSING, above * columns + below)
    counts = sample.table(pairs, rows * columns).reshape(-1, rows, columns)
    return {"node": parent, "information": information, "counts": sample.by_class(counts)}


def _conditional_information(sample: Sample) -> NDArray[np.float64]:
    """I(X; Y | class) in bits for every two variables, counted on the cases that have both."""
    sizes = [variable.size for variable in sample.variables]
    starts = np.cumsum([0, *sizes[:-1]])

    def by_variable(matrix: NDArray[np.float64], axis: int) -> NDArray[np.float64]:
        return np.add.reduceat(matrix, starts, axis)

    information = np.zeros((len(sizes), len(sizes)))
    for label in range(len(sample.classes)):
        joint = np.zeros((sum(sizes), sum(sizes)))
        for batch in batches(np.flatnonzero(sample.labels == label)):
            pairs = zip(sample.states, sizes, strict=True)
            indicators = np.vstack([row[batch] == np.arange(size)[:, None] for row, size in pairs])
            ones = indicators.astype(np.float32)
            joint += ones @ ones.T
        margins = by_variable(joint, 1)
        single = by_variable(bits(margins), 0)
        information += by_variable(by_variable(bits(joint), 1), 0) - single - single.T
        information += bits(by_variable(margins, 0))
    return information / len(sample.labels)
