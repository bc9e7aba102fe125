"""Sequential covering, as in CN2 (Clark and Niblett, 1989). Only fitting imports this."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamnb.models.clauses import Condition, Rule
from spamnb.models.induced.items import Items, odds
from spamnb.models.tabular.states import batches

MAX_RULES = 500
MAX_CONDITIONS = 5
# The correction to the odds grows with the cases, or narrow rules would use up a long list.
CASES_PER_CORRECTION = 4000
# What a case weighs after 0, 1, 2... rules have covered it. The textbook drops it at once, which
# leaves one rule for each sort of mail, and nothing to fall back on when that mail changes.
# Binary fractions add up exactly, so the list does not depend on the order of addition.
CLASSIC_WEIGHTS = (1, 0)
WEIGHTS = tuple(each / 32 for each in (32, 24, 16, 12, 8, 6, 4, 2, 2, 1, 1, 0))


class Candidate(NamedTuple):
    odds: float
    itemset: list[int]
    is_spam: bool


def cover(items: Items, classic: bool) -> tuple[list[tuple[Rule, float]], float]:
    """The rules in order, each with its log odds of spam, and the log odds where none fires."""
    search = _Search(items, CLASSIC_WEIGHTS if classic else WEIGHTS)
    found: list[tuple[Rule, float]] = []
    while items.conditions and len(search.taken) < MAX_RULES and search.has_both_classes():
        best = max(search.grow(False), search.grow(True), key=lambda each: each.odds)
        if not best.itemset:
            break
        best = search.prune(best)
        search.take(best.itemset)
        rule = items.rule(best.itemset, best.is_spam)
        if not any(_hides(earlier, rule) for earlier, _ in found):
            found.append((rule, math.log(best.odds) * (1 if best.is_spam else -1)))
    return found, items.default(search.times_covered == 0)


class _Search:
    """The cases still to be covered, by weight."""

    def __init__(self, items: Items, schedule: tuple[float, ...]) -> None:
        self.items = items
        self.correction = max(1, len(items.is_spam) // CASES_PER_CORRECTION)
        self.schedule = np.array(schedule, np.float32)
        self.times_covered = np.zeros(len(items.is_spam), int)
        self.weights = self.schedule[self.times_covered]
        self.totals = self._count(np.arange(len(self.weights)), self.weights)
        self.taken: list[set[int]] = []

    def has_both_classes(self) -> bool:
        return len(np.unique(self.items.is_spam[self.weights > 0])) == 2

    def grow(self, is_spam: bool) -> Candidate:
        """Add the best condition for as long as it raises the odds; empty if none beats evens."""
        best = Candidate(0.0, [], is_spam)
        cases = np.flatnonzero(self.weights)
        sides = [int(not is_spam), int(is_spam)]
        wrong, right = self.totals[sides]
        while True:
            quality = np.where(right >= 1, odds(right, wrong, self.correction), 0)
            for taken in self.taken:
                # A rule that contains an earlier one would never be reached.
                if len(rest := taken.difference(best.itemset)) == 1:
                    quality[rest.pop()] = 0
            quality[best.itemset] = 0
            item = int(quality.argmax())
            if quality[item] <= best.odds:
                break
            best = Candidate(float(quality[item]), [*best.itemset, item], is_spam)
            if not wrong[item] or len(best.itemset) == MAX_CONDITIONS:
                break
            cases = cases[self.items.by_item[item][cases]]
            wrong, right = self._count(cases, self.weights)[sides]
        return best if best.odds > 1 else Candidate(0.0, [], is_spam)

    def prune(self, rule: Candidate) -> Candidate:
        """Drop each condition that later ones have made needless."""
        for item in rule.itemset[:-1]:
            rest = [other for other in rule.itemset if other != item]
            weights = self.weights * self.items.covered(rest)
            right = weights[self.items.is_spam == rule.is_spam].sum()
            shorter = float(odds(right, weights.sum() - right, self.correction))
            if shorter >= rule.odds:
                rule = Candidate(shorter, rest, rule.is_spam)
        return rule

    def take(self, itemset: list[int]) -> None:
        self.taken.append(set(itemset))
        cases = np.flatnonzero(self.items.covered(itemset) & (self.weights > 0))
        self.times_covered[cases] += 1
        weights = self.schedule[self.times_covered]
        self.totals -= self._count(cases, self.weights - weights)
        self.weights = weights

    def _count(self, cases: NDArray[np.intp], weights: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each class and item, the weight of those of these cases that have both."""
        counts = np.zeros((2, len(self.items.conditions)), np.float32)
        for batch in batches(cases):
            is_spam = self.items.is_spam[batch]
            by_class = np.array([~is_spam, is_spam]) * weights[batch]
            counts += by_class @ self.items.by_case[batch].astype(np.float32)
        return counts


def _hides(earlier: Rule, later: Rule) -> bool:
    return all(
        any(_implies(one, other) for one in later.conditions) for other in earlier.conditions
    )


def _implies(one: Condition, other: Condition) -> bool:
    if one.subject != other.subject or one.operator != other.operator:
        return False
    # Of two bounds on the same side, the tighter meets the looser.
    return one.value == other.value or other.holds({one.subject: one.value}, ())
