"""Labelled mail as examples, to measure a kind on or to mine rules from. No model is touched."""

from collections.abc import Callable, Iterable

from spamnb.errors import DataError
from spamnb.evaluation.protocols import Example
from spamnb.learn.intake import Progress, read_cases
from spamnb.models.base import CLASSES, Settings
from spamnb.sources import Skipped, Sources
from spamnb.sources.classes import key_of


def read_examples(
    sources: Sources,
    settings: Settings,
    progress: Progress = iter,
    report: Callable[[list[Skipped]], object] = list,
    classes: Iterable[str] = (),
) -> list[Example]:
    """What a train would learn. `report` is told what it would leave out.

    A class is spelled as in `classes`, or else as it first was.
    """
    cases, skipped = read_cases(sources, settings, progress)
    report(skipped)
    examples, spellings = [], {key_of(name): name for name in classes}
    for it, case in cases:
        label = it.label or ""
        name = spellings.setdefault(key_of(it.class_name or label), it.class_name or label)
        examples.append(Example(it.name, it.subject, it.identity, label, case, name, it.dated or 0))
    if any(example.truth not in CLASSES for example in examples):
        return examples
    count_labels(examples)
    return [example._replace(class_name=None) for example in examples]


def count_labels(examples: list[Example]) -> dict[str, int]:
    """Of which there must be both."""
    messages = {label: sum(each.label == label for each in examples) for label in CLASSES}
    for label, count in messages.items():
        if not count:
            raise DataError(f"found no {label}; name both ham and spam")
    return messages
