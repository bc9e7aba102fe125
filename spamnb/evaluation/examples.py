"""Labelled mail as examples, to measure a kind on or to mine rules from. No model is touched."""

from collections.abc import Callable

from spamnb.errors import DataError
from spamnb.evaluation.protocols import Example
from spamnb.learn.intake import Progress, read_cases
from spamnb.models.base import CLASSES, Settings
from spamnb.models.induced.rules import RuleList
from spamnb.models.kinds import model_class
from spamnb.sources import Skipped, Sources


def read_examples(
    sources: Sources,
    settings: Settings,
    progress: Progress = iter,
    report: Callable[[list[Skipped]], object] = list,
) -> list[Example]:
    """What a train would learn. `report` is told what it would leave out."""
    cases, skipped = read_cases(sources, settings, progress)
    report(skipped)
    examples = [
        Example(
            it.name, it.subject, it.identity, it.label or "", case, it.class_name, it.dated or 0
        )
        for it, case in cases
    ]
    if not has_classes(examples):
        _count(examples)
    return examples


def has_classes(examples: list[Example]) -> bool:
    return any(example.class_name not in (None, "ham") for example in examples)


def mine(examples: list[Example], settings: Settings) -> tuple[RuleList, dict[str, int]]:
    """The rules, and the messages behind them by class. Copies would lend a rule false support."""
    distinct = [each for _, each in sorted({each.identity: each for each in examples}.items())]
    messages, is_spam = _count(distinct), [each.label == "spam" for each in distinct]
    kind = model_class(settings.kind)
    return kind.fit([each.case for each in distinct], is_spam, settings), messages


def _count(examples: list[Example]) -> dict[str, int]:
    messages = {label: sum(each.label == label for each in examples) for label in CLASSES}
    for label, count in messages.items():
        if not count:
            raise DataError(f"found no {label}; name both ham and spam")
    return messages
