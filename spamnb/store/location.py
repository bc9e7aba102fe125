"""Which model a command uses."""

import os
import stat
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from spamnb.errors import WriteError
from spamnb.places import data_file
from spamnb.safe_open import follow

if TYPE_CHECKING:
    from spamnb.store.address import Address

AnyPath = str | os.PathLike[str]

# By the table: what --ledger gave, without any password, for suggested commands to repeat.
given_ledgers: dict[str, str] = {}


class Location(NamedTuple):
    table: str
    # The option or variable that named it, or "default".
    chosen_by: str = "--model"
    # Where its ledger is, if that is in PostgreSQL. The table is then one host's copy.
    shared: "Address | None" = None

    def beside(self, suffix: str) -> str:
        """A file of the model that lies beside the table itself, not beside a link to it."""
        path = real_path(self.table) + suffix
        real_path(path)
        return path

    @property
    def ledger(self) -> str:
        """Its file, unless it is shared."""
        return self.beside(".ledger")

    @property
    def ledger_name(self) -> str:
        return self.shared.shown if self.shared else self.ledger


def named(name: str, option: AnyPath | None) -> Location | None:
    """The file that --NAME gives, or else $SPAMNB_NAME, if either does."""
    variable = f"SPAMNB_{name.upper()}"
    if path := option or os.environ.get(variable):
        return Location(os.path.expanduser(path), f"--{name}" if option else f"${variable}")
    return None


def locate(option: AnyPath | None = None) -> Location:
    """The model named on the command line, else by the environment, else the default."""
    chosen_by = "$XDG_DATA_HOME" if os.environ.get("XDG_DATA_HOME") else "default"
    return named("model", option) or Location(data_file("model.json"), chosen_by)


def with_ledger(location: Location, option: str | None = None) -> Location:
    """With the shared ledger that --ledger gives, or else $SPAMNB_LEDGER, if either does."""
    if not (url := option or os.environ.get("SPAMNB_LEDGER")):
        return location
    from spamnb.store.address import for_table

    return location._replace(shared=for_table(url, location.table))


def command_for(table: str, words: str) -> str:
    """A command to suggest, which works on this model just as it is printed."""
    import shlex

    is_usual = os.path.realpath(table) == os.path.realpath(locate().table)
    command = f"spamnb {words}" + ("" if is_usual else f" --model {shlex.quote(table)}")
    has_ledger = table in given_ledgers
    return f"{command} --ledger {shlex.quote(given_ledgers[table])}" if has_ledger else command


def locate_base(option: AnyPath | None = None) -> Location | None:
    """The site's model, if there is one."""
    return named("base", option)


def real_path(path: str) -> str:
    """Where a file of a model is. Root has to become a user before it touches one of theirs."""
    if os.geteuid():
        return os.path.realpath(path)
    way = follow(path)
    if way.user:
        raise WriteError(
            f"{way.path} belongs to {way.user.name}, so root cannot trust {path}; "
            "give the model a folder and files of one user"
        )
    with suppress(OSError):
        is_shared = os.stat(os.path.dirname(way.path)).st_mode & stat.S_IWOTH
        if is_shared and os.path.isfile(way.path) and os.stat(way.path).st_nlink > 1:
            raise WriteError(f"{path} is a hard link that anyone could have made; remove it")
    return way.path
