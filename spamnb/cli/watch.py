"""spamnb watch"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from spamnb.cli import choosing, logins, options
from spamnb.cli.output import complain, plain, with_progress
from spamnb.errors import sentence_for, status_for
from spamnb.remembered import Remembered
from spamnb.sources.given import open_account
from spamnb.sources.imap import secrets
from spamnb.sources.imap.address import is_url, parse_url
from spamnb.store.location import Location, command_for
from spamnb.watch import health
from spamnb.watch.options import WatchOptions
from spamnb.watch.side_by_side import run_all, stop_on_signals
from spamnb.watch.watcher import Watcher

Thing = TypeVar("Thing")


class Terminal:
    """With several accounts, each line begins with its `address`, and there is no progress bar."""

    def __init__(self, quiet: bool, address: str = "") -> None:
        self._quiet, self._prefix = quiet, address and f"{address}: "

    def say(self, text: str) -> None:
        if not self._quiet:
            print(plain(self._prefix + text), flush=True)

    def warn(self, text: str) -> None:
        complain(self._prefix + text)

    def progress(self, things: Iterable[Thing], doing: str, total: int) -> Iterator[Thing]:
        return with_progress(things, doing, self._quiet or bool(self._prefix), total)


folder_options = options.all_of(
    click.option("--junk", metavar="FOLDER", help="Where spam goes. [default: the account's Junk]"),
    click.option("--unsure", metavar="FOLDER", help="Where unsure mail goes. [default: it stays]"),
    click.option(
        "--archive",
        metavar="FOLDER",
        multiple=True,
        help="Learn it as good mail, though it would be left out; may be repeated.",
    ),
    options.skip,
    click.option(
        "--sort",
        metavar="FOLDER",
        multiple=True,
        help="Learn what good mail goes there, and move it when sure; may be repeated.",
    ),
    click.option(
        "--newest",
        type=click.IntRange(1, 1_000_000),
        default=WatchOptions().newest,
        show_default=True,
        metavar="N",
        help="How much old mail of each class to learn.",
    ),
)


def as_given(values: dict[str, Any]) -> dict[str, Any]:
    """Those of these options that were on the command line."""
    source_of = click.get_current_context().get_parameter_source
    return {key: it for key, it in values.items() if source_of(key) != ParameterSource.DEFAULT}


@click.command("watch")
@click.argument("name", metavar="[ACCOUNT]", required=False, type=options.ANY_PATH)
@click.option("--once", is_flag=True, help="Make one pass, as for cron.")
@click.option("-n", "--dry-run", is_flag=True, help="Show what one pass would do; change nothing.")
@folder_options
@click.option("--backlog", is_flag=True, help="Also move the spam that was in the inbox before.")
@click.option(
    "--burst",
    type=click.Choice(["move", "leave"]),
    help="What to do with the mail that it has stopped moving.",
)
@click.option("--retire", is_flag=True, help="Tell status that it is no longer to be watched.")
@logins.options
@options.model
@options.rules
@options.quiet
def command(
    name: str | None,
    once: bool,
    backlog: bool,
    burst: str | None,
    retire: bool,
    location: Location,
    rules_path: str | None,
    quiet: bool,
    **chosen: Any,
) -> int:
    """Keep an IMAP account or a Maildir filtered, and learn from its owner.

    New spam is moved to Junk. No message is ever deleted or changed. With no ACCOUNT,
    it watches all that have been set up.

    \b
    Examples:
      spamnb watch
      spamnb watch imaps://me@example.org@mail.example.org
      spamnb watch imaps://me@mail.example.org --once --password-command 'pass mail'
      spamnb watch ~/Maildir --unsure Unsure
    """
    if not (accounts := choosing.accounts(name, location)):
        raise choosing.none_is_set_up()
    given = as_given(chosen)
    keeps_running = not (once or retire or chosen["dry_run"])

    def watch(known: Remembered, terminal: Terminal) -> int:
        model, wanted = choosing.model_of(known, location), known.watch_options | given
        with closing(open_account(known.account)) as account:
            if retire:
                health.retire(model, account.name)
                terminal.say(f"A watcher is no longer expected for {account.name}")
                return 0
            watcher = Watcher(model, account, WatchOptions(rules=rules_path, **wanted), terminal)
            if keeps_running:
                stop_on_signals()
                with health.noting_service(model, account.name):
                    watcher.for_ever(backlog, burst)
            troubles = watcher.once(backlog, burst)
        for trouble in troubles:
            terminal.warn(trouble)
        if chosen["dry_run"]:
            terminal.say("This was a dry run; nothing has changed.")
        elif watcher.run and not troubles:
            command = command_for(model.table, f"moves --put-back {watcher.run}")
            terminal.say(f"To put these back: {command}{secrets.as_options()}")
        return os.EX_TEMPFAIL if troubles else 0

    if len(accounts) == 1:
        return watch(accounts[0], Terminal(quiet))
    if not retire:
        _ask_for_passwords(accounts)
    return run_all((partial(_apart, watch, each, quiet) for each in accounts), keeps_running)


def _ask_for_passwords(accounts: list[Remembered]) -> None:
    """Beforehand, or the watchers would all ask at once."""
    for known in accounts if sys.stdin.isatty() or sys.stderr.isatty() else ():
        if is_url(known.account) and not secrets.is_stored(address := parse_url(known.account)):
            secrets.secret_of(address)


def _apart(watch: Callable[[Remembered, Terminal], int], known: Remembered, quiet: bool) -> int:
    """One account's failure is told, and ends only its own watcher."""
    terminal = Terminal(quiet, known.address)
    try:
        return watch(known, terminal)
    except Exception as error:
        terminal.warn(sentence_for(error))
        return status_for(error)
