"""A sorter from all cases at once, calibrated on scores of cases held out."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count

from spamnb.models.base import Case, Scores, Settings
from spamnb.models.calibration import probabilities
from spamnb.models.classifier import Classifier, Standing
from spamnb.models.contract import Model
from spamnb.models.counting.tf_idf import TfIdf
from spamnb.models.fitting import fit_counts, folds
from spamnb.models.kinds import TOKEN_KINDS
from spamnb.models.sorter import LEAST_SURE, Sorter, sorter_class

# True classes, each with the scores of a model that had not learned the case.
HeldOut = list[tuple[str, Scores]]

# The promise is that 1 sure answer in 20 is wrong at most. Tomorrow's mail is harder than
# held-out mail, so aim lower.
_WRONG = 0.02
# Each class starts with this share of a wrong answer, so it needs three right ones to be sure.
_ASSUMED = 0.05
# Only the newest of each class are fitted, which bounds the time of a refit.
_MOST_OF_A_CLASS = 2000


def sorter_is_due(fitted: Mapping[str, int], now: Mapping[str, int]) -> bool:
    """Whether a class has come, gone, doubled or halved. Both have the messages by class."""
    sizes = ((fitted.get(name, 0), now.get(name, 0)) for name in {*fitted, *now})
    return any(max(pair) > 0 and max(pair) >= 2 * min(pair) for pair in sizes)


def add_sorter(
    classifier: Classifier,
    standings: list[Standing],
    names: Sequence[str],
    dates: Sequence[float],
    read: Callable[[list[int]], Iterable[Case]],
) -> None:
    """Give a classifier that was just fitted a sorter, and its standings their class weights.

    `names` has the class of each case, and `read` gives the cases at some positions.
    """
    settings, chosen = classifier.settings, sorted(range(len(names)), key=dates.__getitem__)
    if not settings.classic:
        ham = [at for at in chosen if names[at] != "spam"]
        chosen = [at for at in ham if not standings[at].is_doubted] or ham or chosen
    if not settings.classic and settings.tokens != "table":
        ages = {name: count() for name in names}
        chosen = [at for at in chosen[::-1] if next(ages[names[at]]) < _MOST_OF_A_CLASS][::-1]
    cases, fitted = list(read(chosen)), [names[at] for at in chosen]
    model, weights, held_out = fit_classes(cases, fitted, settings)
    if not (settings.classic or isinstance(model, TfIdf)) and len(cases) > 1:
        for kept, tested in folds(fitted):
            trial = fit_classes([cases[i] for i in kept], [fitted[i] for i in kept], settings)[0]
            held_out |= {index: trial.scores(cases[index]) for index in tested}
    tests = [(fitted[index], scores) for index, scores in held_out.items()]
    slope, sure_above = (1.0, None) if settings.classic else calibrate(tests)
    classifier.sorter = Sorter(model, Counter(names), slope, sure_above)
    for at, weight in zip(chosen, weights, strict=True):
        standings[at] = standings[at]._replace(class_weight=weight)


def fit_classes(
    cases: Sequence[Case], names: Sequence[str], settings: Settings
) -> tuple[Model, list[int], dict[int, Scores]]:
    """The model, each case's weight, and any held-out scores that come with the fit."""
    kind, classes = sorter_class(settings), sorted(set(names))
    labels = list(map(classes.index, names))
    if kind is TfIdf:
        return TfIdf.fit_in_order(cases, labels, settings, classes)
    if settings.kind in TOKEN_KINDS:
        return *fit_counts(cases, labels, None, settings, classes)[:2], {}
    return kind.fit(cases, labels, settings, classes), [1] * len(cases), {}


def calibrate(held_out: HeldOut) -> tuple[float, dict[str, float]]:
    """A sorter's `slope` and `sure_above`. Classes that a tested model lacked are left out."""
    tests = [(name, scores) for name, scores in held_out if name in scores]
    if not tests:
        return 1.0, {}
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
    return slope, {name: bound for name, bound in bounds.items() if bound < 1}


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
    import numpy as np

    slopes = np.geomspace(0.01, 100, 161)
    loss, doubt = np.zeros(len(slopes)), 1 / (len(tests) + 2)
    for name, scores in tests:
        gaps = np.array(list(scores.values())) - (best := max(scores.values()))
        wanted = (1 - doubt) * (scores[name] - best) + doubt * gaps.mean()
        loss += np.log(np.exp(np.outer(slopes, gaps)).sum(1)) - slopes * wanted
    return round(float(slopes[loss.argmin()]), 4)
