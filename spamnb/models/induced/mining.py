"""Mining class association rules, then pruning and weighting them. Only fitting imports this."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamnb.models.induced.items import Items, odds
from spamnb.models.tabular.states import batches

# Apriori extends every frequent itemset by every item, which on mail has no useful bound. Here
# each level extends at most BEAM itemsets, each by its best few items.
MAX_CONDITIONS = 3
BEAM = 1500
EXTENSIONS = 2

PENALTY = 0.2
ROUNDS = 100


class Association(NamedTuple):
    itemset: tuple[int, ...]
    is_spam: bool
    # The cases that it covers.
    right: float
    wrong: float

    @property
    def log_odds(self) -> float:
        """Of spam."""
        return math.log(odds(self.right, self.wrong)) * (1 if self.is_spam else -1)


def mine(items: Items, min_support: float, min_confidence: float) -> list[Association]:
    """The rules that meet both bounds and beat both evens and the prior, the surest first."""
    found = []
    for is_spam in (False, True) if items.conditions else ():
        chance = max(0.5, float((items.is_spam == is_spam).mean()))
        for each in _frequent(items, is_spam, min_support):
            confidence = each.right / (each.right + each.wrong)
            if confidence >= min_confidence and confidence > chance:
                found.append(each)
    return sorted(found, key=lambda each: (-odds(each.right, each.wrong), len(each.itemset), each))


def prune(items: Items, ranked: list[Association], times: int) -> list[Association]:
    """Keep a rule if it is right about a case that fewer than `times` better rules cover."""
    times_covered = np.zeros(len(items.is_spam), np.int32)
    kept = []
    for each in ranked:
        covered = items.covered(each.itemset)
        if (covered & (items.is_spam == each.is_spam) & (times_covered < times)).any():
            times_covered += covered
            kept.append(each)
    return kept


def weigh(items: Items, rules: list[Association]) -> list[float]:
    """Each rule's vote, as log odds of spam: its own log odds, scaled by logistic regression.

    Rules overlap heavily, so plain votes would count the same evidence many times. No scale is
    negative, so that a rule never counts against its own class.
    """
    if not rules:
        return []
    # The matrix of rules by cases is sparse: it is kept as each rule's cases, end to end.
    covers = [np.flatnonzero(items.covered(each.itemset)) for each in rules]
    case = np.concatenate(covers)
    lengths = [len(each) for each in covers]
    starts = np.cumsum([0, *lengths[:-1]])
    size = len(items.is_spam)
    damping = 1 / np.sqrt(np.maximum(np.bincount(case, minlength=size), 1))

    def by_case(votes: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.bincount(case, np.repeat(votes, lengths), size) * damping

    def by_rule(errors: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.add.reduceat((errors * damping)[case], starts)

    own = np.array([each.log_odds for each in rules]) / 3
    share = items.is_spam.mean()
    balance = np.where(items.is_spam, 0.5 / share, 0.5 / (1 - share))
    # Accelerated projected gradient, with steps that an upper bound on the curvature makes safe.
    curvature = abs(own) * by_rule(balance * by_case(abs(own))) / 4 + PENALTY
    scale = ahead = np.zeros(len(rules))
    for step in range(ROUNDS):
        errors = (1 + np.tanh(by_case(own * ahead) / 2)) / 2 - items.is_spam
        gradient = own * by_rule(balance * errors) + PENALTY * ahead
        previous, scale = scale, np.maximum(ahead - gradient / curvature, 0)
        ahead = scale + step / (step + 3) * (scale - previous)
    return [round(float(vote), 4) for vote in own * scale]


def _frequent(items: Items, is_spam: bool, min_support: float) -> Iterator[Association]:
    """Level by level, itemsets with enough support, each surer than the two it was made from."""
    size = len(items.is_spam)
    # Found by the division that gives a rule's support, so that rounding cannot disagree.
    least = 1 + int((np.arange(1, size + 1) / size < min_support).sum())
    right, wrong = (_count(items, [()], side)[0] for side in (is_spam, not is_spam))
    alone = odds(right, wrong)
    level = [
        Association((item,), is_spam, float(right[item]), float(wrong[item]))
        for item in np.flatnonzero(right >= least).tolist()
    ]
    yield from level
    for _ in range(MAX_CONDITIONS - 1):
        beam = sorted((each for each in level if each.wrong), key=lambda each: -each.right)[:BEAM]
        if not beam:
            return
        itemsets = [each.itemset for each in beam]
        right, wrong = (_count(items, itemsets, side) for side in (is_spam, not is_spam))
        quality = odds(right, wrong)
        before = np.array([[odds(each.right, each.wrong)] for each in beam], np.float32)
        quality[(right < least) | (quality <= before) | (quality <= alone)] = 0
        for sides in items.sides[np.array(itemsets)].T:
            quality[sides[:, None] == items.sides] = 0
        longer = set()
        for row, itemset in enumerate(itemsets):
            for _ in range(EXTENSIONS):
                if quality[row, item := int(quality[row].argmax())]:
                    quality[row, item] = 0
                    counts = float(right[row, item]), float(wrong[row, item])
                    longer.add(Association(tuple(sorted((*itemset, item))), is_spam, *counts))
        level = sorted(longer)
        yield from level


def _count(items: Items, itemsets: list[tuple[int, ...]], is_spam: bool) -> NDArray[np.float32]:
    """For each itemset and item, the cases of one class that have both."""
    counts = np.zeros((len(itemsets), len(items.conditions)), np.float32)
    columns = np.array(itemsets, np.intp)
    for batch in batches(np.flatnonzero(items.is_spam == is_spam)):
        rows = items.by_case[batch]
        counts += rows.T[columns].all(1).astype(np.float32) @ rows.astype(np.float32)
    return counts
