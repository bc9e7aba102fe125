"""The refit: a classifier from all cases at once, calibrated on scores of cases held out."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import ExitStack
from itertools import groupby
from typing import Any, NamedTuple

from spamnb.models.base import CLASSES, Case, Settings
from spamnb.models.calibration import Calibration
from spamnb.models.classifier import LearningClassifier, Standing
from spamnb.models.contract import AttributeModel, Model
from spamnb.models.counting._vocabulary import Vocabulary
from spamnb.models.counting.model import CountingModel
from spamnb.models.counting.spill import Spill
from spamnb.models.doubts import Doubts, find_doubts
from spamnb.models.kinds import TOKEN_KINDS, model_class
from spamnb.models.thresholds import calibrate

_MOST_ROUNDS = 5


class _Fit(NamedTuple):
    model: Model
    weights: list[int]
    held_out: Sequence[float]
    doubts: Doubts


def refit_is_due(changes: Mapping[str | None, int], messages: Mapping[str, int]) -> bool:
    """Whether a tenth of the messages, or of one class, has changed since the last refit.

    A small class can grow enough to need new thresholds while the total hardly changes.
    """
    counts = [(changes.get(label, 0), count) for label, count in messages.items()]
    counts.append((sum(changes.values()), sum(messages.values())))
    return any(changed and 10 * changed >= count for changed, count in counts)


def fit(
    cases: Iterable[Case], labels: Sequence[str], settings: Settings, vouched: Sequence[bool] = ()
) -> tuple[LearningClassifier, list[Standing]]:
    """The classifier and each case's standing. Both depend only on the cases and their order.

    `vouched` says of each label whether it is the owner's word, which is never doubted.
    """
    is_spam = [label == "spam" for label in labels]
    vouched = vouched or [False] * len(labels)
    fit_kind = fit_counts if settings.kind in TOKEN_KINDS else _fit_attributes
    model, weights, held_out, doubts = fit_kind(cases, is_spam, vouched, settings)
    calibration = Calibration()
    if not settings.classic:
        calibration = calibrate(held_out, is_spam, doubts, settings)
    standings = [
        Standing(weight, calibration.log_odds(score), index in doubts.doubted)
        for index, (weight, score) in enumerate(zip(weights, held_out, strict=True))
    ]
    messages = {label: labels.count(label) for label in CLASSES}
    return LearningClassifier(settings, model, calibration, messages), standings


def fit_counts(
    cases: Iterable[Case],
    labels: Sequence[int],
    vouched: Sequence[bool],
    settings: Settings,
    classes: Sequence[str] = (),
) -> _Fit:
    vocabulary = Vocabulary(min(100 * len(labels), 10**6))
    model: CountingModel = model_class(settings.kind)(settings, vocabulary, classes)
    with ExitStack() as files:
        numbered = Spill((model.numbers(case, add=True) for case in cases), files)
        if numbered.overflows:
            vocabulary.shed()
        if settings.selects_tokens:
            from spamnb.models.tabular.token_selection import keep_informative

            numbered = Spill(keep_informative(numbered, labels, vocabulary.size, settings), files)
        weights, held_out, doubts = [1] * len(labels), [0.0] * len(labels), Doubts()
        if len(set(labels)) < 2:
            weights = list(map(model.unscored_weight, numbered))
        elif not model.settings.classic:
            # Mislabelled spam makes similar spam score as ham, so refit without it and repeat.
            for _ in range(_MOST_ROUNDS):
                weights, held_out = _weigh(model, numbered, labels, doubts.doubted)
                earlier, doubts = doubts, find_doubts(held_out, labels, vouched, doubts)
                if doubts.is_close_to(earlier, len(labels)):
                    break
        weights = [0 if index in doubts.doubted else each for index, each in enumerate(weights)]
        for index, weight in enumerate(weights):
            model.count(numbered[index], labels[index], weight)
    return _Fit(model, weights, held_out, doubts)


def _weigh(
    empty: CountingModel, numbered: Spill, labels: Sequence[int], left_out: Set[int]
) -> tuple[list[int], list[float]]:
    """Learn the cases in several orders, and average what each weighed and scored.

    Every order is also run backward, so every case comes in the second half of one of the two:
    its score there is held out from a model that knows at least half of the mail.
    """
    weights, scores = [0] * len(labels), [0.0] * len(labels)
    # A small set gets more orders, since its weights vary most and it is quick to learn.
    shuffles = 4 if len(labels) < 500 else 2 if len(labels) < 2000 else 1
    chance = random.Random(0)
    for _ in range(shuffles):
        # The classes are evenly mixed, since a run of one class would skew the weights.
        forward = interleave(labels, key=lambda _: chance.random())
        middle = len(forward) // 2
        for order, late in ((forward, middle), (forward[::-1], len(forward) - middle)):
            trial = type(empty)(empty.settings, empty.counts.vocabulary)
            for position, index in enumerate(order):
                numbers = numbered[index]
                score, weight = trial.weigh(numbers, labels[index])
                if index not in left_out:
                    trial.count(numbers, labels[index], weight)
                weights[index] += weight
                if position >= late:
                    scores[index] += score / shuffles
            # Free its counts before the next trial allocates its own.
            del trial
    return [round(weight / (2 * shuffles)) for weight in weights], scores


def interleave(labels: Sequence[Any], key: Callable[[int], float] | None = None) -> list[int]:
    """The positions with the classes evenly mixed, each in its own order or in that of `key`."""
    dealt = sorted(range(len(labels)), key=labels.__getitem__)
    classes = (sorted(members, key=key) for _, members in groupby(dealt, labels.__getitem__))
    placed = (((at + 0.5) / len(each), it) for each in classes for at, it in enumerate(each))
    return [position for _, position in sorted(placed)]


def folds(labels: Sequence[Any], count: int = 3) -> Iterator[tuple[list[int], list[int]]]:
    """For each fold, the positions to fit and those to test. Every class is dealt evenly."""
    dealt = sorted(range(len(labels)), key=labels.__getitem__)
    for fold in range(count):
        yield [at for rank, at in enumerate(dealt) if rank % count != fold], dealt[fold::count]


def _fit_attributes(
    given: Iterable[Case], is_spam: list[bool], vouched: Sequence[bool], settings: Settings
) -> _Fit:
    kind: type[AttributeModel] = model_class(settings.kind)
    cases, doubts = list(given), Doubts()
    if not settings.classic and settings.tokens != "table":
        # These kinds make too many mistakes of their own to judge a label.
        doubts = fit_counts(cases, is_spam, vouched, Settings()).doubts

    def fit_believed(chosen: Iterable[int]) -> AttributeModel:
        kept = [index for index in chosen if index not in doubts.doubted]
        return kind.fit([cases[i] for i in kept], [is_spam[i] for i in kept], settings)

    held_out = [0.0] * len(cases)
    for kept, tested in () if settings.classic else folds(is_spam):
        trial = fit_believed(kept)
        for index in tested:
            held_out[index] = trial.score(cases[index])
    weights = [int(index not in doubts.doubted) for index in range(len(cases))]
    return _Fit(fit_believed(range(len(cases))), weights, held_out, doubts)
