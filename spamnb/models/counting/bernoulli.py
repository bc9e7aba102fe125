"""Bernoulli naive Bayes (McCallum and Nigam, 1998): each known token is present or absent."""

import math
from array import array
from typing import Any, Self

from spamnb.models.base import Case, Evidence, Settings
from spamnb.models.contract import RowReader
from spamnb.models.counting.model import CountingModel, Ratio

# Without `classic`, each class also counts this share of all messages, as if they had no token.
# Or else a class that outweighs the other has all its tokens seem rare, is misjudged more often,
# and so gains still more weight.
_EMPTY_SHARE = 0.3


class Bernoulli(CountingModel):
    """Scores a message as one with no tokens, then corrects for each that it has.

    The score of no tokens is the same for every message, so without `classic` it is left to the
    offset of the calibration.
    """

    _all_absent: float | None = None
    _empty_share = _EMPTY_SHARE

    def _sizes(self) -> tuple[float, float]:
        empty = 0 if self.settings.classic else self._empty_share * sum(self.cases)
        return self.cases[0] + empty, self.cases[1] + empty

    def denominators(self) -> tuple[float, float]:
        ham, spam = (size / self.unit + 2 * self.alpha for size in self._sizes())
        return ham, spam

    def numbers(self, case: Case, add: bool = False) -> "array[int]":
        numbers = super().numbers(case, add)
        return array("i", dict.fromkeys(numbers)) if self.settings.tokens == "words" else numbers

    def ratio(self) -> Ratio:
        return self.alpha * self.unit, 0.0, self._sizes()

    def baseline(self) -> list[Evidence]:
        return [*super().baseline(), Evidence("(absent tokens)", self._log_odds_of_no_tokens())]

    def _log_odds_of_no_tokens(self) -> float:
        if self._all_absent is None:
            ham, spam = (
                math.fsum(
                    tokens * math.log((cases - count + self.alpha) / (cases + 2 * self.alpha))
                    for count, tokens in enumerate(self.counts.histogram(bool(label), cases))
                    if tokens
                )
                for label, cases in enumerate(self.cases)
            )
            self._all_absent = spam - ham
        return self._all_absent

    def count(self, numbers: "array[int]", is_spam: bool, weight: int) -> None:
        super().count(numbers, is_spam, weight)
        self._all_absent = None

    def parameters(self) -> dict[str, Any]:
        if not self.settings.classic:
            return {**super().parameters(), "empty_share": self._empty_share}
        return {**super().parameters(), "log_odds_of_no_tokens": self._log_odds_of_no_tokens()}

    @classmethod
    def restore(cls, parameters: dict[str, Any], settings: Settings, read: RowReader) -> Self:
        model = super().restore(parameters, settings, read)
        # A table that has none was calibrated without it.
        model._empty_share = float(parameters.get("empty_share", 0))
        if settings.classic:
            model._all_absent = float(parameters["log_odds_of_no_tokens"])
        return model
