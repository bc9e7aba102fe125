"""A sorter from all cases at once, calibrated on scores of cases held out."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from spamnb.models.base import Case, Settings
from spamnb.models.sorting.contract import ClassModel, HeldOut
from spamnb.models.sorting.sorter import LEAST_SURE, Confidence, class_model, probabilities

# The promise is that 1 sure answer in 20 is wrong at most. Tomorrow's mail is harder than
# held-out mail, so aim lower.
_WRONG = 0.02
# Of a wrong answer, so that even a faultless class needs three right ones.
_ASSUMED = 0.05
_MOST_OF_A_CLASS = 2000
_SLOPES = np.geomspace(0.01, 100, 161)


def fitted_places(names: Sequence[str], settings: Settings) -> list[int]:
    """Of cases that come oldest first, those to fit. It bounds the time that each lesson takes."""
    if settings.classic or settings.tokens == "table":
        return list(range(len(names)))
    left, places = Counter(names), []
    for at, name in enumerate(names):
        places += [at] if left[name] <= _MOST_OF_A_CLASS else []
        left[name] -= 1
    return places


def fit_sorter(
    cases: Sequence[Case], names: Sequence[str], settings: Settings
) -> tuple[ClassModel, Confidence]:
    """The cases come oldest first. Only the textbook's model is given the spam."""
    if settings.classic:
        return class_model(settings).fit(cases, names, settings), Confidence()
    model, held_out = class_model(settings).fit_and_test(cases, names, settings)
    return model, calibrate(held_out)


def calibrate(held_out: HeldOut) -> Confidence:
    """A case of a class that its model had not met says nothing of the model that has."""
    tests = [(name, scores) for name, scores in held_out if name in scores]
    if not tests:
        return Confidence(sure_above={})
    slope = _slope(tests)
    answers: dict[str, list[tuple[float, bool]]] = {}
    for name, scores in tests:
        shares = probabilities(scores, slope)
        best = max(shares, key=shares.__getitem__)
        answers.setdefault(best, []).append((shares[best], best != name))
    # The more the model errs in general, the longer a record each class needs.
    errors = sum(is_wrong for each in answers.values() for _, is_wrong in each)
    assumed = _ASSUMED + 0.5 * errors / len(tests)
    bounds = {name: _sure_above(each, assumed) for name, each in sorted(answers.items())}
    return Confidence(slope, {name: bound for name, bound in bounds.items() if bound < 1})


def _sure_above(answers: list[tuple[float, bool]], assumed: float) -> float:
    """The lowest probability above which few enough answers are wrong, with the `assumed` ones."""
    sure = sorted((answer for answer in answers if answer[0] > LEAST_SURE), reverse=True)
    wrong, bound = assumed + sum(is_wrong for _, is_wrong in sure), LEAST_SURE
    # Answers of equal probability stand or fall together.
    while sure and (wrong > _WRONG * len(sure) or sure[-1][0] == bound):
        bound, is_wrong = sure.pop()
        wrong -= is_wrong
    return bound if sure else 1.0


def _slope(tests: HeldOut) -> float:
    """Temperature scaling (Guo, Pleiss, Sun and Weinberger, 2017), with Platt's softened labels."""
    loss, doubt = np.zeros(len(_SLOPES)), 1 / (len(tests) + 2)
    for name, scores in tests:
        gaps = np.array(list(scores.values())) - (best := max(scores.values()))
        wanted = (1 - doubt) * (scores[name] - best) + doubt * gaps.mean()
        loss += np.log(np.exp(np.outer(_SLOPES, gaps)).sum(1)) - _SLOPES * wanted
    return round(float(_SLOPES[loss.argmin()]), 4)
