"""spamnb classify. With --filter, `spamnb.delivery` runs instead."""

import os
import sys
from contextlib import suppress
from itertools import islice
from typing import Any

import click

from spamnb.batch import Batch
from spamnb.classify import open_judge
from spamnb.cli import logins, options, verdicts
from spamnb.cli.output import complain, with_progress
from spamnb.errors import UsageError, WriteError
from spamnb.store.location import Location, locate_base

_EXIT_CODES = {"spam": 0, "ham": 1, "unsure": 2}


@click.command("classify")
@click.argument("paths", nargs=-1, type=options.ANY_PATH, metavar="[PATH...]")
@click.option(
    "--filter", "as_filter", is_flag=True, help="Copy a message through, adding a header."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--csv", "as_csv", is_flag=True, help="Print a sheet's rows, with their verdicts.")
@click.option(
    "--only", type=click.Choice(list(_EXIT_CODES)), multiple=True, help="Show only this verdict."
)
@click.option("--explain", is_flag=True, help="Show what decided, and how much each weighed.")
@click.option("--exit-code", is_flag=True, help="Exit 0 for spam, 1 ham, 2 unsure, 3 on error.")
@options.path("--table", "sheet", "A CSV of attributes.")
@options.columns
@logins.options
@options.model
@options.base
@options.rules
@click.option("-q", "--quiet", is_flag=True, help="No progress bar; with --exit-code, no output.")
def command(
    paths: tuple[str, ...],
    as_filter: bool,
    as_json: bool,
    as_csv: bool,
    only: tuple[str, ...],
    explain: bool,
    exit_code: bool,
    sheet: str | None,
    location: Location,
    base_path: str | None,
    rules_path: str | None,
    quiet: bool,
    **given: Any,
) -> int:
    """Say whether messages are spam, ham or unsure.

    A PATH is a message, a text file, a mailbox, a folder or a sheet of texts; - is standard input.

    \b
    Examples:
      spamnb classify --explain message.eml
      spamnb classify --json inbox.mbox | jq 'select(.verdict == "spam")'
      spamnb classify --csv --text-column body messages.xlsx > scored.csv
      spamnb classify --filter < message.eml > stamped.eml
    """
    on_terminal = sys.stdout.isatty()
    if as_filter:
        raise UsageError("--filter takes a message on standard input, not from the keyboard")
    choices = options.take_columns(given)._replace(expects_sheet=as_csv)
    is_asked = as_json or as_csv or explain or exit_code or choices.lines or choices.text_columns
    if not (paths or sheet or is_asked or on_terminal):
        raise UsageError(
            "in mail delivery use 'classify --filter'; for a verdict alone, 'classify -'"
        )
    if sheet and paths:
        raise UsageError("give messages or a --table, not both")
    if as_csv and (as_json or explain or exit_code):
        raise UsageError("--csv does not go with --json, --explain or --exit-code")

    if location.shared and not os.path.exists(location.table):
        _get_table(location, has_base=bool(locate_base(base_path)))
    with open_judge(location.table, rules_path, base_path) as judge:
        batch = Batch(judge, explain, choices)
        results = batch.rows(sheet) if sheet else batch.messages(paths or ("-",), complain)
        status = 0
        if exit_code:
            [result, *others] = islice(results, 2)
            if others:
                raise UsageError("--exit-code works on one message, and there are more")
            results = iter([] if quiet else [result])
            status = _EXIT_CODES[result.judgement.verdict.label]
        results = with_progress(results, "Classifying", quiet or (on_terminal and not as_csv))
        if only:
            results = (each for each in results if each.judgement.verdict.label in only)
        if as_csv:
            from spamnb.cli.csv_output import print_csv

            judged = list(results)
            if batch.pages and len(paths) > 1:
                raise UsageError("--csv writes one sheet back, so give it that sheet alone")
            print_csv(judged, batch.pages[0] if batch.pages else None)
        elif on_terminal and not as_json:
            verdicts.print_table(results)
        else:
            as_text = verdicts.as_json if as_json else verdicts.as_lines
            for each in results:
                sys.stdout.write(as_text(each) + "\n")
    if batch.fault:
        raise batch.fault
    return status


def _get_table(location: Location, has_base: bool) -> None:
    """From a shared ledger. If the site's model can judge meanwhile, it is not waited for."""
    from spamnb.learn import catch_up, spawn_learner

    if has_base:
        with suppress(WriteError):
            spawn_learner.send(location)
    else:
        catch_up.fetch(location)
