"""Naive Bayes with a normal distribution for each class and numeric attribute."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

from spamnb.models.base import CLASSES, Case, Evidence, Settings
from spamnb.models.clauses import Condition, number
from spamnb.models.contract import AttributeModel
from spamnb.models.tabular.variables import likelihood, prior

# As in scikit-learn, this share of the largest variance is added to every variance.
CLASSIC_SMOOTHING = 1e-9
# How far each class's variance is drawn toward the variance that the classes share.
POOLING = 0.9
SMALLEST_VARIANCE = 1e-12
# Squares of differences must not overflow.
LARGEST_VALUE = 1e100
# An attribute that hardly varied in the fit must not outweigh all the others.
LARGEST_WEIGHT = 10.0


class Moments(NamedTuple):
    cases: int = 0
    mean: float = 0.0
    variance: float = 0.0

    def step(self, value: float, weight: int) -> "Moments":
        """Welford's update. A negative weight takes a value back."""
        cases = self.cases + weight
        if cases <= 0:
            return Moments()
        mean = self.mean + weight * (value - self.mean) / cases
        before = self.variance * self.cases
        squares = before + weight * (value - self.mean) * (value - mean)
        # When taking back leaves equal values, all that remains is rounding error.
        return Moments(cases, mean, squares / cases if squares > 1e-13 * before else 0.0)

    def log_density(self, value: float, variance: float) -> float:
        return -(math.log(variance) + (value - self.mean) ** 2 / variance) / 2


class Gaussian(AttributeModel):
    """Categories, which have no mean, are counted as the categorical kind counts them."""

    def __init__(self, settings: Settings) -> None:
        self.classic = settings.classic
        self.alpha = 1.0 if settings.alpha is None else settings.alpha
        self.cases = dict.fromkeys(CLASSES, 0)
        # By attribute, then class.
        self.numbers: dict[str, dict[str, Moments]] = {}
        # By attribute, then class, then category.
        self.categories: dict[str, dict[str, dict[str, int]]] = {}

    @classmethod
    def fit(cls, cases: Sequence[Case], is_spam: Sequence[bool], settings: Settings) -> Self:
        model = cls(settings)
        for case, label in zip(cases, is_spam, strict=True):
            model.learn(case, label)
        return model

    @classmethod
    def restore(cls, parameters: dict[str, Any], settings: Settings, read: object) -> Self:
        model = cls(settings)
        model.cases = dict(parameters["cases"])
        for name, classes in parameters["numbers"].items():
            model.numbers[name] = {label: Moments(**classes[label]) for label in CLASSES}
        for name, classes in parameters["categories"].items():
            model.categories[name] = {label: dict(classes[label]) for label in CLASSES}
        return model

    def parameters(self) -> dict[str, Any]:
        return {
            "cases": dict(self.cases),
            "scale": "linear" if self.classic else "cube root",
            "numbers": {
                name: {label: classes[label]._asdict() for label in CLASSES}
                for name, classes in sorted(self.numbers.items())
            },
            "categories": {
                name: {label: dict(sorted(classes[label].items())) for label in CLASSES}
                for name, classes in sorted(self.categories.items())
            },
        }

    def learn(self, case: Case, is_spam: bool) -> int:
        self._step(case, CLASSES[int(is_spam)], 1)
        return 1

    def unlearn(self, case: Case, is_spam: bool, weight: int) -> None:
        if weight:
            self._step(case, CLASSES[int(is_spam)], -weight)

    def evidence(self, case: Case) -> list[Evidence]:
        return [prior(self.cases), *self._of_numbers(case), *self._of_categories(case)]

    def _step(self, case: Case, label: str, weight: int) -> None:
        self.cases[label] = max(0, self.cases[label] + weight)
        for name, value in case.attributes.items():
            if isinstance(value, str):
                counts = self.categories.setdefault(name, {"ham": {}, "spam": {}})
                if (count := counts[label].pop(value, 0) + weight) > 0:
                    counts[label][value] = count
                elif not any(counts.values()):
                    del self.categories[name]
            elif number(case.attributes, name) is not None:
                classes = self.numbers.get(name) or dict.fromkeys(CLASSES, Moments())
                classes[label] = classes[label].step(self._scaled(value), weight)
                self.numbers[name] = classes
                if not (classes["ham"].cases or classes["spam"].cases):
                    del self.numbers[name]

    def _scaled(self, value: float) -> float:
        """Counts and shares are skewed; their cube roots are nearer to normal."""
        value = max(-LARGEST_VALUE, min(value, LARGEST_VALUE))
        return value if self.classic else math.cbrt(value)

    def _of_numbers(self, case: Case) -> Iterator[Evidence]:
        widest = max((_overall_variance(**each) for each in self.numbers.values()), default=0.0)
        smoothing = CLASSIC_SMOOTHING * widest if widest > 1e-80 else SMALLEST_VARIANCE
        for name in sorted(self.numbers):
            ham, spam = self.numbers[name]["ham"], self.numbers[name]["spam"]
            value = number(case.attributes, name)
            if value is None or not (ham.cases and spam.cases):
                continue
            if self.classic:
                own, shared, bound = 1.0, smoothing, math.inf
            else:
                shared = POOLING * _pooled_variance(ham, spam) + SMALLEST_VARIANCE
                own, bound = 1 - POOLING, LARGEST_WEIGHT
            weight = spam.log_density(self._scaled(value), own * spam.variance + shared)
            weight -= ham.log_density(self._scaled(value), own * ham.variance + shared)
            yield Evidence(str(Condition(name, "=", value)), max(-bound, min(weight, bound)))

    def _of_categories(self, case: Case) -> Iterator[Evidence]:
        for name, counts in sorted(self.categories.items()):
            value = case.attributes.get(name)
            in_ham, in_spam = counts["ham"], counts["spam"]
            if (
                isinstance(value, str)
                and in_ham
                and in_spam
                and (value in in_ham or value in in_spam)
            ):
                states = len(in_ham | in_spam)
                ham, spam = (
                    likelihood(each.get(value, 0), sum(each.values()), states, self.alpha)
                    for each in (in_ham, in_spam)
                )
                yield Evidence(str(Condition(name, "=", value)), math.log(spam / ham))


def _pooled_variance(ham: Moments, spam: Moments) -> float:
    return (ham.cases * ham.variance + spam.cases * spam.variance) / (ham.cases + spam.cases)


def _overall_variance(ham: Moments, spam: Moments) -> float:
    share = spam.cases / (ham.cases + spam.cases)
    return _pooled_variance(ham, spam) + share * (1 - share) * (spam.mean - ham.mean) ** 2
