"""spamnb sweep-dovecot"""

import multiprocessing
import os
import sys

import click

from spamnb.cli import options
from spamnb.cli.output import complain, plain, report_skipped
from spamnb.errors import DataError, SpamnbError
from spamnb.learn.runs import update
from spamnb.serve.users import Users, refuse_links, valid_name
from spamnb.sources import dovecot
from spamnb.store.location import Location, with_ledger
from spamnb.store.privileges import become_user


@click.command("sweep-dovecot")
@click.argument("names", nargs=-1, metavar="[USER]...")
@options.path(
    "--users", "folder", "The folder of personal models, as for serve.", "DIR", required=True
)
@options.ledger_option()
@options.quiet
def command(names: tuple[str, ...], folder: str, ledger: str | None, quiet: bool) -> int:
    """Learn the inbox and Junk of all Dovecot's users, or of those named.

    Run it as root, where Dovecot runs. A user for whom it fails does not stop the others.

    \b
    Examples:
      spamnb sweep-dovecot --users /var/lib/spamnb/users
      spamnb sweep-dovecot --users /var/lib/spamnb/users ann bob
    """
    shared = with_ledger(Location(os.path.join(folder, "model.json")), ledger).shared
    users, status = Users(folder, trusted=(), believes_tcp=False, shared=shared), os.EX_OK
    for name in names or dovecot.users():
        # A process for each, since it stops being root once Dovecot has opened the mail.
        process = multiprocessing.get_context("fork").Process(
            target=_sweep_or_exit, args=(name, users, quiet)
        )
        process.start()
        process.join()
        if code := process.exitcode:
            status = os.EX_UNAVAILABLE
            if code < 0:
                complain(f"{name}: the sweep was killed by signal {-code}")
    return status


def _sweep_or_exit(name: str, users: Users, quiet: bool) -> None:
    try:
        summary = _sweep(name, users)
    except (SpamnbError, OSError, MemoryError) as error:
        complain(f"{name}: {str(error) or 'out of memory'}")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(1)
    if not quiet:
        print(plain(f"{name}: {summary or 'nothing new to learn'}"))


def _sweep(name: str, users: Users) -> str:
    if not (user := valid_name(name)):
        raise DataError("a user with such a name cannot have a personal model")
    sources = dovecot.mail_of(name)
    location = become_user(users.model_of(user))
    refuse_links(location.table)
    if not os.path.exists(location.table) and not any(any(each.items()) for each in sources.mail):
        return ""
    outcome = update(location, sources, teacher="sweep-dovecot")
    for notice in outcome.notices:
        complain(notice)
    report_skipped(outcome.skipped, quiet=True)
    return outcome.plan.summary()
