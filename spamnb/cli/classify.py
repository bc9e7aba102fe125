"""spamnb classify. With --filter, `spamnb.delivery` runs instead."""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import click

from spamnb.classify import Judge, Judgement, open_judge
from spamnb.cli import options, verdicts
from spamnb.cli.output import complain, with_progress
from spamnb.errors import DataError, NoInputError, SpamnbError, UsageError
from spamnb.features.cases import row_to_case
from spamnb.mail.message import Message
from spamnb.mail.mime import parse
from spamnb.models.base import Case
from spamnb.models.classifier import Verdict
from spamnb.parallel import Stages, ordered_map
from spamnb.sources import Item, Skipped, read_path, read_sheet, size_of
from spamnb.store.location import Location

_EXIT_CODES = {"spam": 0, "ham": 1, "unsure": 2}

Result = tuple[str, Judgement]


@click.command("classify")
@click.argument("paths", nargs=-1, type=options.ANY_PATH, metavar="[PATH...]")
@click.option(
    "--filter", "as_filter", is_flag=True, help="Copy a message through, adding a header."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--explain", is_flag=True, help="Show what decided, and how much each weighed.")
@click.option("--exit-code", is_flag=True, help="Exit 0 for spam, 1 ham, 2 unsure, 3 on error.")
@click.option("--table", type=options.ANY_PATH, metavar="FILE", help="A CSV of attributes.")
@options.model
@options.rules
@click.option("-q", "--quiet", is_flag=True, help="No progress bar; with --exit-code, no output.")
def command(
    paths: tuple[str, ...],
    as_filter: bool,
    as_json: bool,
    explain: bool,
    exit_code: bool,
    table: str | None,
    location: Location,
    rules_path: str | None,
    quiet: bool,
) -> int:
    """Say whether messages are spam, ham or unsure.

    A PATH is a message, a text file, a mailbox or a folder; - is standard input.

    \b
    Examples:
      spamnb classify --explain message.eml
      spamnb classify --json inbox.mbox | jq 'select(.verdict == "spam")'
      spamnb classify --filter < message.eml > stamped.eml
    """
    on_terminal = sys.stdout.isatty()
    if as_filter:
        raise UsageError("--filter takes a message on standard input, not from the keyboard")
    if not (paths or table or as_json or explain or exit_code or on_terminal):
        raise UsageError(
            "in mail delivery use 'classify --filter'; for a verdict alone, 'classify -'"
        )
    if table and paths:
        raise UsageError("give messages or a --table, not both")

    with open_judge(location.table, rules_path) as judge:
        faults: set[SpamnbError] = set()
        results = (
            _rows(judge, table, explain)
            if table
            else _noting_fault(judge, _messages(judge, paths or ("-",), explain), faults)
        )
        status = 0
        if exit_code:
            [result, *others] = islice(results, 2)
            if others:
                raise UsageError("--exit-code works on one message, and there are more")
            results, status = iter([] if quiet else [result]), _EXIT_CODES[result[1].verdict.label]
        if on_terminal and not as_json:
            verdicts.print_table(results)
        else:
            as_text = verdicts.as_json if as_json else verdicts.as_lines
            for source, judgement in with_progress(results, "Classifying", quiet or on_terminal):
                sys.stdout.write(as_text(source, judgement) + "\n")
    if faults:
        raise faults.pop()
    return status


def _noting_fault(
    judge: Judge, results: Iterable[Result], faults: set[SpamnbError]
) -> Iterator[Result]:
    """Without a model the rules still give their verdicts, but needing it fails the command."""
    for source, judgement in results:
        if judge.fault and judgement.verdict.reason == str(judge.fault):
            faults.add(judge.fault)
        yield source, judgement


class _Reading(NamedTuple):
    source: str
    raw: bytes
    message: Message
    case: Case = Case(b"", {})


def _stages(judge: Judge, explain: bool) -> Stages:
    def read(item: Item | Skipped) -> _Reading | Skipped:
        if isinstance(item, Skipped):
            return item
        try:
            raw = item.read()
            return _Reading(item.name, raw, parse(raw))
        except (DataError, NoInputError) as error:
            return Skipped(item.name, str(error), is_fault=True)

    def tokenize(reading: _Reading | Skipped) -> _Reading | Skipped:
        if isinstance(reading, Skipped):
            return reading
        source, raw, message, _ = reading
        return _Reading(source, raw, message, judge.case_of(message))

    def conclude(reading: _Reading | Skipped) -> Result | Skipped:
        if isinstance(reading, Skipped):
            return reading
        source, raw, message, case = reading
        try:
            return source, judge.conclude(raw, message, case, explain)
        except SpamnbError as error:
            if error is not judge.fault:
                raise
            return source, Judgement(Verdict("unsure", 0.0, str(error)))

    return read, tokenize, conclude


def _messages(judge: Judge, paths: tuple[str, ...], explain: bool) -> Iterator[Result]:
    items = (item for path in paths for item in read_path(path, with_junk=True))
    judged = False
    # Until some message has a verdict, a refusal may be the whole answer.
    refused: list[Skipped] = []
    for result in ordered_map(_stages(judge, explain), items, size_of, judge.load):
        if not isinstance(result, Skipped):
            judged = True
        elif result.is_fault:
            refused.append(result)
        while judged and refused:
            source, reason, _ = refused.pop(0)
            complain(f"{source}: {reason}")
            yield source, Judgement(Verdict("unsure", 0.0, reason))
        if not isinstance(result, Skipped):
            yield result
    if refused:
        raise DataError(f"{refused[0].name}: {refused[0].reason}")
    if not judged:
        raise DataError(f"found no messages in {', '.join(paths)}")


def _rows(judge: Judge, path: str, explain: bool) -> Iterator[Result]:
    settings = judge.table.settings
    if not settings.columns:
        raise UsageError(f"{judge.table.path} was trained on mail, so it cannot take a --table")
    for row in read_sheet(path, list(settings.columns)).rows:
        yield row.name, judge.judge_case(row_to_case(row.attributes, settings), explain)
