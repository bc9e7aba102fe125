"""What the multinomial and Bernoulli kinds share: counts of tokens, and scores summed from it.

With `classic`, every message counts once and the score is the textbook's. Otherwise a message
counts by how wrong the model was about it, and the score is tempered section by section.
"""

import math
from abc import abstractmethod
from array import array
from collections.abc import Iterable
from functools import partial
from typing import Any, Self

from spamnb.models.base import CLASSES, Case, Evidence, Settings
from spamnb.models.contract import Model, RowReader, Rows
from spamnb.models.counting import _weighted as weighted
from spamnb.models.counting._counts import Counts

# How `Counts` makes a log ratio of a token's counts: its `alpha`, `shift` and `cases`.
Ratio = tuple[float, float, tuple[float, float] | None]


class CountingModel(Model):
    """A kind fills in what a token's count is a share of, and the log ratios that follow."""

    def __init__(self, settings: Settings, counts: Counts) -> None:
        self.settings = settings
        self.counts = counts
        self.unit = _unit(settings)
        self.alpha = settings.alpha or (1.0 if settings.classic else weighted.ALPHA)
        self.section_weights = list(weighted.SECTION_WEIGHTS.values())
        # The summed weights of the ham and of the spam.
        self.cases = [0, 0]

    @abstractmethod
    def denominators(self) -> tuple[float, float]:
        """For ham and spam, the D in P(token | class) = (count + alpha) / D."""

    @abstractmethod
    def ratio(self) -> Ratio:
        """How to tell what a token that is present says."""

    def baseline(self) -> list[Evidence]:
        """What the textbook adds to every score."""
        return [Evidence("(prior)", math.log(max(self.cases[1], 1) / max(self.cases[0], 1)))]

    def numbers(self, case: Case, add: bool = False) -> "array[int]":
        return self.counts.vocabulary.numbers(case.tokens, add)

    def score(self, case: Case) -> float:
        return self.score_numbers(self.numbers(case))

    def score_numbers(self, numbers: "array[int]") -> float:
        if self.settings.classic:
            sums = self.counts.sum_ratios(numbers, *self.ratio())
            return sum(term.weight for term in self.baseline()) + sum(row[0] for row in sums)
        return self._most_spam_like(numbers).score()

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

    def learn(self, case: Case, is_spam: bool) -> int:
        if self.selects_tokens(self.settings):
            return 0
        numbers = self.numbers(case, add=True)
        if self.settings.classic or not self.cases[not is_spam]:
            weight = self.unscored_weight(numbers)
        else:
            weight = self.weigh(numbers, is_spam)[1]
        self.count(numbers, is_spam, weight)
        return weight

    def weigh(self, numbers: "array[int]", is_spam: bool) -> tuple[float, int]:
        """The score of a case that is yet to be counted, and the weight that it is due."""
        score = self.score_numbers(numbers)
        return score, weighted.weight(score if is_spam else -score, len(weighted.counted(numbers)))

    def unscored_weight(self, numbers: "array[int]") -> int:
        """The textbook's; or that in a model of one class, whose scores say nothing."""
        return 1 if self.settings.classic else weighted.weight(0, len(weighted.counted(numbers)))

    def unlearn(self, case: Case, is_spam: bool, weight: int) -> None:
        self.count(self.numbers(case), is_spam, -weight)

    def count(self, numbers: "array[int]", is_spam: bool, weight: int) -> None:
        if weight:
            self.counts.add(weighted.counted(numbers), is_spam, weight)
            self.cases[is_spam] += weight

    @staticmethod
    def selects_tokens(settings: Settings) -> bool:
        return settings.min_messages > 1 or settings.top_tokens is not None

    def parameters(self) -> dict[str, Any]:
        def by_class(ham: int, spam: int) -> dict[str, float]:
            return {"ham": ham / self.unit, "spam": spam / self.unit}

        sections = dict(zip(weighted.SECTION_WEIGHTS, self.section_weights, strict=True))
        return {
            "alpha": self.alpha,
            "vocabulary": self.counts.known,
            "message_totals": by_class(*self.cases),
            "token_totals": by_class(self.counts.ham_total, self.counts.spam_total),
            **({} if self.settings.classic else {"section_weights": sections}),
        }

    def rows(self) -> Rows:
        denominators = self.denominators()

        def describe(is_spam: bool, units: int) -> tuple[bytes, bytes]:
            count = units / self.unit
            share = (count + self.alpha) / denominators[is_spam]
            return b"%.12g" % count, (b"%.4g" % share).replace(b"e-0", b"e-")

        return self.counts, describe

    @classmethod
    def restore(cls, parameters: dict[str, Any], settings: Settings, read: RowReader) -> Self:
        """The totals come from the parameters, so that a case's own rows are enough to score it."""
        known = int(parameters["vocabulary"])
        model = cls(settings, read(_unit(settings), known))

        def by_class(name: str) -> list[int]:
            return [round(parameters[name][label] * model.unit) for label in CLASSES]

        model.alpha = float(parameters["alpha"])
        if not 0 < model.alpha < math.inf:
            raise ValueError("alpha is out of range")
        model.cases, model.counts.known = by_class("message_totals"), known
        model.counts.ham_total, model.counts.spam_total = by_class("token_totals")
        if not settings.classic:
            stored = parameters["section_weights"]
            model.section_weights = [float(stored[name]) for name in weighted.SECTION_WEIGHTS]
        return model


def _unit(settings: Settings) -> int:
    """Counts are kept as whole multiples of one over this."""
    return 1 if settings.classic else weighted.UNIT
