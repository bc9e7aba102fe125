"""spamnb service"""

import shlex
import time
from contextlib import closing, suppress

import click

from spamnb import remembered
from spamnb.cli import choosing
from spamnb.cli.output import complain, plain
from spamnb.errors import ConfigError, SpamnbError, UnavailableError
from spamnb.remembered import Remembered
from spamnb.setup import service
from spamnb.sources.given import open_account
from spamnb.sources.imap import secrets
from spamnb.sources.imap.address import is_url, parse_url
from spamnb.store import account_locks
from spamnb.store.location import locate
from spamnb.watch import health

# How long a watcher that was told to stop may take to do so.
_STOPPING_SECONDS = 5


@click.group("service")
def command() -> None:
    """Keep the accounts that are set up filtered, with no terminal open.

    It is a systemd user unit, or on macOS a launchd agent.

    \b
    Examples:
      spamnb service install
      spamnb service remove
    """


@command.command("install")
def install_command() -> None:
    """Write the service and start it, or start it again."""
    install()


@command.command("remove")
def remove_command() -> None:
    """Stop the service and delete it. The accounts and their models stay."""
    if not service.is_installed():
        print("No service is installed.")
        return
    print(plain(service.remove()))
    for account in choosing.accounts(None, locate()):
        if not retire(account):
            complain(
                f"a watcher of {account.address} is still running; stop it where it was started"
            )


def install() -> None:
    if not (accounts := remembered.accounts()):
        raise choosing.none_is_set_up()
    lacking = [each for each in accounts if not can_log_in(each)]
    for account in lacking:
        command = f"spamnb setup {shlex.quote(account.address)}"
        complain(f"a service has no password for {account.address}; to store one, run: {command}")
    if lacking == accounts:
        raise ConfigError("no service was installed, since it could not log in")
    try:
        service.install()
    except UnavailableError:
        print(plain(f"Wrote {service.manager().file}, but could not start it."))
        print("Where there is no manager of services, add this line with 'crontab -e':")
        print(plain(service.cron_line()))
        raise
    print(plain(f"The service is started, from {service.manager().file}"))
    print(*map(plain, service.manager().notes), sep="\n")


def can_log_in(account: Remembered) -> bool:
    return not is_url(account.account) or secrets.is_stored(parse_url(account.account))


def retire(known: Remembered) -> bool:
    """Have `status` expect no watcher. False if one is still running."""
    location, end = choosing.model_of(known), time.monotonic() + _STOPPING_SECONDS
    # Its Maildir may have gone, or it may never have been watched.
    with suppress(SpamnbError), closing(open_account(known.account)) as account:
        while account_locks.is_running(location, account.name):
            if time.monotonic() > end:
                return False
            time.sleep(0.1)
        health.retire(location, account.name)
    return True
