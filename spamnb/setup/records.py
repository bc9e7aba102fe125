"""Writing down an account and its secret, and taking them away again."""

import glob
import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import tomlkit

from spamnb import remembered
from spamnb.errors import UnavailableError
from spamnb.places import data_file
from spamnb.remembered import Remembered
from spamnb.sources.imap import keychain
from spamnb.store import files
from spamnb.store.database import connect
from spamnb.store.location import Location, real_path
from spamnb.store.moves import MoveLog

# A new model's moves are numbered from the next multiple of this, so that a number names one move.
_NUMBERS_APART = 100_000
_BESIDE_A_MODEL = (
    *(".new", ".lock", ".refit.lock", ".before-*", ".queue", ".copy", ".watch", ".watch-*.lock"),
    *(".ledger", ".ledger-journal", ".ledger.before-*"),
)


def remember(address: str, **values: Any) -> None:
    """Other keys and comments stay as the user wrote them. An empty value removes its key."""
    with _editing() as document:
        table = document.setdefault(address, tomlkit.table())
        for written in list(table):
            key = written.lower().replace("-", "_")
            if key in values and (key != written or not values[key]):
                del table[written]
        table.update({key: value for key, value in values.items() if value})


def forget(address: str) -> None:
    with _editing() as document:
        document.pop(address, None)
    if not remembered.accounts():
        delete(remembered.file())


@contextmanager
def _editing() -> Iterator[tomlkit.TOMLDocument]:
    with files.locked_folder_of(remembered.file()):
        remembered.parse(text := remembered.read_text())
        yield (document := tomlkit.parse(text))
        remembered.parse(text := document.as_string())
        files.replace(remembered.file(), [text.encode()])


def password_file(account: str) -> str:
    """Not among the settings, which people publish."""
    return data_file(f"password-{hashlib.sha256(os.fsencode(account)).hexdigest()[:16]}")


def write_password(account: str, password: str) -> str:
    """Gives the command that prints it."""
    files.replace(path := password_file(account), [os.fsencode(password) + b"\n"])
    return f"cat {shlex.quote(os.path.abspath(path))}"


def replace_secret(known: Remembered, new: dict[str, str | bool]) -> None:
    """`new` has the keys that say where it is now."""
    remember(known.address, **dict.fromkeys(("keyring", "password_command", "token_command")) | new)
    if known.keyring and "keyring" not in new:
        with suppress(UnavailableError):
            keychain.delete(known.account)
    if os.path.basename(path := password_file(known.account)) not in str(new):
        delete(path)


def own_model(address: str) -> Location:
    return Location(data_file(re.sub(r"[^\w@.+-]+", "_", address).strip("_.")[-100:] + ".json"))


def number_apart(location: Location, others: list[Location]) -> None:
    """For a model that has logged no move yet."""
    highest = 0
    for other in others:
        with connect(other) as database:
            highest = max(highest, MoveLog(database).last_number())
    with connect(location, create=True) as database:
        if not (log := MoveLog(database)).last_number():
            log.number_from((highest // _NUMBERS_APART + 1) * _NUMBERS_APART)


def delete_model(location: Location) -> None:
    """A copy that the user made beside it, such as model.json.bak, stays."""
    table = real_path(location.table)
    with files.locked_for_refit(location), files.locked(location):
        beside = (path for end in _BESIDE_A_MODEL for path in glob.glob(glob.escape(table) + end))
        for path in (table, location.table, *beside):
            delete(path)


def delete(path: str) -> None:
    """With its folder, if that is ours and is now empty."""
    with files.writing(path), suppress(FileNotFoundError):
        (shutil.rmtree if os.path.isdir(path) else os.unlink)(path)
    if os.path.basename(folder := os.path.dirname(path)) == "spamnb":
        with suppress(OSError):
            os.rmdir(folder)
