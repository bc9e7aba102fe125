"""spamnb review"""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from spamnb.batch import as_judged, judging
from spamnb.classify import Judge
from spamnb.cli import choosing, options, verdicts
from spamnb.cli.output import complain, plain, report_skipped, verdict_json, with_progress
from spamnb.errors import DataError, NoInputError, SpamnbError, UnavailableError, sentence_for
from spamnb.guard import guarded
from spamnb.learn.accounts import folders_of, learned_folders
from spamnb.learn.refiling import finish_earlier, refile
from spamnb.learn.review import Finding, review, settle
from spamnb.scorers import open_model
from spamnb.sources import Item, Sources
from spamnb.sources.account import MoveError
from spamnb.store.location import Location

_PROMPT = "[s]pam, [h]am, s[k]ip, [e]xplain, [q]uit? "
_LABELS = {"s": "spam", "h": "ham"}
_SKIP = ("k", " ", "\r", "\n")


@click.command("review", cls=options.SourcesCommand)
@options.account
@options.sources
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@options.model
def command(location: Location, as_json: bool, **given: Any) -> int:
    """List doubted labels and unsure mail, most doubtful first.

    On a terminal, one key settles each, and moves it if it lies in the wrong folder. With no
    mail named, it takes the accounts that are set up, or else the folders that were learned.

    \b
    Examples:
      spamnb review
      spamnb review --account ~/Maildir
      spamnb review --json --ham inbox.mbox | jq .subject
    """
    if (sources := options.take_sources(given, required=False)).names:
        _review(location, sources, as_json)
        return 0
    if not (accounts := choosing.accounts(None, location)):
        _review(location, learned_folders(location), as_json)
    status = 0
    for account in accounts:
        if sys.stdout.isatty() and not as_json:
            click.secho(plain(account.address), bold=True)
        try:
            model = choosing.model_of(account, location)
            _review(model, Sources(roles=folders_of(model, account.account, ())[0]), as_json)
        except SpamnbError as error:
            complain(f"{account.address}: {sentence_for(error)}")
            status = max(status, error.status)
    return status


def _review(location: Location, sources: Sources, as_json: bool) -> None:
    for trouble in finish_earlier(location, sources):
        complain(trouble)
    findings, skipped = review(location, sources, lambda it: with_progress(it, "Reading", False))
    report_skipped(skipped, quiet=True)
    if as_json:
        for item, verdict, why, sender, subject in findings:
            more = {"label": item.label, "why": why, "from": sender, "subject": subject}
            print(verdict_json(item.name, verdict, **more))
    elif sys.stdout.isatty() and sys.stdin.isatty():
        ask_about(findings, location, partial(refile, location, sources))
    else:
        for item, verdict, why, sender, subject in findings:
            cells = (item.label or "", f"{verdict.probability:.4f}", item.name)
            print(*map(plain, (*cells, why, sender, subject)), sep="\t")


def ask_about(
    findings: list[Finding], location: Location, move: Callable[[Item, str, bytes], str | None]
) -> None:
    """`move` is given each message that is settled, its label and its identity, as `refile` is."""
    settled = 0
    for number, finding in enumerate(findings, 1):
        item, verdict, why, sender, subject = finding
        facts = {
            "From": sender,
            "Subject": subject,
            "Folder": f"{os.path.basename(item.folder or item.name)} (taken for {item.label})",
            "Why": f"{why}; P(spam) {verdict.probability:.4f}",
        }
        click.secho(f"\n{number:,} of {len(findings):,}", bold=True)
        for name, fact in facts.items():
            print(f"  {name:<9}{plain(fact[:200])}")
        try:
            key = _ask(finding, location)
            if key == "q":
                break
            if key in _LABELS:
                identity = settle(location, finding, _LABELS[key])
                settled += 1
                if folder := move(item, _LABELS[key], identity):
                    print(plain(f"Moved to {folder}."))
        except (DataError, MoveError, NoInputError, UnavailableError) as error:
            complain(str(error))
    print(f"\nSettled {settled:,} of {len(findings):,}." if findings else "Nothing to review.")


def _ask(finding: Finding, location: Location) -> str:
    while True:
        print(_PROMPT, end="", flush=True)
        while (key := click.getchar()[:1].lower() or "q") not in (*_LABELS, *_SKIP, "e", "q"):
            pass
        print({**_LABELS, "e": "explain", "q": "quit"}.get(key, "skip"))
        if key != "e":
            return key
        with Judge(open_model(location.table)) as judge:
            [(item, result)] = guarded(judging(judge, explain=True), [finding.item])
        verdicts.print_table([as_judged(result)._replace(source=item.name)])
