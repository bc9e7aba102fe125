"""Multinomial and Bernoulli naive Bayes on plain counts.

A score starts as if no token had been seen in the class, so only counts above zero are visited.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Self

from spamnb.models.base import Case, Settings
from spamnb.models.sorting.contract import ClassModel, Row, RowFinder, Scores

# With many small classes, Laplace's 1 drowns the counts.
_SMALL_ALPHA = 0.01


class _Counting(ClassModel):
    def __init__(self, totals: dict[str, Any], settings: Settings, find: RowFinder) -> None:
        self._totals, self._classic, self._find = totals, settings.classic, find

    @classmethod
    def restore(cls, parameters: dict[str, Any], settings: Settings, find: RowFinder) -> Self:
        return cls(parameters, settings, find)

    def parameters(self) -> dict[str, Any]:
        return self._totals

    def _known(self, case: Case) -> Iterator[tuple[int, dict[str, float]]]:
        """For each known token, how often the case has it, and its counts."""
        for token, times in _tokens(case).items():
            if row := self._find(token):
                yield times, row[1]


class Multinomial(_Counting):
    @classmethod
    def fit(cls, cases: Sequence[Case], names: Sequence[str], settings: Settings) -> Self:
        rows = _count(cases, names, settings, repeats=True)
        tokens = dict.fromkeys(sorted(set(names)), 0.0)
        for _, counts in rows.values():
            for name, count in counts.items():
                tokens[name] += count
        model = cls(_totals(rows, names, settings) | {"token_totals": tokens}, settings, rows.get)
        model.rows = rows
        return model

    def scores(self, case: Case) -> Scores:
        alpha, known = self._totals["alpha"], list(self._known(case))
        room, length = alpha * max(1, self._totals["vocabulary"]), sum(n for n, _ in known)
        scores = {
            name: math.log(cases)
            + length * math.log(alpha / (self._totals["token_totals"][name] + room))
            for name, cases in self._totals["message_totals"].items()
        }
        for times, counts in known:
            for name, count in counts.items():
                scores[name] += times * math.log1p(count / alpha)
        return scores


class Bernoulli(_Counting):
    @classmethod
    def fit(cls, cases: Sequence[Case], names: Sequence[str], settings: Settings) -> Self:
        rows = _count(cases, names, settings, repeats=False)
        totals = _totals(rows, names, settings)
        alpha, sizes = totals["alpha"], totals["message_totals"]
        none = {c: len(rows) * math.log((n + alpha) / (n + 2 * alpha)) for c, n in sizes.items()}
        for _, counts in rows.values():
            for name, count in counts.items():
                none[name] += math.log1p(-count / (sizes[name] + alpha))
        model = cls(totals | {"log_probability_of_no_tokens": none}, settings, rows.get)
        model.rows = rows
        return model

    def scores(self, case: Case) -> Scores:
        alpha, sizes = self._totals["alpha"], self._totals["message_totals"]
        known = list(self._known(case))
        scores = {
            name: math.log(cases)
            + self._totals["log_probability_of_no_tokens"][name]
            + len(known) * math.log(alpha / (cases + alpha))
            for name, cases in sizes.items()
        }
        for _, counts in known:
            for name, count in counts.items():
                absent = math.log1p(-count / (sizes[name] + alpha))
                scores[name] += math.log1p(count / alpha) - absent
        # Tokens are far from independent: n of them say about as much as sqrt(n) independent ones.
        damping = 1 if self._classic else math.sqrt(len(known) + 1)
        return {name: score / damping for name, score in scores.items()}


def _tokens(case: Case) -> Counter[bytes]:
    return Counter(filter(None, case.tokens.split(b"\n")))


def _totals(rows: dict[bytes, Row], names: Sequence[str], settings: Settings) -> dict[str, Any]:
    return {
        "alpha": settings.alpha or (1.0 if settings.classic else _SMALL_ALPHA),
        "vocabulary": len(rows),
        "message_totals": dict(sorted(Counter(names).items())),
    }


def _count(
    cases: Sequence[Case], names: Sequence[str], settings: Settings, repeats: bool
) -> dict[bytes, Row]:
    sizes = Counter(names)
    present = {name: Counter[bytes]() for name in sorted(sizes)}
    counted = {name: Counter[bytes]() for name in present} if repeats else present
    for case, name in zip(cases, names, strict=True):
        tokens = _tokens(case)
        present[name].update(tokens.keys())
        if repeats:
            counted[name].update(tokens)
    having: dict[bytes, dict[str, int]] = {}
    for name, tokens in present.items():
        for token, messages in tokens.items():
            having.setdefault(token, {})[name] = messages

    def entropy_left(token: bytes) -> tuple[float, bytes]:
        """Of the class, given whether a case has the token, up to a constant."""
        total = sum(having[token].values())
        left = _nats(total) + _nats(len(names) - total)
        for name, messages in having[token].items():
            left -= _nats(messages) + _nats(sizes[name] - messages) - _nats(sizes[name])
        return round(left, 9), token

    kept = [token for token in having if sum(having[token].values()) >= settings.min_messages]
    if settings.top_tokens:
        kept = sorted(kept, key=entropy_left)[: settings.top_tokens]
    return {t: (sum(having[t].values()), {c: counted[c][t] for c in having[t]}) for t in kept}


def _nats(count: int) -> float:
    return count * math.log(count) if count else 0.0
