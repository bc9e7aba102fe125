"""spamnb rules mine"""

import json
from functools import partial
from typing import Any

import click

from spamnb.cli import options
from spamnb.cli.output import classes, percent, report_skipped, with_progress
from spamnb.errors import UsageError
from spamnb.evaluation.examples import has_classes, mine, read_examples
from spamnb.evaluation.sorting import class_of, spelled_alike
from spamnb.models.induced.associative import Associative
from spamnb.models.induced.rules import RuleList
from spamnb.models.sorting.rivals import Rivals, rivals_of
from spamnb.rules.mined import as_written, can_paste
from spamnb.settings import choose_settings
from spamnb.store.location import Location
from spamnb.store.table import Table

_CAUTION = """\
# Support is the share of that mail which a rule gets right, and confidence how often it is right
# when it fires. Expect less on new mail. A pasted rule decides alone, ahead of the model, so
# choose a few that make sense to you, and try them on other mail with 'spamnb rules test'."""
_FALLIBLE = "# Rules that were ever wrong are commented out, unless --min-confidence admits them."
_FORGERY = "# Any sender can meet a ham rule by choosing their words, as 'even if forged' admits."
_FOREIGN = "# Rules that test a column or a token unknown to the rules file are commented out."


@click.command("mine", cls=options.SourcesCommand)
@options.sources
@click.option(
    "--kind",
    type=click.Choice(["associative", "rules"]),
    help="How to mine the mail that you name. [default: associative]",
)
@click.option("--min-support", type=options.Share(), help="Leave out rarer rules.")
@click.option("--min-confidence", type=options.Share(), help="Leave out weaker rules.")
@options.as_json
@options.model
@options.quiet
def command(
    kind: str | None,
    min_support: float | None,
    min_confidence: float | None,
    as_json: bool,
    location: Location,
    quiet: bool,
    **given: Any,
) -> None:
    """Print rules to paste, mined from the mail that you name or else held by your model."""
    sources = options.take_sources(given, required=False)
    if sources.names:
        bounds = {"min_support": min_support, "min_confidence": min_confidence}
        settings = choose_settings(sources, kind=kind or "associative", **bounds)
        progress = partial(with_progress, doing="Reading", quiet=quiet)
        examples = read_examples(sources, settings, progress, partial(report_skipped, quiet=True))
        if has_classes(examples):
            distinct = list({each.identity: each for each in spelled_alike(examples)}.values())
            rivals = Rivals.fit([e.case for e in distinct], list(map(class_of, distinct)), settings)
            return _print_by_class(rivals.models, min_support, min_confidence, as_json)
        model, messages = mine(examples, settings)
    elif kind:
        raise UsageError("--kind goes with mail to mine; name some with --ham and --spam")
    else:
        model, messages, by_class = _held(location)
        if by_class:
            return _print_by_class(by_class, min_support, min_confidence, as_json)
    rules = [
        {
            "text": as_written(rule),
            "verdict": rule.label,
            "support": rule.support,
            "confidence": rule.confidence,
            "can_paste": can_paste(rule),
        }
        for rule in model.rules
        if rule.support >= (min_support or 0) and rule.confidence >= (min_confidence or 0)
    ]
    uncovered = model.uncovered if isinstance(model, Associative) else None
    mined = {"messages": messages, "default": model.default, "uncovered": uncovered, "rules": rules}
    print(json.dumps(mined) if as_json else _as_file(mined, min_confidence or 1))
    return None


def _print_by_class(
    models: dict[str, Any], min_support: float | None, min_confidence: float | None, as_json: bool
) -> None:
    """Each class has rules for it and against it. The rules file takes neither."""
    rules = [
        rule._replace(label=name if rule.label == "spam" else f"not {name}")
        for name, model in models.items()
        for rule in model.rules
        if rule.support >= (min_support or 0) and rule.confidence >= (min_confidence or 0)
    ]
    if as_json:
        facts = ((str(rule), rule.label, rule.support, rule.confidence) for rule in rules)
        keys = "text", "class", "support", "confidence"
        print(json.dumps({"rules": [dict(zip(keys, each, strict=True)) for each in facts]}))
        return
    print("# These rules name classes, so they are for reading: the rules file gives verdicts.")
    for rule in rules:
        print(f"# {rule}  # support {percent(rule.support)}, confidence {percent(rule.confidence)}")


def _held(location: Location) -> tuple[RuleList, dict[str, int], dict[str, Any]]:
    with Table(location.table) as table:
        classifier = table.load()
    if not isinstance(classifier.model, RuleList):
        raise UsageError(
            f"{location.table} is a {classifier.settings.kind} model, which holds no rules; "
            "name mail to mine with --ham and --spam"
        )
    return classifier.model, classifier.messages, rivals_of(table.sorter)


def _as_file(mined: dict[str, Any], least_confidence: float) -> str:
    rules = mined["rules"]
    lines = [f"# Mined from {classes(mined['messages'])}."]
    if mined["uncovered"] is None:
        lines.append(
            f"# The rules are an ordered list, and the default class is {mined['default']}."
        )
    else:
        lines.append(
            f"# No rule covers {percent(mined['uncovered'])} of that mail; "
            f"the default class is {mined['default']}."
        )
    lines.append(_CAUTION)
    if any(rule["confidence"] < least_confidence for rule in rules):
        lines.append(_FALLIBLE)
    if any(rule["verdict"] == "ham" for rule in rules):
        lines.append(_FORGERY)
    if not all(rule["can_paste"] for rule in rules):
        lines.append(_FOREIGN)
    for rule in rules:
        is_live = rule["can_paste"] and rule["confidence"] >= least_confidence
        figures = f"support {percent(rule['support'])}, confidence {percent(rule['confidence'])}"
        lines.append(f"{'' if is_live else '# '}{rule['text']}  # {figures}")
    return "\n".join(lines)
