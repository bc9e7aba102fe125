"""Which model a command uses."""

import os
import stat
from contextlib import suppress
from typing import NamedTuple

from spamnb.errors import WriteError
from spamnb.places import data_file
from spamnb.safe_open import follow

AnyPath = str | os.PathLike[str]


class Location(NamedTuple):
    table: str
    # The option or variable that named it, or "default".
    chosen_by: str = "--model"

    def beside(self, suffix: str) -> str:
        """A file of the model that lies beside the table itself, not beside a link to it."""
        path = real_path(self.table) + suffix
        real_path(path)
        return path

    @property
    def ledger(self) -> str:
        return self.beside(".ledger")


def named(name: str, option: AnyPath | None) -> Location | None:
    """The file that --NAME gives, or else $SPAMNB_NAME, if either does."""
    variable = f"SPAMNB_{name.upper()}"
    if path := option or os.environ.get(variable):
        return Location(os.path.expanduser(path), f"--{name}" if option else f"${variable}")
    return None


def locate(option: AnyPath | None = None) -> Location:
    """The model named on the command line, else by the environment, else the default."""
    if given := named("model", option):
        return given
    chosen_by = "$XDG_DATA_HOME" if os.environ.get("XDG_DATA_HOME") else "default"
    return Location(data_file("model.json"), chosen_by)


def command_for(table: str, words: str) -> str:
    """A command to suggest, which works on this model just as it is printed."""
    import shlex

    is_usual = os.path.realpath(table) == os.path.realpath(locate().table)
    return f"spamnb {words}" + ("" if is_usual else f" --model {shlex.quote(table)}")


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
