"""Naive Bayes with a normal distribution for each class and numeric attribute."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

from spamnb.models.base import CLASSES, Case, Settings
from spamnb.models.clauses import Condition, number
from spamnb.models.tabular.categorical import Categorical
from spamnb.models.tabular.naive_bayes import NaiveBayes, Term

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


class Gaussian(NaiveBayes):
    """Categories, which have no mean, are counted as the categorical kind counts them."""

    def __init__(self, parameters: dict[str, Any], settings: Settings) -> None:
        # A sorter from 2.0 stored and smoothed its categories as the categorical kind does.
        if variables := parameters.get("variables", ()):
            self.usual_alpha = Categorical.usual_alpha
        super().__init__(parameters, settings)
        # By attribute, then label.
        self.numbers = {
            name: [Moments(**classes[each]) for each in self.classes]
            for name, classes in parameters["numbers"].items()
        }
        # By attribute, then label, then category.
        self.categories: dict[str, list[dict[str, int]]] = {
            name: [dict(classes[each]) for each in self.classes]
            for name, classes in parameters.get("categories", {}).items()
        }
        for old in variables:
            rows = (zip(old["categories"], old["counts"][c], strict=True) for c in self.classes)
            self.categories[old["attribute"]] = list(map(dict, rows))

    @classmethod
    def fit(
        cls,
        cases: Sequence[Case],
        labels: Sequence[int],
        settings: Settings,
        classes: Sequence[str] = CLASSES,
    ) -> Self:
        model = cls({"cases": dict.fromkeys(classes, 0), "numbers": {}}, settings)
        for case, label in zip(cases, labels, strict=True):
            model.learn(case, label)
        return model

    def parameters(self) -> dict[str, Any]:
        def by_class(values: Iterable[object]) -> dict[str, object]:
            return dict(zip(self.classes, values, strict=True))

        return {
            "cases": by_class(self.cases),
            "scale": "linear" if self.settings.classic else "cube root",
            "numbers": {
                name: by_class(each._asdict() for each in classes)
                for name, classes in sorted(self.numbers.items())
            },
            "categories": {
                name: by_class(dict(sorted(each.items())) for each in classes)
                for name, classes in sorted(self.categories.items())
            },
        }

    def learn(self, case: Case, label: int) -> int:
        self._step(case, label, 1)
        return 1

    def unlearn(self, case: Case, label: int, weight: int) -> None:
        self._step(case, label, -weight)

    def _step(self, case: Case, label: int, weight: int) -> None:
        self.cases[label] = max(0, self.cases[label] + weight)
        for name, value in case.attributes.items():
            if isinstance(value, str):
                counts = self.categories.setdefault(name, [{} for _ in self.classes])
                if (count := counts[label].pop(value, 0) + weight) > 0:
                    counts[label][value] = count
                elif not any(counts):
                    del self.categories[name]
            elif number(case.attributes, name) is not None:
                classes = self.numbers.setdefault(name, [Moments()] * len(self.classes))
                classes[label] = classes[label].step(self._scaled(value), weight)
                if not any(each.cases for each in classes):
                    del self.numbers[name]

    def _scaled(self, value: float) -> float:
        """Counts and shares are skewed; their cube roots are nearer to normal."""
        value = max(-LARGEST_VALUE, min(value, LARGEST_VALUE))
        return value if self.settings.classic else math.cbrt(value)

    def terms(self, case: Case) -> Iterator[Term]:
        """Only for attributes that every class has, since they cannot be compared otherwise."""
        own, bound = 1 - POOLING, LARGEST_WEIGHT
        if self.settings.classic:
            widest = max(map(_overall_variance, self.numbers.values()), default=0.0)
            shared = CLASSIC_SMOOTHING * widest if widest > 1e-80 else SMALLEST_VARIANCE
            own, bound = 1.0, math.inf
        for name, classes in sorted(self.numbers.items()):
            value = number(case.attributes, name)
            if value is None or not all(each.cases for each in classes):
                continue
            if not self.settings.classic:
                shared = POOLING * _pooled_variance(classes) + SMALLEST_VARIANCE
            logs = [m.log_density(self._scaled(value), own * m.variance + shared) for m in classes]
            best = max(logs)
            yield Condition(name, "=", value).__str__, [max(log - best, -bound) for log in logs]
        yield from self._of_categories(case)

    def _of_categories(self, case: Case) -> Iterator[Term]:
        for name, classes in sorted(self.categories.items()):
            value, states = case.attributes.get(name), set[str]().union(*classes)
            if isinstance(value, str) and value in states and all(classes):
                counts = ((each.get(value, 0), sum(each.values())) for each in classes)
                logs = [math.log(self.likelihood(*pair, len(states))) for pair in counts]
                yield Condition(name, "=", value).__str__, logs


def _pooled_variance(classes: list[Moments]) -> float:
    return sum(each.cases * each.variance for each in classes) / sum(m.cases for m in classes)


def _overall_variance(classes: list[Moments]) -> float:
    cases = sum(each.cases for each in classes)
    mean = sum(each.cases * each.mean for each in classes) / cases
    return _pooled_variance(classes) + sum(m.cases * (m.mean - mean) ** 2 for m in classes) / cases
