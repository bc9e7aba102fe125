"""What the multinomial and Bernoulli kinds share: counts of tokens, and scores summed from them.

With `classic`, every message counts once and the score is the textbook's. Otherwise a message
counts by how wrong the model was about it, and the score is tempered section by section.
"""

import math
from abc import abstractmethod
from array import array
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Self

from spamnb.models.base import CLASSES, Case, Evidence, Scores, Settings
from spamnb.models.contract import Model, RowReader
from spamnb.models.counting import _weighted as weighted
from spamnb.models.counting._counts import Counts

# How `Counts` makes a log ratio of a token's counts: its `alpha`, `shift` and `cases`.
Ratio = tuple[float, float, tuple[float, float] | None]


class CountingModel(Model):
    """A kind fills in what a token's count is a share of, and the log ratios that follow.

    A class is scored by comparing its column of counts with the first. In a verdict's model that
    is ham. In a sorter's it counts all messages, which shifts every class's score alike.
    """

    sections = weighted.SECTION_WEIGHTS

    def __init__(
        self, settings: Settings, counts: Counts, classes: Sequence[str] = CLASSES
    ) -> None:
        self.settings, self.counts, self.classes = settings, counts, classes
        # The column of each class.
        self.columns = range(counts.width - len(classes), counts.width)
        self.unit = self.unit_for(settings)
        self.alpha = settings.alpha or (1.0 if settings.classic else weighted.ALPHA)
        self.section_weights = list(self.sections.values())
        # By column, the summed weights of the cases.
        self.cases = [0] * counts.width

    @staticmethod
    def unit_for(settings: Settings) -> int:
        """Counts are kept as whole multiples of one over this."""
        return 1 if settings.classic else weighted.UNIT

    @abstractmethod
    def denominator(self, column: int) -> float:
        """The D in P(token | class) = (count + alpha) / D."""

    @abstractmethod
    def ratio(self, column: int = 1) -> Ratio:
        """How to tell what a token that is present says."""

    def baseline(self, column: int = 1) -> list[Evidence]:
        """What the textbook adds to every score."""
        return [Evidence("(prior)", math.log(max(self.cases[column], 1) / max(self.cases[0], 1)))]

    def numbers(self, case: Case, add: bool = False) -> "array[int]":
        return self.counts.vocabulary.numbers(case.tokens, add)

    def scores(self, case: Case) -> Scores:
        scores = map(partial(self.score_numbers, self.numbers(case)), self.columns)
        return dict(zip(self.classes, scores, strict=True))

    def score(self, case: Case) -> float:
        return self.score_numbers(self.numbers(case))

    def score_numbers(self, numbers: "array[int]", column: int = 1) -> float:
        if self.settings.classic:
            sums = self.counts.sum_ratios(numbers, *self.ratio(column), column)
            return sum(term.weight for term in self.baseline(column)) + sum(row[0] for row in sums)
        return self._most_spam_like(numbers).score() if column else 0.0

    def _most_spam_like(self, numbers: "array[int]") -> weighted.Reading:
        ratio = self.ratio()
        return weighted.most_spam_like(
            self.counts.sum_ratios(numbers, *ratio),
            self.section_weights,
            self.cases[0],
            partial(self.counts.strongest_run, numbers, *ratio),
        )

    def evidence(self, case: Case) -> list[Evidence]:
        numbers = self.numbers(case)
        if self.settings.classic:
            return self.baseline() + self._token_evidence((number, 1.0) for number in numbers)
        reading = self._most_spam_like(numbers)
        sections = zip(self.section_weights, reading.starts, reading.stops, strict=True)
        terms = self._token_evidence(
            (number, weighted.strength(weight, stop - start))
            for weight, start, stop in sections
            for number in numbers[start:stop]
        )
        padding = {"(suspected padding)": reading.discount, "(buried pitch)": reading.pitch}
        others = {**padding, "(not the usual reading)": reading.doubt}
        return terms + [Evidence(name, weight) for name, weight in others.items() if weight]

    def _token_evidence(self, factors: Iterable[tuple[int, float]]) -> list[Evidence]:
        """For each known token, its log ratio times its factors."""
        weights: dict[int, float] = {}
        ratio = self.ratio()
        for number, factor in factors:
            log_ratio, is_known, _ = self.counts.sum_ratios(array("i", [number]), *ratio)[0]
            if is_known:
                weights[number] = weights.get(number, 0.0) + factor * log_ratio
        token = self.counts.vocabulary.token
        return [Evidence(token(number).decode(), weight) for number, weight in weights.items()]

    def learn(self, case: Case, label: int) -> int:
        if self.settings.selects_tokens:
            return 0
        numbers = self.numbers(case, add=True)
        if self.settings.classic or not self.cases[not label]:
            weight = self.unscored_weight(numbers)
        else:
            weight = self.weigh(numbers, label)[1]
        self.count(numbers, label, weight)
        return weight

    def weigh(self, numbers: "array[int]", is_spam: int) -> tuple[float, int]:
        """The score of a case that is yet to be counted, and the weight that it is due."""
        score = self.score_numbers(numbers)
        return score, weighted.weight(score if is_spam else -score, len(weighted.counted(numbers)))

    def unscored_weight(self, numbers: "array[int]") -> int:
        """A case's weight where there is no score to go by: with `classic`, or only one class."""
        return 1 if self.settings.classic else weighted.weight(0, len(weighted.counted(numbers)))

    def unlearn(self, case: Case, label: int, weight: int) -> None:
        self.count(self.numbers(case), label, -weight)

    def count(self, numbers: "array[int]", label: int, weight: int) -> None:
        if weight:
            self.counts.add(weighted.counted(numbers), self.columns[label], weight)
            self.cases[self.columns[label]] += weight
            if self.columns.start:
                self.counts.add(distinct(numbers), 0, weight)

    def by_class(self, by_column: Sequence[float]) -> dict[str, float]:
        return {
            c: by_column[n] / self.unit for c, n in zip(self.classes, self.columns, strict=True)
        }

    def by_column(self, by_class: dict[str, Any]) -> list[Any]:
        return [0] * self.columns.start + [by_class[name] * self.unit for name in self.classes]

    def parameters(self) -> dict[str, Any]:
        sections = dict(zip(self.sections, self.section_weights, strict=True))
        return {
            "alpha": self.alpha,
            "vocabulary": self.counts.known,
            "message_totals": self.by_class(self.cases),
            "token_totals": self.by_class(self.counts.totals),
            **({} if self.settings.classic else {"section_weights": sections}),
        }

    @classmethod
    def restore(cls, parameters: dict[str, Any], settings: Settings, read: RowReader) -> Self:
        """The totals come from the parameters, so that a case's own rows are enough to score it."""
        known, classes = int(parameters["vocabulary"]), stored_classes(parameters)
        model = cls(settings, read(cls.unit_for(settings), known), classes)
        model.alpha, model.counts.known = float(parameters["alpha"]), known
        if not 0 < model.alpha < math.inf:
            raise ValueError("alpha is out of range")
        # A sorter from 2.0 has only those totals that its kind scores by.
        absent = dict.fromkeys(classes, 0) if model.columns.start else {}
        model.cases, model.counts.totals = (
            list(map(round, model.by_column(parameters.get(name, absent))))
            for name in ("message_totals", "token_totals")
        )
        if not model.settings.classic:
            stored = parameters["section_weights"]
            model.section_weights = [float(stored[name]) for name in cls.sections]
        return model


def stored_classes(parameters: dict[str, Any]) -> list[str]:
    return sorted(parameters.get("message_totals") or parameters["token_totals"])


def distinct(numbers: "array[int]") -> "array[int]":
    return array("i", dict.fromkeys(numbers))
