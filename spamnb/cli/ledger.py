"""spamnb ledger"""

import os
import re
from contextlib import suppress

import click

from spamnb.cli.output import plain
from spamnb.errors import NoInputError, UsageError, WriteError
from spamnb.learn.catch_up import catch_up
from spamnb.store import address, database, files, host_copy
from spamnb.store.ledger import open_ledger
from spamnb.store.location import Location
from spamnb.store.privileges import become_user
from spamnb.store.transfer import copy_ledger

_MEANT_FOR_A_DATABASE = (
    # A URL, perhaps mistyped, or what an unset variable leaves of one.
    r".*://|\s*postgres(ql)?:|$|#"
    # Settings in libpq's other form, as "host=db user=ann".
    r"|.*password *=|\s*(host|dbname|service) *=|\s*\w+ *=.*\s\w+ *="
)


@click.group("ledger")
def command() -> None:
    """Move a model into PostgreSQL, for several hosts to share, or out again.

    \b
    Example:
      spamnb ledger copy model.json postgresql://db.example.org/spamnb
    """


@command.command("copy")
@click.argument("names", nargs=2, metavar="FROM TO")
def copy(names: tuple[str, str]) -> None:
    """Copy a model with its history. FROM keeps its model, and TO must hold none.

    Each is a model's path or a postgresql:// URL. A user's model has #NAME after the URL.

    \b
    Examples:
      spamnb ledger copy users/ann/model.json 'postgresql://db.example.org/spamnb#ann'
      spamnb ledger copy postgresql://db.example.org/spamnb model.json
    """
    source, target = map(_location, names)
    if not database.exists(source):
        raise NoInputError(f"there is no ledger at {source.ledger_name} to copy")
    is_taken = os.path.exists(target.table)
    if is_taken and not host_copy.is_marked(target._replace(shared=source.shared)):
        raise UsageError(f"{target.table} is already there, and is left as it is")
    copy_ledger(source, target)
    if target.table:
        with open_ledger(target, create=True) as ledger, files.locked(target):
            catch_up(target, ledger, rebuild=True)
        host_copy.unmark(target)
    elif source.table:
        # Its table can serve as this host's copy from now on.
        with suppress(WriteError):
            host_copy.mark(source._replace(shared=target.shared))
    print(plain(f"Copied {source.ledger_name} to {target.table or target.ledger_name}"))


def _location(name: str) -> Location:
    """A shared ledger is given with no table."""
    if re.match(_MEANT_FOR_A_DATABASE, name):
        return Location("", shared=address.parse(name))
    return become_user(Location(os.path.expanduser(name)))
