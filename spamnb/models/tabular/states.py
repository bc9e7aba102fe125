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
from spamnb.models.tabular.selection import complementary, informative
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
    is_spam: NDArray[np.bool_]

    def cases(self) -> dict[str, int]:
        return {name: int((self.is_spam == index).sum()) for index, name in enumerate(CLASSES)}

    def counts(self, variable: int) -> dict[str, list[int]]:
        """By class, how many cases have each state."""
        counts = count(self.states[variable], self.variables[variable].size, self.is_spam)
        return dict(zip(CLASSES, counts.tolist(), strict=True))

    def selective(self) -> "Sample":
        """Without the variables that naive Bayes does better without (Langley and Sage, 1994).

        Those are mostly the ones that repeat others, whose evidence it would count twice.
        """
        if not self.variables:
            return self
        ham, spam = self.cases().values()
        log_odds = np.full(len(self.is_spam), np.log(spam / ham))
        log_odds += sum(map(self._log_ratios, range(len(self.variables))))
        # Tempered, since naive Bayes is far too sure of itself for its log loss to be a fair judge.
        toward_error = np.where(self.is_spam, -1, 1) / TEMPERATURE
        loss = np.logaddexp(0, toward_error * log_odds).sum()
        is_kept = [True] * len(self.variables)
        for index in [*reversed(range(len(is_kept)))] * PASSES:
            tried = log_odds + self._log_ratios(index) * (-1 if is_kept[index] else 1)
            if (tried_loss := np.logaddexp(0, toward_error * tried).sum()) < loss:
                log_odds, loss, is_kept[index] = tried, tried_loss, not is_kept[index]
        variables, states = compress(self.variables, is_kept), compress(self.states, is_kept)
        return Sample(list(variables), list(states), self.is_spam)

    def _log_ratios(self, variable: int) -> NDArray[np.float64]:
        """What one variable adds to each case's log odds, judged by the other cases.

        If a case could vouch for itself, a column of names would seem to be all that is needed.
        """
        states = self.states[variable]
        counts = count(states, self.variables[variable].size, self.is_spam) + 0.1
        own = np.array([~self.is_spam, self.is_spam]) & (states != MISSING)
        ham, spam = (counts[:, states] - own) / (counts.sum(1, keepdims=True) - own)
        return np.where(states == MISSING, 0.0, np.log(spam / ham))


def count(states: States, size: int, is_spam: NDArray[np.bool_]) -> NDArray[np.intp]:
    """A row for each class and a column for each state."""
    cells = (is_spam * size + states)[states != MISSING]
    return np.bincount(cells, minlength=2 * size).reshape(2, size)


def batches(cases: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    return (cases[start : start + BATCH] for start in range(0, len(cases), BATCH))


def tabulate(
    cases: Sequence[Case],
    is_spam: Sequence[bool],
    settings: Settings,
    max_tokens: int,
    max_states: int = 2000,
) -> Sample:
    """The most informative attributes, up to `max_states` in all, then tokens."""
    labels = np.array(is_spam, bool)
    if labels.all() or not labels.any():
        return Sample([], [], labels)
    wanted = min(CANDIDATE_TOKENS, settings.top_tokens or CANDIDATE_TOKENS)
    tokens = informative(cases, is_spam, settings.min_messages, wanted)
    rows = {token: row for row, token in enumerate(tokens)}
    present = np.zeros((len(tokens), len(cases)), np.int8)
    attributes = []
    for column, case in enumerate(cases):
        present[[rows[token] for token in rows.keys() & token_set(case.tokens)], column] = 1
        attributes.append(case.attributes)

    # No one attribute, such as a column of names, may crowd out the others.
    found = [
        (variable, _states(variable, attributes))
        for variable in _variables(attributes, is_spam, max_categories=max_states // 50)
    ]
    found.sort(key=lambda pair: -_gain(pair[0], pair[1], labels))
    del found[int((np.cumsum([variable.size for variable, _ in found]) <= max_states).sum()) :]
    for row in complementary(present, is_spam, max_tokens):
        found.append((Variable(tokens[row]), present[row]))
    return Sample([variable for variable, _ in found], [states for _, states in found], labels)


def _variables(
    attributes: list[Attributes], is_spam: Sequence[bool], max_categories: int
) -> Iterator[Variable]:
    for name in sorted({name for each in attributes for name in each}):
        numbers = [number(each, name) for each in attributes]
        labels = list(compress(is_spam, (value is not None for value in numbers)))
        if ends := cuts([value for value in numbers if value is not None], labels):
            yield Variable(name, cuts=ends)
        if len(labels) == len(numbers):
            continue
        seen = Counter(value for each in attributes if (value := category(each, name)) is not None)
        if len(seen) > 1:
            commonest = sorted(seen, key=lambda value: (-seen[value], value))[:max_categories]
            yield Variable(name, categories=sorted(commonest))


def _states(variable: Variable, attributes: list[Attributes]) -> States:
    states = (variable.state(each, ()) for each in attributes)
    return np.array([MISSING if state is None else state for state in states], np.int16)


def _gain(variable: Variable, states: States, is_spam: NDArray[np.bool_]) -> float:
    ham, spam = count(states, variable.size, is_spam).astype(float)
    gain = entropy(spam.sum(), (ham + spam).sum()) - entropy(spam, ham + spam).sum()
    return round(float(gain), 6)
