"""Gaussian and categorical naive Bayes for any number of classes."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

from spamnb.models.base import Case, Settings
from spamnb.models.clauses import category, number, token_set
from spamnb.models.sorting.contract import ClassModel, Scores
from spamnb.models.tabular import categorical, gaussian
from spamnb.models.tabular.gaussian import Moments
from spamnb.models.tabular.variables import Variable, likelihood

_MOST_CATEGORIES = 20_000


class Categorical(ClassModel):
    def __init__(self, parameters: dict[str, Any], settings: Settings) -> None:
        self._parameters = parameters
        self._counts = [(Variable.load(each), each["counts"]) for each in parameters["variables"]]
        usual = 1.0 if settings.classic else 0.1
        self._alpha = usual if settings.alpha is None else settings.alpha

    @classmethod
    def fit(cls, cases: Sequence[Case], names: Sequence[str], settings: Settings) -> Self:
        variables = _categories(cases) + _bins(cases, names) + _tokens(cases, names, settings)
        return cls(_tally(variables, cases, names), settings)

    @classmethod
    def restore(cls, parameters: dict[str, Any], settings: Settings, find: object) -> Self:
        return cls(parameters, settings)

    def parameters(self) -> dict[str, Any]:
        return self._parameters

    def scores(self, case: Case) -> Scores:
        scores = {name: math.log(cases) for name, cases in self._parameters["cases"].items()}
        tokens = token_set(case.tokens)
        for variable, by_class in self._counts:
            if (state := variable.state(case.attributes, tokens)) is not None:
                for name, counts in by_class.items():
                    share = likelihood(counts[state], sum(counts), len(counts), self._alpha)
                    scores[name] += math.log(share)
        return scores


class Gaussian(Categorical):
    """Categories, which have no mean, are counted as the categorical kind counts them."""

    def __init__(self, parameters: dict[str, Any], settings: Settings) -> None:
        super().__init__(parameters, settings)
        self._classic = settings.classic
        self._numbers = {
            attribute: {name: Moments(**each) for name, each in classes.items()}
            for attribute, classes in parameters["numbers"].items()
        }
        widest = max((_overall(list(c.values())) for c in self._numbers.values()), default=0.0)
        self._smoothing = gaussian.CLASSIC_SMOOTHING * widest or gaussian.SMALLEST_VARIANCE

    @classmethod
    def fit(cls, cases: Sequence[Case], names: Sequence[str], settings: Settings) -> Self:
        classes, numbers = sorted(set(names)), {}
        for attribute in _attributes(cases):
            moments = dict.fromkeys(classes, Moments())
            for case, name in zip(cases, names, strict=True):
                if (value := number(case.attributes, attribute)) is not None:
                    moments[name] = moments[name].step(_scaled(value, settings.classic), 1)
            # Densities compare only where every class has one.
            if all(each.cases for each in moments.values()):
                numbers[attribute] = {name: each._asdict() for name, each in moments.items()}
        scale = "linear" if settings.classic else "cube root"
        counted = _tally(_categories(cases), cases, names)
        return cls(counted | {"scale": scale, "numbers": numbers}, settings)

    def scores(self, case: Case) -> Scores:
        scores = super().scores(case)
        for attribute, classes in self._numbers.items():
            if (value := number(case.attributes, attribute)) is None:
                continue
            own, shared, bound = 1.0, self._smoothing, math.inf
            if not self._classic:
                shared = gaussian.POOLING * _pooled(list(classes.values()))
                shared += gaussian.SMALLEST_VARIANCE
                own, bound = 1 - gaussian.POOLING, gaussian.LARGEST_WEIGHT
            value = _scaled(value, self._classic)
            logs = {c: m.log_density(value, own * m.variance + shared) for c, m in classes.items()}
            best = max(logs.values())
            for name, log in logs.items():
                scores[name] += max(log - best, -bound)
        return scores


def _scaled(value: float, classic: bool) -> float:
    value = max(-gaussian.LARGEST_VALUE, min(value, gaussian.LARGEST_VALUE))
    return value if classic else math.cbrt(value)


def _pooled(classes: list[Moments]) -> float:
    return sum(each.cases * each.variance for each in classes) / sum(m.cases for m in classes)


def _overall(classes: list[Moments]) -> float:
    cases = sum(each.cases for each in classes)
    mean = sum(each.cases * each.mean for each in classes) / cases
    return _pooled(classes) + sum(m.cases * (m.mean - mean) ** 2 for m in classes) / cases


def _attributes(cases: Sequence[Case]) -> list[str]:
    return sorted({name for case in cases for name in case.attributes})


def _categories(cases: Sequence[Case]) -> list[Variable]:
    variables = []
    for attribute in _attributes(cases):
        seen = Counter(v for case in cases if (v := category(case.attributes, attribute)))
        if len(seen) > 1:
            commonest = sorted(seen, key=lambda value: (-seen[value], value))[:_MOST_CATEGORIES]
            variables.append(Variable(attribute, categories=sorted(commonest)))
    return variables


def _bins(cases: Sequence[Case], names: Sequence[str]) -> list[Variable]:
    """A number is cut wherever that parts some class from the rest."""
    from spamnb.models.tabular.bins import cuts

    variables = []
    for attribute in _attributes(cases):
        numbers = (number(case.attributes, attribute) for case in cases)
        known = [(v, name) for v, name in zip(numbers, names, strict=True) if v is not None]
        values, owners = [value for value, _ in known], [name for _, name in known]
        if ends := {end for c in set(owners) for end in cuts(values, [n == c for n in owners])}:
            variables.append(Variable(attribute, cuts=sorted(ends)))
    return variables


def _tokens(cases: Sequence[Case], names: Sequence[str], settings: Settings) -> list[Variable]:
    """Each class chooses its share."""
    from spamnb.models.tabular.selection import informative

    classes, chosen = set(names), set()
    each = math.ceil((settings.top_tokens or categorical.TOKENS) / len(classes))
    for name in classes:
        chosen.update(informative(cases, [n == name for n in names], settings.min_messages, each))
    return [Variable(token) for token in sorted(chosen)]


def _tally(
    variables: list[Variable], cases: Sequence[Case], names: Sequence[str]
) -> dict[str, Any]:
    sizes = dict(sorted(Counter(names).items()))
    counts = [{name: [0] * variable.size for name in sizes} for variable in variables]
    for case, name in zip(cases, names, strict=True):
        tokens = token_set(case.tokens)
        for variable, by_class in zip(variables, counts, strict=True):
            if (state := variable.state(case.attributes, tokens)) is not None:
                by_class[name][state] += 1
    tallied = [v.parameters() | {"counts": c} for v, c in zip(variables, counts, strict=True)]
    return {"cases": sizes, "variables": tallied}
