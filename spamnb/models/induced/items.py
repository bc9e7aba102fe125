"""The conditions that rules are built from, and the cases that meet them. Only for fitting."""

import math
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from spamnb.models.base import CLASSES
from spamnb.models.clauses import Condition, Rule
from spamnb.models.tabular.states import MISSING, Sample, States
from spamnb.models.tabular.variables import Variable

Count = TypeVar("Count", float, NDArray[np.float32])


class Items:
    """An item is the position of a condition; an itemset is a conjunction of them."""

    def __init__(self, sample: Sample) -> None:
        self.is_spam: NDArray[np.bool_] = sample.labels == 1
        self.conditions: list[Condition] = []
        rows = []
        for variable, states in zip(sample.variables, sample.states, strict=True):
            for condition, row in _conditions(variable, states):
                self.conditions.append(condition)
                rows.append(row)
        # Bounds on the same side of one attribute share a number; a rule needs only one of them.
        keys = [each if each.operator == "has" else each[:2] for each in self.conditions]
        numbers = {key: item for item, key in enumerate(keys)}
        self.sides = np.array([numbers[key] for key in keys])
        # The same matrix twice, since both are read row by row.
        self.by_item = rows
        self.by_case = np.empty((len(self.is_spam), len(rows)), bool)
        for start in range(0, len(rows), 256):
            self.by_case[:, start : start + 256] = np.array(rows[start : start + 256]).T

    def covered(self, itemset: Sequence[int]) -> NDArray[np.bool_]:
        """Which cases meet every condition."""
        covered = np.ones(len(self.is_spam), bool)
        for item in itemset:
            covered &= self.by_item[item]
        return covered

    def rule(self, itemset: Sequence[int], is_spam: bool) -> Rule:
        covered = self.covered(itemset)
        right = int((self.is_spam[covered] == is_spam).sum())
        conditions = tuple(self.conditions[item] for item in itemset)
        return Rule(conditions, CLASSES[is_spam], right / len(covered), right / int(covered.sum()))

    def default(self, uncovered: NDArray[np.bool_]) -> float:
        """The log odds of spam among these cases, and two more that are shared out by the prior."""
        prior = (int(self.is_spam.sum()) + 1) / (len(self.is_spam) + 2)
        spam = int(self.is_spam[uncovered].sum())
        return math.log((spam + 2 * prior) / (int(uncovered.sum()) - spam + 2 * (1 - prior)))


def odds(right: Count, wrong: Count, correction: int = 1) -> Count:
    """That a rule is right, with Laplace's correction: a rule of few cases cannot rank high."""
    return (right + correction) / (wrong + correction)


def _conditions(
    variable: Variable, states: States
) -> Iterator[tuple[Condition, NDArray[np.bool_]]]:
    if variable.is_token:
        yield Condition("token", "has", variable.name), states.view(bool)
    for state, cut in enumerate(variable.cuts):
        yield Condition(variable.name, ">", cut), states > state
        yield Condition(variable.name, "<=", cut), (states <= state) & (states != MISSING)
    for state, name in enumerate(variable.categories):
        yield Condition(variable.name, "=", name), states == state
