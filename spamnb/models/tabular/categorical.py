"""Naive Bayes on categories, binned numbers and the presence of a few tokens."""

import math
from collections.abc import Sequence
from typing import Any, Self

from spamnb.models.base import CLASSES, Case, Evidence, Settings
from spamnb.models.clauses import token_set
from spamnb.models.contract import AttributeModel
from spamnb.models.tabular.variables import Variable, likelihood, prior

TOKENS = 400
STATES = 1_000_000


class Categorical(AttributeModel):
    def __init__(
        self,
        cases: dict[str, int],
        counts: list[tuple[Variable, dict[str, list[int]]]],
        settings: Settings,
    ) -> None:
        self.cases = cases
        # For each variable, by class, how many cases had each state.
        self.counts = counts
        usual = 1.0 if settings.classic else 0.1
        self.alpha = usual if settings.alpha is None else settings.alpha

    @classmethod
    def fit(cls, cases: Sequence[Case], is_spam: Sequence[bool], settings: Settings) -> Self:
        from spamnb.models.tabular.states import tabulate

        sample = tabulate(cases, is_spam, settings, TOKENS, STATES)
        if not settings.classic:
            sample = sample.selective()
        counts = [(each, sample.counts(index)) for index, each in enumerate(sample.variables)]
        return cls(sample.cases(), counts, settings)

    @classmethod
    def restore(cls, parameters: dict[str, Any], settings: Settings, read: object) -> Self:
        counts = [(Variable.load(each), each["counts"]) for each in parameters["variables"]]
        return cls(parameters["cases"], counts, settings)

    def parameters(self) -> dict[str, Any]:
        variables = [{**each.parameters(), "counts": counts} for each, counts in self.counts]
        return {"cases": self.cases, "variables": variables}

    def evidence(self, case: Case) -> list[Evidence]:
        tokens = token_set(case.tokens)
        terms = [prior(self.cases)]
        for variable, counts in self.counts:
            state = variable.state(case.attributes, tokens)
            if state is not None:
                ham, spam = (
                    likelihood(counts[name][state], sum(counts[name]), variable.size, self.alpha)
                    for name in CLASSES
                )
                terms.append(Evidence(variable.describe(state), math.log(spam / ham)))
        return terms
