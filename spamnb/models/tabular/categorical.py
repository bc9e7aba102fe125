"""Naive Bayes on categories, binned numbers and the presence of a few tokens."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Self

from spamnb.models.base import CLASSES, Case, Settings
from spamnb.models.clauses import token_set
from spamnb.models.tabular.naive_bayes import NaiveBayes, Term
from spamnb.models.tabular.variables import Variable

TOKENS = 400
STATES = 1_000_000
ALPHA = 0.1


class Categorical(NaiveBayes):
    def __init__(self, parameters: dict[str, Any], settings: Settings) -> None:
        super().__init__(parameters, settings)
        # For each variable, by class, how many cases had each state.
        self.counts = [(Variable.load(each), each["counts"]) for each in parameters["variables"]]
        if settings.alpha is None and not settings.classic:
            self.alpha = ALPHA

    @classmethod
    def fit(
        cls,
        cases: Sequence[Case],
        labels: Sequence[int],
        settings: Settings,
        classes: Sequence[str] = CLASSES,
    ) -> Self:
        from spamnb.models.tabular.states import tabulate

        sample = tabulate(cases, labels, settings, TOKENS, STATES, classes)
        if not settings.classic:
            sample = sample.selective()
        return cls({"cases": sample.cases(), "variables": sample.tallies()}, settings)

    def terms(self, case: Case) -> Iterator[Term]:
        tokens = token_set(case.tokens)
        for variable, by_class in self.counts:
            if (state := variable.state(case.attributes, tokens)) is not None:
                rows = (by_class[name] for name in self.classes)
                logs = [math.log(self.likelihood(row[state], sum(row), len(row))) for row in rows]
                yield partial(variable.describe, state), logs
