"""The refit: a classifier from all cases at once, calibrated on scores of cases held out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

from spamnb.models.base import CLASSES, SENT, Case, Grounds, Origin, Settings
from spamnb.models.calibration import Calibration
from spamnb.models.classifier import LearningClassifier, Standing
from spamnb.models.contract import AttributeModel, Model
from spamnb.models.counting._vocabulary import Vocabulary
from spamnb.models.counting.model import CountingModel
from spamnb.models.counting.spill import Spill
from spamnb.models.doubts import Doubts, find_doubts
from spamnb.models.kinds import TOKEN_KINDS, model_class
from spamnb.models.senders import Senders
from spamnb.models.thresholds import HeldOut, calibrate, start_of_tail
from spamnb.models.trials import as_strangers, weigh
from spamnb.models.trust import cannot_tell

_MOST_ROUNDS = 5


class _Fit(NamedTuple):
    model: Model
    weights: list[int]
    held_out: HeldOut
    doubts: Doubts


def refit_is_due(changes: Mapping[str | None, int], messages: Mapping[str, int]) -> bool:
    """Whether a tenth of the messages, or of one class, has changed since the last refit.

    A small class can grow enough to need new thresholds while the total hardly changes.
    """
    counts = [(changes.get(label, 0), count) for label, count in messages.items()]
    counts.append((sum(changes.values()), sum(messages.values())))
    return any(changed and 10 * changed >= count for changed, count in counts)


def fit(
    cases: Iterable[Case],
    labels: Sequence[str],
    settings: Settings,
    grounds: Sequence[Grounds] = (),
    sent: Iterable[Case] = (),
) -> tuple[LearningClassifier, list[Standing]]:
    """The classifier and each case's standing. Both depend only on the cases and their order."""
    is_spam = [label == "spam" for label in labels]
    background = _Background(labels, grounds or [Grounds()] * len(labels), settings, sent)
    fit_kind = fit_counts if settings.kind in TOKEN_KINDS else _fit_attributes
    cases = background.noting(cases)
    model, weights, held_out, doubts = fit_kind(cases, is_spam, background, settings)
    calibration = Calibration()
    if not settings.classic:
        calibration = calibrate(held_out, is_spam, doubts, settings)
    standings = [
        Standing(weight, calibration.log_odds(score), index in doubts.doubted)
        for index, (weight, score) in enumerate(zip(weights, held_out.usual, strict=True))
    ]
    messages = {label: labels.count(label) for label in CLASSES}
    classifier = LearningClassifier(settings, model, calibration, messages)
    classifier.senders = background.senders if settings.knows_senders else None
    return classifier, standings


class _Background:
    """What a fit needs to know beside tokens and labels. It is filled in as the cases go by."""

    def __init__(
        self,
        labels: Sequence[str],
        grounds: Sequence[Grounds],
        settings: Settings,
        sent: Iterable[Case],
    ) -> None:
        self._labels, self.grounds, self._sent = labels, grounds, sent
        self.senders = Senders(settings, Vocabulary())
        self.addresses: list[str] = []
        self._deleted: dict[int, Origin | None] = {}

    def noting(self, cases: Iterable[Case]) -> Iterator[Case]:
        for index, case in enumerate(cases):
            self.senders.count(case, self._labels[index], self.grounds[index])
            self.addresses.append(case.origin.address if case.origin else "")
            if self.grounds[index].is_deleted:
                self._deleted[index] = case.origin
            yield case
        for case in self._sent:
            self.senders.count(case, SENT, Grounds())

    def first_doubts(self) -> Doubts:
        deleted = self._deleted.items()
        untold = frozenset(at for at, origin in deleted if cannot_tell(self.senders, origin))
        return Doubts(untold, untold, untold)


def fit_counts(
    cases: Iterable[Case],
    labels: Sequence[int],
    background: _Background | None,
    settings: Settings,
    classes: Sequence[str] = (),
) -> _Fit:
    """Without a `background`, every label is believed and every case counts once."""
    vocabulary = Vocabulary(min(100 * len(labels), 10**6))
    model: CountingModel = model_class(settings.kind)(settings, vocabulary, classes)
    with ExitStack() as files:
        numbered = Spill((model.numbers(case, add=True) for case in cases), files)
        if numbered.overflows:
            vocabulary.shed()
        if settings.selects_tokens:
            from spamnb.models.tabular.token_selection import keep_informative

            numbered = Spill(keep_informative(numbered, labels, vocabulary.size, settings), files)
        weights, usual, doubts = [1] * len(labels), [0.0] * len(labels), Doubts()
        strange = usual
        if background and not settings.classic:
            doubts = background.first_doubts()
        if len({label for at, label in enumerate(labels) if at not in doubts.doubted}) < 2:
            weights = list(map(model.unscored_weight, numbered))
        elif background and not settings.classic:
            doubts = _without_ham_like(model, numbered, labels, background, doubts)
            vouched = [each.is_vouched for each in background.grounds]
            # Mislabelled spam makes similar spam score as ham, so refit without it and repeat.
            for _ in range(_MOST_ROUNDS):
                weights, usual = weigh(model, numbered, labels, doubts.doubted)
                earlier, doubts = doubts, find_doubts(usual, labels, vouched, doubts)
                if doubts.is_close_to(earlier, len(labels)):
                    break
            senders, days = background.addresses, [each.day for each in background.grounds]
            strange = as_strangers(model, numbered, labels, doubts.doubted, senders, days)
        weights = [0 if index in doubts.doubted else each for index, each in enumerate(weights)]
        for index, weight in enumerate(weights):
            model.count(numbered[index], labels[index], weight)
    return _Fit(model, weights, HeldOut(usual, strange), doubts)


def _without_ham_like(
    model: CountingModel,
    numbered: Spill,
    labels: Sequence[int],
    background: _Background,
    doubts: Doubts,
) -> Doubts:
    """What was deleted unopened is believed only if it is unlike nearly all of the ham."""
    deleted = [at for at, each in enumerate(background.grounds) if each.is_deleted]
    if not deleted:
        return doubts
    scores = weigh(model, numbered, labels, doubts.untold)[1]
    level = start_of_tail(
        sorted(x for x, is_spam in zip(scores, labels, strict=True) if not is_spam)
    )
    untold = doubts.untold.union(at for at in deleted if scores[at] <= level)
    return Doubts(untold, untold, untold)


def folds(labels: Sequence[Any], count: int = 3) -> Iterator[tuple[list[int], list[int]]]:
    """For each fold, the positions to fit and those to test. Every class is dealt evenly."""
    dealt = sorted(range(len(labels)), key=labels.__getitem__)
    for fold in range(count):
        yield [at for rank, at in enumerate(dealt) if rank % count != fold], dealt[fold::count]


def _fit_attributes(
    given: Iterable[Case], is_spam: list[bool], background: _Background, settings: Settings
) -> _Fit:
    kind: type[AttributeModel] = model_class(settings.kind)
    cases, doubts = list(given), Doubts()
    if not settings.classic and settings.tokens != "table":
        # These kinds make too many mistakes of their own to judge a label.
        doubts = fit_counts(cases, is_spam, background, Settings()).doubts

    def fit_believed(chosen: Iterable[int]) -> AttributeModel:
        kept = [index for index in chosen if index not in doubts.doubted]
        return kind.fit([cases[i] for i in kept], [is_spam[i] for i in kept], settings)

    held_out = [0.0] * len(cases)
    for kept, tested in () if settings.classic else folds(is_spam):
        trial = fit_believed(kept)
        for index in tested:
            held_out[index] = trial.score(cases[index])
    weights = [int(index not in doubts.doubted) for index in range(len(cases))]
    return _Fit(fit_believed(range(len(cases))), weights, HeldOut(held_out, held_out), doubts)
