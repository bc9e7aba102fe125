"""What the multinomial and Bernoulli kinds share: counts of tokens, and scores summed from them.

With `classic`, every message counts once and the score is the textbook's. Otherwise a message
counts by how wrong the model was about it, and the score is tempered section by section.
"""

import math
from abc import abstractmethod
from array import array
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from spamnb.models.base import CLASSES, Case, Evidence, Scores, Settings
from spamnb.models.contract import Model
from spamnb.models.counting import _weighted as weighted
from spamnb.models.counting._counts import Counts
from spamnb.models.counting._vocabulary import Vocabulary

# How `Counts` makes a log ratio of a token's counts: its `alpha`, `shift` and `cases`.
Ratio = tuple[float, float, tuple[float, float] | None]


class CountingModel(Model):
    """A kind fills in what a token's count is a share of, and the log ratios that follow.

    A class is scored by comparing its column of counts with the first. In a verdict's model that
    is ham. In a sorter's it counts all messages, which shifts every class's score alike.
    """

    # Without `classic`, counts are kept as whole multiples of one over this.
    unit = weighted.UNIT
    section_weights = weighted.SECTION_WEIGHTS

    def __init__(self, settings: Settings, vocabulary: Vocabulary, classes: Sequence[str] = ()):
        """An empty model: a sorter's if it is given `classes`, and else a verdict's."""
        self.settings, self.sorts, self.classes = settings, bool(classes), classes or CLASSES
        self.counts = Counts(vocabulary, 0, self.sorts + len(self.classes))
        # The column of each class.
        self.columns = {name: self.sorts + label for label, name in enumerate(self.classes)}
        self.unit = 1 if settings.classic else self.unit
        self.alpha = settings.alpha or (1.0 if settings.classic else weighted.ALPHA)
        # By column, the summed weights of the cases.
        self.cases = [0] * self.counts.width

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
        numbers = self.numbers(case)
        return {name: self.score_numbers(numbers, at) for name, at in self.columns.items()}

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
            list(self.section_weights.values()),
            self.cases[0],
            partial(self.counts.strongest_run, numbers, *ratio),
        )

    def evidence(self, case: Case) -> list[Evidence]:
        numbers = self.numbers(case)
        if self.settings.classic:
            return self.baseline() + self._token_evidence((number, 1.0) for number in numbers)
        reading = self._most_spam_like(numbers)
        sections = zip(self.section_weights.values(), reading.starts, reading.stops, strict=True)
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
            self.counts.add(weighted.counted(numbers), self.sorts + label, weight)
            self.cases[self.sorts + label] += weight
            if self.sorts:
                self.counts.add(weighted.distinct(numbers), 0, weight)

    def by_class(self, by_column: Sequence[float]) -> dict[str, float]:
        return {name: by_column[at] / self.unit for name, at in self.columns.items()}

    def by_column(self, by_class: dict[str, float]) -> list[float]:
        return [0.0] * self.sorts + [by_class[name] * self.unit for name in self.classes]

    def parameters(self) -> dict[str, Any]:
        return {
            "alpha": self.alpha,
            "vocabulary": self.counts.known,
            "message_totals": self.by_class(self.cases),
            "token_totals": self.by_class(self.counts.totals),
            **({} if self.settings.classic else {"section_weights": self.section_weights}),
        }

    def restore(self, parameters: dict[str, Any], counts: Counts) -> None:
        """The totals come from the parameters, so that a case's own rows are enough to score it."""
        self.counts, self.alpha = counts, float(parameters["alpha"])
        if not 0 < self.alpha < math.inf:
            raise ValueError("alpha is out of range")
        # A sorter from 2.0 has only those totals that its kind scores by.
        absent = dict.fromkeys(self.classes, 0) if self.sorts else {}
        self.cases, counts.totals = (
            list(map(round, self.by_column(parameters.get(name, absent))))
            for name in ("message_totals", "token_totals")
        )
        counts.known = int(parameters["vocabulary"])
        if not self.settings.classic:
            stored = parameters["section_weights"]
            self.section_weights = {name: float(stored[name]) for name in self.section_weights}
