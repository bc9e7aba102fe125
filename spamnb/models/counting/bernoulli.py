"""Bernoulli naive Bayes (McCallum and Nigam, 1998): each known token is present or absent."""

import math
from array import array
from collections.abc import Sequence
from typing import Any

from spamnb.models.base import Case, Evidence, Scores, Settings
from spamnb.models.counting._counts import Counts
from spamnb.models.counting._vocabulary import Vocabulary
from spamnb.models.counting._weighted import distinct
from spamnb.models.counting.model import CountingModel, Ratio

# Without `classic`, each class also counts this share of all messages, as if they had no token.
# Otherwise the tokens of the heavier class all seem rare, so its messages are misjudged more often,
# which gives that class still more weight.
_EMPTY_SHARE = 0.3
# With many small classes, Laplace's 1 drowns the counts.
_SORTING_ALPHA = 0.01


class Bernoulli(CountingModel):
    """Scores a message as one with no tokens, then corrects for each that it has.

    The score of no tokens is the same for every message, so without `classic` it is left to the
    offset of the calibration. A sorter always has the textbook's counts, and damps their scores.
    """

    # By column, the log probability of a message with no tokens, up to a constant.
    _all_absent: list[float] | None = None
    _empty_share = _EMPTY_SHARE

    def __init__(self, settings: Settings, vocabulary: Vocabulary, classes: Sequence[str] = ()):
        self._is_damped = bool(classes) and not settings.classic
        if self._is_damped:
            settings = settings._replace(classic=True, alpha=settings.alpha or _SORTING_ALPHA)
        super().__init__(settings, vocabulary, classes)

    def _size(self, column: int) -> float:
        empty = 0 if self.settings.classic else self._empty_share * sum(self.cases)
        return self.cases[column] + empty

    def denominator(self, column: int) -> float:
        return self._size(column) / self.unit + 2 * self.alpha

    def numbers(self, case: Case, add: bool = False) -> "array[int]":
        numbers = super().numbers(case, add)
        return distinct(numbers) if self.sorts or self.settings.tokens == "words" else numbers

    def scores(self, case: Case) -> Scores:
        # Tokens are far from independent: n of them say about as much as sqrt(n) independent ones.
        known = sum(map(bool, self.counts.column(self.numbers(case), 0))) if self._is_damped else 0
        return {name: each / math.sqrt(known + 1) for name, each in super().scores(case).items()}

    def ratio(self, column: int = 1) -> Ratio:
        return self.alpha * self.unit, 0.0, (self._size(0), self._size(column))

    def baseline(self, column: int = 1) -> list[Evidence]:
        logs = self._logs_of_no_tokens()
        return [*super().baseline(column), Evidence("(absent tokens)", logs[column] - logs[0])]

    def _logs_of_no_tokens(self) -> list[float]:
        self._all_absent = self._all_absent or [
            math.fsum(
                tokens * math.log((cases - count + self.alpha) / (cases + 2 * self.alpha))
                for count, tokens in enumerate(self.counts.histogram(column, cases))
                if tokens
            )
            for column, cases in enumerate(self.cases)
        ]
        return self._all_absent

    def count(self, numbers: "array[int]", label: int, weight: int) -> None:
        super().count(numbers, label, weight)
        self._all_absent = None

    def parameters(self) -> dict[str, Any]:
        if not self.settings.classic:
            return super().parameters() | {"empty_share": self._empty_share}
        if not self.sorts:
            return super().parameters() | {"log_odds_of_no_tokens": self.baseline()[1].weight}
        logs = self.by_class(self._logs_of_no_tokens())
        return super().parameters() | {"log_probability_of_no_tokens": logs}

    def restore(self, parameters: dict[str, Any], counts: Counts) -> None:
        super().restore(parameters, counts)
        # A table that has none was calibrated without it.
        self._empty_share = float(parameters.get("empty_share", 0))
        if self.sorts:
            self._all_absent = self.by_column(parameters["log_probability_of_no_tokens"])
        elif self.settings.classic:
            self._all_absent = [0.0, float(parameters["log_odds_of_no_tokens"])]
