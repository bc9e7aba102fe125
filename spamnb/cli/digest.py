"""spamnb digest"""

import time
from contextlib import closing

import click

from spamnb.cli import choosing, logins, options
from spamnb.cli.output import complain, plain
from spamnb.errors import NoInputError, SpamnbError, sentence_for
from spamnb.remembered import Remembered
from spamnb.sources.given import open_account
from spamnb.store import account_locks
from spamnb.store.accounts import AccountNotes, account_names
from spamnb.store.database import connect
from spamnb.store.history import DAY
from spamnb.store.location import Location, command_for
from spamnb.watch import digest
from spamnb.watch.digest_forms import as_lines


@click.command("digest")
@click.argument("name", metavar="[ACCOUNT]", required=False, type=options.ANY_PATH)
@click.option(
    "--days",
    type=click.IntRange(1, 3650),
    default=digest.DAYS,
    show_default=True,
    metavar="N",
    help="How far back it goes.",
)
@click.option("--deliver", is_flag=True, help="Put it in the inbox, and do not print it.")
@logins.options
@options.model
def command(name: str | None, days: int, deliver: bool, location: Location) -> int:
    """Tell what was judged and moved lately, what may be wrong, and any trouble.

    \b
    Examples:
      spamnb digest
      spamnb digest me@example.org --days 30 --deliver
    """
    if not (accounts := choosing.accounts_or_watched(name, location)):
        raise choosing.none_is_set_up()
    status = 0
    for account in accounts:
        try:
            _tell_of(
                account, choosing.model_of(account, location), time.time() - days * DAY, deliver
            )
        except SpamnbError as error:
            complain(sentence_for(error))
            status = max(status, error.status)
        if account is not accounts[-1] and not deliver:
            print()
    return status


def _tell_of(chosen: Remembered, location: Location, since: float, deliver: bool) -> None:
    with closing(open_account(chosen.account)) as account:
        with connect(location) as database:
            if account.name not in account_names(database).values():
                raise NoInputError(f"{account.name} has not been watched with {location.table}")
            found = digest.gather(
                location, AccountNotes(database, account.name), account.name, since
            )
        if deliver:
            with account_locks.turn(location, account.name), connect(location, True) as database:
                digest.deliver(location, account, AccountNotes(database, account.name), since)
            print(plain(f"The digest is in the inbox of {chosen.address}."))
            return
    click.secho(plain(chosen.address), bold=True)
    print(*as_lines(found, plain, with_numbers=True), sep="\n")
    numbers = (entry.number for section in found.sections for entry in section.entries)
    if number := next(filter(None, numbers), None):
        command = command_for(location.table, f"moves --put-back --message {number}")
        print(f"\nTo put one back, give its number: {plain(command)}")
