"""spamnb watch"""

import os
import signal
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any, TypeVar

import click

from spamnb.cli import logins, options
from spamnb.cli.output import complain, plain, with_progress
from spamnb.sources.given import open_account
from spamnb.store.location import Location
from spamnb.watch import health
from spamnb.watch.options import WatchOptions
from spamnb.watch.watcher import Watcher

Thing = TypeVar("Thing")


class Terminal:
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet

    def say(self, text: str) -> None:
        if not self._quiet:
            print(plain(text), flush=True)

    def warn(self, text: str) -> None:
        complain(text)

    def progress(self, things: Iterable[Thing], doing: str, total: int) -> Iterator[Thing]:
        return with_progress(things, doing, self._quiet, total)


@click.command("watch")
@click.argument("name", metavar="ACCOUNT", type=options.ANY_PATH)
@click.option("--once", is_flag=True, help="Make one pass, as for cron.")
@click.option("-n", "--dry-run", is_flag=True, help="Show what one pass would do; change nothing.")
@click.option("--junk", metavar="FOLDER", help="Where spam goes. [default: the account's Junk]")
@click.option("--unsure", metavar="FOLDER", help="Where unsure mail goes. [default: it stays]")
@click.option(
    "--archive",
    metavar="FOLDER",
    multiple=True,
    help="Learn it as good mail, though it would be left out; may be repeated.",
)
@options.skip
@click.option(
    "--sort",
    metavar="FOLDER",
    multiple=True,
    help="Learn what good mail goes there, and move it when sure; may be repeated.",
)
@click.option(
    "--newest",
    type=click.IntRange(1, 1_000_000),
    default=WatchOptions().newest,
    show_default=True,
    metavar="N",
    help="How much old mail of each class to learn.",
)
@click.option("--backlog", is_flag=True, help="Also move the spam that was in the inbox before.")
@click.option(
    "--burst",
    type=click.Choice(["move", "leave"]),
    help="What to do with the mail that it has stopped moving.",
)
@click.option("--retire", is_flag=True, help="Tell 'status' that it is no longer to be watched.")
@logins.options
@options.model
@options.rules
@options.quiet
def command(
    name: str,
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

    New spam is moved to Junk. No message is ever deleted or changed.

    \b
    Examples:
      spamnb watch imaps://me@example.org@mail.example.org
      spamnb watch imaps://me@mail.example.org --once --password-command 'pass mail'
      spamnb watch ~/Maildir --unsure Unsure
    """
    wanted, terminal = WatchOptions(rules=rules_path, **chosen), Terminal(quiet)
    with closing(open_account(name)) as account:
        if retire:
            health.retire(location, account.name)
            terminal.say(f"'spamnb status' no longer expects a watcher for {account.name}")
            return 0
        watcher = Watcher(location, account, wanted, terminal)
        if not (once or wanted.dry_run):
            signal.signal(signal.SIGTERM, _stop)
            with health.noting_service(location, account.name):
                watcher.for_ever(backlog, burst)
        troubles = watcher.once(backlog, burst)
        for trouble in troubles:
            complain(trouble)
        if wanted.dry_run:
            terminal.say("This was a dry run; nothing has changed.")
        elif watcher.run and not troubles:
            terminal.say(f"To put these back: spamnb moves --put-back {watcher.run}")
    return os.EX_TEMPFAIL if troubles else 0


def _stop(*_: object) -> None:
    raise SystemExit(0)
