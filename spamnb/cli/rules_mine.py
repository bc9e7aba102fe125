"""spamnb rules mine"""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import click

from spamnb.cli import options
from spamnb.cli.output import classes, percent, report_skipped, with_progress
from spamnb.errors import UsageError
from spamnb.evaluation.examples import count_labels, read_examples
from spamnb.evaluation.protocols import Example
from spamnb.models.base import Settings
from spamnb.models.clauses import Rule
from spamnb.models.kinds import model_class
from spamnb.models.one_vs_rest import OneVsRest
from spamnb.models.sorter_fitting import fit_classes
from spamnb.rules.mined import as_written, can_paste
from spamnb.settings import choose_settings
from spamnb.store.location import Location
from spamnb.store.table import Table

_CAUTION = """\
# Support is the share of that mail which a rule gets right, and confidence how often it is right
# when it fires. Expect less on new mail. A pasted rule decides alone, ahead of the model, so
# choose a few that make sense to you, and try them on other mail:
# 'spamnb rules test --ham FOLDER'."""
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
        model, messages = _mine(examples, settings)
    elif kind:
        raise UsageError("--kind goes with mail to mine; name some with --ham and --spam")
    else:
        model, messages = _held(location)
    rules = [
        rule
        for rule in model.rules
        if rule.support >= (min_support or 0) and rule.confidence >= (min_confidence or 0)
    ]
    if as_json:
        print(json.dumps(_as_json(model, messages, rules)))
    else:
        print("\n".join(_as_file(model, messages, rules, min_confidence or 1)))


def _mine(examples: list[Example], settings: Settings) -> tuple[Any, dict[str, int]]:
    """The model, and the messages behind it by label. Copies would lend a rule false support."""
    distinct = [each for _, each in sorted({each.identity: each for each in examples}.items())]
    cases = [each.case for each in distinct]
    if distinct[0].class_name:
        return fit_classes(cases, [each.truth for each in distinct], settings)[0], {}
    messages, is_spam = count_labels(distinct), [each.label == "spam" for each in distinct]
    return model_class(settings.kind).fit(cases, is_spam, settings), messages


def _held(location: Location) -> tuple[Any, dict[str, int]]:
    with Table(location.table) as table:
        if table.settings.kind not in ("associative", "rules"):
            raise UsageError(
                f"{location.table} is a {table.settings.kind} model, which holds no rules; "
                "name mail to mine with --ham and --spam"
            )
        return table.parts[-1].model_for(), table.messages


def _as_json(model: Any, messages: dict[str, int], rules: list[Rule]) -> dict[str, Any]:
    by_class = isinstance(model, OneVsRest)
    facts = [
        {"text": str(rule) if by_class else as_written(rule)}
        | {"class" if by_class else "verdict": rule.label}
        | {"support": rule.support, "confidence": rule.confidence}
        | ({} if by_class else {"can_paste": can_paste(rule)})
        for rule in rules
    ]
    if by_class:
        return {"rules": facts}
    mined = {"messages": messages, "default": model.default, "uncovered": model.uncovered}
    return mined | {"rules": facts}


def _as_file(
    model: Any, messages: dict[str, int], rules: list[Rule], least_confidence: float
) -> Iterator[str]:
    if isinstance(model, OneVsRest):
        yield "# These rules name classes, so they are for reading: the rules file gives verdicts."
        yield from (f"# {rule}  # {_shares(rule)}" for rule in rules)
        return
    yield f"# Mined from {classes(messages)}."
    coverage = "The rules are an ordered list, and"
    if model.uncovered is not None:
        coverage = f"No rule covers {percent(model.uncovered)} of that mail;"
    yield f"# {coverage} the default class is {model.default}."
    yield _CAUTION
    if any(rule.confidence < least_confidence for rule in rules):
        yield _FALLIBLE
    if any(rule.label == "ham" for rule in rules):
        yield _FORGERY
    if not all(map(can_paste, rules)):
        yield _FOREIGN
    for rule in rules:
        is_live = can_paste(rule) and rule.confidence >= least_confidence
        yield f"{'' if is_live else '# '}{as_written(rule)}  # {_shares(rule)}"


def _shares(rule: Rule) -> str:
    return f"support {percent(rule.support)}, confidence {percent(rule.confidence)}"
