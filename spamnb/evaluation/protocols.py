"""Which messages are learned before which are scored."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spamnb.errors import DataError
from spamnb.models.base import Case, Evidence, Grounds, Settings
from spamnb.models.calibration import Calibration
from spamnb.models.classifier import Classifier, LearningClassifier, Standing, Verdict
from spamnb.models.fitting import fit, folds, refit_is_due
from spamnb.models.sorter_fitting import add_sorter
from spamnb.models.trials import interleave

_EVIDENCE_KEPT = 10


class Example(NamedTuple):
    name: str
    subject: str
    identity: bytes
    label: str
    case: Case
    # With more than two classes every example has one, even plain ham and spam. Otherwise none.
    class_name: str | None = None
    dated: float = 0

    @property
    def truth(self) -> str:
        return self.class_name or self.label

    def grounds(self, is_vouched: bool) -> Grounds:
        return Grounds.of(is_vouched, False, False, self.dated)


class Trial(NamedTuple):
    """One message, scored by a model that had learned `learned` others."""

    example: Example
    verdict: Verdict
    learned: int
    calibration: Calibration
    # The strongest terms of a score on the wrong side, if the protocol was asked to `explain`.
    evidence: Sequence[Evidence] = ()


# What is learned, and what is then scored.
Split = tuple[Sequence[Example], Sequence[Example]]


def run(
    protocol: str,
    examples: Sequence[Example],
    settings: Settings,
    explain: bool = False,
    fold_count: int = 10,
    seed: int = 0,
    size: int = 100,
) -> Iterator[Trial]:
    """`fold_count` and `seed` are for kfold, and `size` for batches."""
    if protocol == "online":
        return online(examples, settings, explain)
    splits: Iterable[Split] = [halves(examples)]
    if protocol == "kfold":
        splits = deal(examples, fold_count, seed)
    elif protocol == "batches":
        if len(examples) <= size:
            raise DataError(f"{len(examples)} messages make only one batch; lower --batch-size")
        # As in Metsis, Androutsopoulos and Paliouras (2006), a message counts each time it arrives.
        seen = [e._replace(identity=b"%s%d" % (e.identity, at)) for at, e in enumerate(examples)]
        splits = ((seen[:at], examples[at : at + size]) for at in range(size, len(seen), size))
    return (trial for split in splits for trial in train_and_test(*split, settings, explain))


def online(
    examples: Sequence[Example], settings: Settings, explain: bool = False
) -> Iterator[Trial]:
    """Score each message and then learn it, just as classify and an update naming it would."""
    known: dict[bytes, Example] = {}
    classifier, standings = _fit(known, settings, is_vouched=True)
    changes = Counter[str | None]()
    for example in examples:
        yield from scored(classifier, [example], explain)
        if before := known.get(example.identity):
            if before.truth == example.truth:
                continue
            standing, grounds = standings[before.identity], before.grounds(True)
            classifier.unlearn(before.case, before.label, standing, grounds, before.truth)
        known[example.identity] = example
        standings[example.identity] = classifier.learn(
            example.case, example.label, example.grounds(True), example.truth
        )
        changes[example.label] += 1
        # An update also refits for each new class, which here would take too long.
        if refit_is_due(changes, classifier.messages):
            classifier, standings = _fit(known, settings, is_vouched=True)
            changes.clear()


def halves(examples: Sequence[Example]) -> Split:
    return examples[: len(examples) // 2], examples[len(examples) // 2 :]


def deal(examples: Sequence[Example], count: int, seed: int) -> Iterator[Split]:
    """Each fold with the others: every class dealt evenly, the copies of a message together."""
    classes = {example.identity: example.truth for example in examples}
    dealt = sorted(classes)
    random.Random(seed).shuffle(dealt)
    for _, tested in folds([classes[identity] for identity in dealt], min(count, len(dealt))):
        held = {dealt[at] for at in tested}
        training = [example for example in examples if example.identity not in held]
        yield training, [example for example in examples if example.identity in held]


def mix(examples: Sequence[Example]) -> list[Example]:
    """Mix the classes evenly, each in its own order, for sources that have no common one."""
    ordered = sorted(examples, key=lambda example: example.truth)
    return [ordered[at] for at in interleave([example.truth for example in ordered])]


def train_and_test(
    training: Iterable[Example], test: Iterable[Example], settings: Settings, explain: bool = False
) -> Iterator[Trial]:
    """Score `test` with one model of `training`."""
    # A message that is also given as plain ham is of its class.
    training = sorted(training, key=lambda example: example.class_name == "ham")
    known: dict[bytes, Example] = {}
    disputed = {e.identity for e in training if known.setdefault(e.identity, e).label != e.label}
    classifier, _ = _fit({key: known[key] for key in known.keys() - disputed}, settings)
    return scored(classifier, test, explain)


def scored(classifier: Classifier, examples: Iterable[Example], explain: bool) -> Iterator[Trial]:
    """An example that has a class is left out if the classifier has learned no classes."""
    learned, has_verdict = sum(classifier.messages.values()), bool(classifier.messages["spam"])
    for example in examples:
        verdict, evidence = classifier.verdict(example.case), []
        if example.class_name:
            if not classifier.sorter:
                continue
            verdict = verdict.sorted_by(classifier.sorter, example.case, has_verdict)
        elif explain and (verdict.log_odds > 0) != (example.label == "spam"):
            evidence = classifier.explain(example.case)[:_EVIDENCE_KEPT]
        yield Trial(example, verdict, learned, classifier.calibration, evidence)


def _fit(
    known: dict[bytes, Example], settings: Settings, is_vouched: bool = False
) -> tuple[LearningClassifier, dict[bytes, Standing]]:
    examples = [known[key] for key in sorted(known)]
    cases, labels = [e.case for e in examples], [e.label for e in examples]
    classifier, standings = fit(cases, labels, settings, [e.grounds(is_vouched) for e in examples])
    if examples and examples[0].class_name:
        names, dates = [e.truth for e in examples], [e.dated for e in examples]
        add_sorter(classifier, standings, names, dates, lambda some: [cases[at] for at in some])
    return classifier, dict(zip(sorted(known), standings, strict=True))
