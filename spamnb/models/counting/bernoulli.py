"""Bernoulli naive Bayes (McCallum and Nigam, 1998): each known token is present or absent."""

import math
from array import array
from collections.abc import Sequence
from typing import Any, Self

from spamnb.models.base import Case, Evidence, Scores, Settings
from spamnb.models.contract import RowReader
from spamnb.models.counting._counts import Counts
from spamnb.models.counting.model import CountingModel, Ratio, distinct

# Without `classic`, each class also counts this share of all messages, as if they had no token.
# Or else a class that outweighs the other has all its tokens seem rare, is misjudged more often,
# and so gains still more weight.
_EMPTY_SHARE = 0.3
# With many small classes, Laplace's 1 drowns the counts.
_SORTING_ALPHA = 0.01


class Bernoulli(CountingModel):
    """Scores a message as one with no tokens, then corrects for each that it has.

    The score of no tokens is the same for every message, so without `classic` it is left to the
    offset of the calibration.
    """

    # By column, the log probability of a message with no tokens, up to a constant.
    _all_absent: list[float] | None = None
    _empty_share = _EMPTY_SHARE

    def _size(self, column: int) -> float:
        empty = 0 if self.settings.classic else self._empty_share * sum(self.cases)
        return self.cases[column] + empty

    def denominator(self, column: int) -> float:
        return self._size(column) / self.unit + 2 * self.alpha

    def numbers(self, case: Case, add: bool = False) -> "array[int]":
        numbers = super().numbers(case, add)
        return distinct(numbers) if self.settings.tokens == "words" else numbers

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

    def needs_all_rows(self) -> bool:
        return self.settings.classic

    def count(self, numbers: "array[int]", label: int, weight: int) -> None:
        super().count(numbers, label, weight)
        self._all_absent = None

    def parameters(self) -> dict[str, Any]:
        if not self.settings.classic:
            return super().parameters() | {"empty_share": self._empty_share}
        if not self.columns.start:
            return super().parameters() | {"log_odds_of_no_tokens": self.baseline()[1].weight}
        logs = self.by_class(self._logs_of_no_tokens())
        return super().parameters() | {"log_probability_of_no_tokens": logs}

    @classmethod
    def restore(cls, parameters: dict[str, Any], settings: Settings, read: RowReader) -> Self:
        model = super().restore(parameters, settings, read)
        # A table that has none was calibrated without it.
        model._empty_share = float(parameters.get("empty_share", 0))
        if model.columns.start:
            model._all_absent = model.by_column(parameters["log_probability_of_no_tokens"])
        elif settings.classic:
            model._all_absent = [0.0, float(parameters["log_odds_of_no_tokens"])]
        return model


class DampedBernoulli(Bernoulli):
    """A sorter's model without `classic`: the textbook's counts, and scores that are less sure."""

    def __init__(self, settings: Settings, counts: Counts, classes: Sequence[str]) -> None:
        alpha = settings.alpha or _SORTING_ALPHA
        super().__init__(settings._replace(classic=True, alpha=alpha), counts, classes)

    @staticmethod
    def unit_for(settings: Settings) -> int:
        return 1

    def numbers(self, case: Case, add: bool = False) -> "array[int]":
        return distinct(super().numbers(case, add))

    def scores(self, case: Case) -> Scores:
        # Tokens are far from independent: n of them say about as much as sqrt(n) independent ones.
        known = sum(map(bool, self.counts.column(self.numbers(case), 0)))
        return {name: each / math.sqrt(known + 1) for name, each in super().scores(case).items()}
