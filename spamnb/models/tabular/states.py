"""Cases as the states of variables. Only fitting imports this."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spamnb.models.base import CLASSES, Attributes, Case, Settings
from spamnb.models.clauses import category, number, token_set
from spamnb.models.tabular.bins import cuts, entropy
from spamnb.models.tabular.token_selection import complementary, informative
from spamnb.models.tabular.variables import Variable

MISSING = -1
CANDIDATE_TOKENS = 3000
# Matrix products take this many cases at a time, so that their memory does not grow.
BATCH = 2048
TEMPERATURE = 3
PASSES = 3

States = NDArray[np.signedinteger[Any]]


class Sample(NamedTuple):
    variables: list[Variable]
    # For each variable, its state in each case.
    states: list[States]
    labels: NDArray[np.intp]
    classes: Sequence[str]

    def table(self, states: States, size: int) -> NDArray[np.intp]:
        """A row for each class and a column for each state."""
        cells = (self.labels * size + states)[states != MISSING]
        return np.bincount(cells, minlength=len(self.classes) * size).reshape(-1, size)

    def by_class(self, counts: NDArray[np.intp]) -> dict[str, Any]:
        return dict(zip(self.classes, counts.tolist(), strict=True))

    def cases(self) -> dict[str, int]:
        return self.by_class(np.bincount(self.labels, minlength=len(self.classes)))

    def tallies(self) -> list[dict[str, Any]]:
        """Each variable as it is stored: by class, how many cases have each state."""
        return [
            variable.parameters() | {"counts": self.by_class(self.table(states, variable.size))}
            for variable, states in zip(self.variables, self.states, strict=True)
        ]

    def selective(self) -> "Sample":
        """Without the variables that naive Bayes does better without (Langley and Sage, 1994).

        Those mostly repeat others, whose evidence it would count twice. For two classes only.
        """
        if not self.variables:
            return self
        ham, spam = self.cases().values()
        log_odds = np.log(spam / ham) + sum(map(self._log_ratios, range(len(self.variables))))
        # Tempered, since naive Bayes is far too sure of itself for its log loss to be a fair judge.
        toward_error = np.where(self.labels, -1, 1) / TEMPERATURE
        loss = np.logaddexp(0, toward_error * log_odds).sum()
        is_kept = [True] * len(self.variables)
        for index in [*reversed(range(len(is_kept)))] * PASSES:
            tried = log_odds + self._log_ratios(index) * (-1 if is_kept[index] else 1)
            if (tried_loss := np.logaddexp(0, toward_error * tried).sum()) < loss:
                log_odds, loss, is_kept[index] = tried, tried_loss, not is_kept[index]
        variables, states = compress(self.variables, is_kept), compress(self.states, is_kept)
        return self._replace(variables=list(variables), states=list(states))

    def _log_ratios(self, variable: int) -> NDArray[np.float64]:
        """What one variable adds to each case's log odds, counted without that case.

        Otherwise a column of names would seem to be all that is needed.
        """
        states = self.states[variable]
        counts = self.table(states, self.variables[variable].size) + 0.1
        own = np.array([self.labels == 0, self.labels == 1]) & (states != MISSING)
        ham, spam = (counts[:, states] - own) / (counts.sum(1, keepdims=True) - own)
        return np.where(states == MISSING, 0.0, np.log(spam / ham))


def batches(cases: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    return (cases[start : start + BATCH] for start in range(0, len(cases), BATCH))


def tabulate(
    cases: Sequence[Case],
    labels: Sequence[int],
    settings: Settings,
    max_tokens: int,
    max_states: int = 2000,
    classes: Sequence[str] = CLASSES,
) -> Sample:
    """The most informative attributes, up to `max_states` in all, then tokens."""
    empty = Sample([], [], np.array(labels, np.intp), classes)
    if len(set(labels)) < 2:
        return empty
    # Among more classes, each one's best tokens sort mail better than complementary ones do.
    most = CANDIDATE_TOKENS if len(classes) == 2 else max_tokens
    wanted = min(most, settings.top_tokens or most)
    tokens = informative(cases, labels, settings.min_messages, wanted)
    rows = {token: row for row, token in enumerate(tokens)}
    present = np.zeros((len(tokens), len(cases)), np.int8)
    attributes = [case.attributes for case in cases]
    for column, case in enumerate(cases):
        present[[rows[token] for token in rows.keys() & token_set(case.tokens)], column] = 1

    # No one attribute, such as a column of names, may crowd out the others.
    found = [
        (variable, _states(variable, attributes))
        for variable in _variables(attributes, labels, max_categories=max_states // 50)
    ]
    found.sort(key=lambda pair: -_gain(empty.table(pair[1], pair[0].size)))
    del found[int((np.cumsum([variable.size for variable, _ in found]) <= max_states).sum()) :]
    for row in complementary(present, labels, max_tokens):
        found.append((Variable(tokens[row]), present[row]))
    return empty._replace(variables=[v for v, _ in found], states=[states for _, states in found])


def _variables(
    attributes: list[Attributes], labels: Sequence[int], max_categories: int
) -> Iterator[Variable]:
    for name in sorted({name for each in attributes for name in each}):
        numbers = [number(each, name) for each in attributes]
        known = list(compress(labels, (value is not None for value in numbers)))
        if ends := cuts([value for value in numbers if value is not None], known):
            yield Variable(name, cuts=ends)
        if len(known) == len(numbers):
            continue
        seen = Counter(value for each in attributes if (value := category(each, name)) is not None)
        if len(seen) > 1:
            commonest = sorted(seen, key=lambda value: (-seen[value], value))[:max_categories]
            yield Variable(name, categories=sorted(commonest))


def _states(variable: Variable, attributes: list[Attributes]) -> States:
    states = (variable.state(each, ()) for each in attributes)
    return np.array([MISSING if state is None else state for state in states], np.int16)


def _gain(counts: NDArray[np.intp]) -> float:
    return round(float(entropy(counts.sum(1)) - entropy(counts).sum()), 6)
