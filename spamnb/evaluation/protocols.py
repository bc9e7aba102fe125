"""Which messages are learned before which are scored."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spamnb.errors import DataError
from spamnb.models.base import CLASSES, Case, Evidence, Settings
from spamnb.models.calibration import Calibration
from spamnb.models.classifier import Classifier, LearningClassifier, Standing, Verdict
from spamnb.models.fitting import fit, interleave, refit_is_due

_EVIDENCE_KEPT = 10


class Example(NamedTuple):
    name: str
    subject: str
    identity: bytes
    label: str
    case: Case
    # These two serve more than two classes.
    class_name: str | None = None
    dated: float = 0


class Trial(NamedTuple):
    """One message, scored by a model that had learned `learned` others."""

    example: Example
    verdict: Verdict
    learned: int
    calibration: Calibration
    # The strongest terms of a score on the wrong side, if the protocol was asked to `explain`.
    evidence: Sequence[Evidence] = ()


def online(
    examples: Sequence[Example], settings: Settings, explain: bool = False
) -> Iterator[Trial]:
    """Score each message and then learn it, just as classify and an update naming it would."""
    known: dict[bytes, Example] = {}
    classifier, standings = _fit(known, settings, is_vouched=True)
    changes, messages = Counter[str | None](), Counter[str]()
    for example in examples:
        yield _trial(classifier, example, explain)
        before = known.get(example.identity)
        if before and before.label == example.label:
            continue
        known[example.identity] = example
        changes[example.label] += 1
        messages[example.label] += 1
        messages.subtract([before.label] if before else [])
        if refit_is_due(changes, messages):
            classifier, standings = _fit(known, settings, is_vouched=True)
            changes.clear()
            continue
        if before:
            classifier.unlearn(before.case, before.label, standings[before.identity])
        standings[example.identity] = classifier.learn(example.case, example.label, True)


def holdout(
    examples: Sequence[Example], settings: Settings, explain: bool = False
) -> Iterator[Trial]:
    """Learn the first half and score the second."""
    half = len(examples) // 2
    return train_and_test(examples[:half], examples[half:], settings, explain)


def batches(
    examples: Sequence[Example], settings: Settings, size: int, explain: bool = False
) -> Iterator[Trial]:
    """Score each batch with a model of all the batches before it.

    As in Metsis, Androutsopoulos and Paliouras (2006), a message counts each time it arrives.
    """
    if len(examples) <= size:
        raise DataError(f"{len(examples)} messages make only one batch; lower --batch-size")
    arrivals = [e._replace(identity=b"%s%d" % (e.identity, at)) for at, e in enumerate(examples)]
    for start in range(size, len(examples), size):
        test = examples[start : start + size]
        yield from train_and_test(arrivals[:start], test, settings, explain)


def kfold(
    examples: Sequence[Example], settings: Settings, folds: int, seed: int, explain: bool = False
) -> Iterator[Trial]:
    """Score each fold with a model of the others."""
    for training, test in deal(examples, folds, seed):
        yield from train_and_test(training, test, settings, explain)


def deal(
    examples: Sequence[Example], folds: int, seed: int
) -> Iterator[tuple[list[Example], list[Example]]]:
    """Each fold's training and test: every class dealt evenly, the copies of a message together."""
    labels = {example.identity: example.label for example in examples}
    dealt = sorted(labels)
    random.Random(seed).shuffle(dealt)
    dealt.sort(key=labels.__getitem__)
    fold_of = {identity: place % folds for place, identity in enumerate(dealt)}
    for fold in range(min(folds, len(dealt))):
        training = [example for example in examples if fold_of[example.identity] != fold]
        test = [example for example in examples if fold_of[example.identity] == fold]
        yield training, test


def mix(examples: Sequence[Example]) -> list[Example]:
    """Mix the classes evenly, each in its own order, for sources that have no common one."""
    by_class = sorted(examples, key=lambda example: example.label)
    places = ([at for at, each in enumerate(by_class) if each.label == label] for label in CLASSES)
    return [by_class[at] for at in interleave(places)]


def train_and_test(
    training: Iterable[Example], test: Iterable[Example], settings: Settings, explain: bool = False
) -> Iterator[Trial]:
    """Score `test` with one model of `training`."""
    known: dict[bytes, Example] = {}
    disputed = {e.identity for e in training if known.setdefault(e.identity, e).label != e.label}
    classifier, _ = _fit({key: known[key] for key in known.keys() - disputed}, settings)
    return saved(classifier, test, explain)


def saved(
    classifier: Classifier, examples: Iterable[Example], explain: bool = False
) -> Iterator[Trial]:
    """Score every message with a model that exists already."""
    return (_trial(classifier, example, explain) for example in examples)


def _fit(
    known: dict[bytes, Example], settings: Settings, is_vouched: bool = False
) -> tuple[LearningClassifier, dict[bytes, Standing]]:
    order = sorted(known)
    cases, labels = (known[key].case for key in order), [known[key].label for key in order]
    classifier, standings = fit(cases, labels, settings, [is_vouched] * len(order))
    return classifier, dict(zip(order, standings, strict=True))


def _trial(classifier: Classifier, example: Example, explain: bool) -> Trial:
    learned = sum(classifier.messages.values())
    trial = Trial(example, classifier.judge(example.case), learned, classifier.calibration)
    if explain and (trial.verdict.log_odds > 0) != (example.label == "spam"):
        return trial._replace(evidence=classifier.explain(example.case)[:_EVIDENCE_KEPT])
    return trial
