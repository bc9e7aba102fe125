"""The refit: a classifier from all cases at once, calibrated on scores of cases held out."""

import random
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spamnb.models._vocabulary import Vocabulary
from spamnb.models.base import CLASSES, Case, Settings
from spamnb.models.calibration import Calibration, calibrate
from spamnb.models.classifier import Classifier, Standing
from spamnb.models.contract import AttributeModel, Model
from spamnb.models.counting import CountingModel
from spamnb.models.kinds import TOKEN_KINDS, model_class

_FOLDS = 3


class _Fit(NamedTuple):
    model: Model
    weights: list[int]
    held_out: Sequence[float]


def refit_is_due(changes: int, messages: int) -> bool:
    """Whether a tenth of the messages has changed since the last refit."""
    return changes > 0 and 10 * changes >= messages


def fit(
    cases: Iterable[Case], labels: Sequence[str], settings: Settings, vouched: Sequence[bool] = ()
) -> tuple[Classifier, list[Standing]]:
    """The classifier and each case's standing. The same cases in the same order give the same."""
    if settings.kind not in TOKEN_KINDS:
        return _calibrated(_fit_attributes(cases, _are_spam(labels), settings), labels, settings)
    kind: type[CountingModel] = model_class(settings.kind)
    model = kind(settings, Vocabulary(min(100 * len(labels), 10**6)))
    numbered = [model.numbers(case, add=True) for case in cases]
    return _calibrated(_fit_counts(model, numbered, _are_spam(labels)), labels, settings)


def _are_spam(labels: Sequence[str]) -> list[bool]:
    return [label == "spam" for label in labels]


def _calibrated(
    fitted: _Fit, labels: Sequence[str], settings: Settings
) -> tuple[Classifier, list[Standing]]:
    model, weights, held_out = fitted
    calibration = Calibration()
    if not settings.classic:
        ham = [score for score, label in zip(held_out, labels, strict=True) if label != "spam"]
        spam = [score for score, label in zip(held_out, labels, strict=True) if label == "spam"]
        calibration = calibrate(ham, spam, settings.ham_loss)
    messages = {label: labels.count(label) for label in CLASSES}
    standings = [
        Standing(weight, calibration.slope * score + calibration.offset)
        for weight, score in zip(weights, held_out, strict=True)
    ]
    return Classifier(settings, model, calibration, messages), standings


def _fit_counts(model: CountingModel, numbered: list["array[int]"], is_spam: list[bool]) -> _Fit:
    settings = model.settings
    if model.selects_tokens(settings):
        from spamnb.models.top_tokens import keep_informative

        numbered = keep_informative(numbered, is_spam, model.counts.vocabulary.size, settings)
    weights, held_out = [1] * len(numbered), [0.0] * len(numbered)
    if not settings.classic:
        weights, held_out = _weigh(model, numbered, is_spam)
    for numbers, spam, weight in zip(numbered, is_spam, weights, strict=True):
        model.count(numbers, spam, weight)
    return _Fit(model, weights, held_out)


def _weigh(
    empty: CountingModel, numbered: list["array[int]"], is_spam: list[bool]
) -> tuple[list[int], list[float]]:
    """Learn the cases in several orders, and average what each weighed and scored.

    Every order is also run backward, so every case comes in the second half of one of the two:
    its score there is held out from a model that knows at least half of the mail.
    """
    weights, scores = [0] * len(numbered), [0.0] * len(numbered)
    # Small sets are the noisiest and the cheapest.
    shuffles = 4 if len(numbered) < 500 else 2 if len(numbered) < 2000 else 1
    for forward in _orders(is_spam, shuffles):
        middle = len(forward) // 2
        for order, late in ((forward, middle), (forward[::-1], len(forward) - middle)):
            trial = type(empty)(empty.settings, empty.counts.vocabulary)
            for position, index in enumerate(order):
                score, weight = trial.step(numbered[index], is_spam[index])
                weights[index] += weight
                if position >= late:
                    scores[index] += score / shuffles
    return [round(weight / (2 * shuffles)) for weight in weights], scores


def _orders(is_spam: list[bool], count: int) -> Iterator[list[int]]:
    """Fixed shuffles with the classes evenly mixed: a run of one class would skew the weights."""
    generator = random.Random(0)
    for _ in range(count):
        placed = []
        for label in (False, True):
            members = [index for index, spam in enumerate(is_spam) if spam == label]
            members.sort(key=lambda _: generator.random())
            placed += [((rank + 0.5) / len(members), index) for rank, index in enumerate(members)]
        yield [index for _, index in sorted(placed)]


def _fit_attributes(given: Iterable[Case], is_spam: list[bool], settings: Settings) -> _Fit:
    kind: type[AttributeModel] = model_class(settings.kind)
    cases = list(given)
    held_out = [0.0] * len(cases)
    by_class = sorted(range(len(cases)), key=is_spam.__getitem__)
    for fold in range(0 if settings.classic else _FOLDS):
        rest = [index for rank, index in enumerate(by_class) if rank % _FOLDS != fold]
        trial = kind.fit([cases[i] for i in rest], [is_spam[i] for i in rest], settings)
        for index in by_class[fold::_FOLDS]:
            held_out[index] = trial.score(cases[index])
    return _Fit(kind.fit(cases, is_spam, settings), [1] * len(cases), held_out)
