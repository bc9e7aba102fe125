"""The accounts that have been set up, as accounts.toml has them."""

import os
import re
import stat
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from spamnb.errors import ConfigError
from spamnb.mail.charsets import to_text
from spamnb.places import config_file
from spamnb.safe_open import opener

_MOST_BYTES = 2**20
_WATCH_OPTIONS = ("junk", "unsure", "archive", "skip", "sort", "newest", "digest")
_KINDS = {
    str: "text in quotes",
    bool: "true or false",
    int: "a number from 1 to 1000000",
    tuple: 'a list such as ["Lists", "Work"]',
}


class Remembered(NamedTuple):
    """One table of the file. Its name is the address, and its keys are the other fields."""

    address: str
    # A URL, or the path of a Maildir.
    account: str = ""
    model: str = ""
    keyring: bool = False
    password_command: str = ""
    token_command: str = ""
    digest: bool = False
    # These are as the options of `watch`.
    junk: str = ""
    unsure: str = ""
    archive: Sequence[str] = ()
    skip: Sequence[str] = ()
    sort: Sequence[str] = ()
    newest: int = 0

    @property
    def commands(self) -> dict[str, str]:
        """By the kind of secret that they print."""
        both = {"token": self.token_command, "password": self.password_command}
        return {kind: command for kind, command in both.items() if command}

    @property
    def watch_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _WATCH_OPTIONS if getattr(self, name)}


def file() -> str:
    return config_file("accounts.toml")


def accounts() -> list[Remembered]:
    return parse(text) if (text := read_text()) else []


def find(name: str) -> Remembered | None:
    """By its account, or its address in any letter case; else by a user name that only it has."""
    known = accounts()
    named = [it for it in known if name == it.account or name.lower() == it.address.lower()]
    of_user = [it for it in known if it.account.partition("://")[2].rpartition("@")[0] == name]
    return named[0] if named else of_user[0] if len(of_user) == 1 else None


def read_text() -> str:
    if not os.path.lexists(path := file()):
        return ""
    try:
        with open(path, "rb", opener=opener) as opened:
            status, data = os.fstat(opened.fileno()), opened.read(_MOST_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    if status.st_uid not in (0, os.geteuid()) or status.st_mode & stat.S_IWOTH:
        raise ConfigError(f"{path} names commands to run, so it must be yours alone (chmod 600)")
    if len(data) > _MOST_BYTES:
        raise ConfigError(f"{path} has more than {_MOST_BYTES:,} bytes")
    return re.sub(r"\r+\n?", "\n", to_text(data))


def parse(text: str) -> list[Remembered]:
    import tomllib

    try:
        return [_account(address, table) for address, table in tomllib.loads(text).items()]
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{file()}: {error}") from None


def _account(address: str, table: object) -> Remembered:
    if not isinstance(table, Mapping):
        raise ValueError(f'{address} must lie under a heading such as ["me@example.org"]')
    values = {}
    for written, value in table.items():
        key = written.lower().replace("-", "_")
        if key not in Remembered._field_defaults:
            raise ValueError(f"{address} has the unknown key {written}")
        kind = type(Remembered._field_defaults[key])
        if kind is tuple and isinstance(value, list | str):
            value = (value,) if isinstance(value, str) else tuple(value)
        if not _is_valid(value, kind):
            raise ValueError(f"{written} of {address} must be {_KINDS[kind]}")
        values[key] = value
    if not values.get("account"):
        raise ValueError(f'{address} needs a line such as account = "imaps://USER@HOST"')
    paths = {key: os.path.expanduser(values.get(key, "")) for key in ("account", "model")}
    return Remembered(address, **values | paths)


def _is_valid(value: object, kind: type) -> bool:
    if isinstance(value, tuple):
        return kind is tuple and all(_is_valid(each, str) for each in value)
    if isinstance(value, str):
        return kind is str and "\0" not in value
    return type(value) is kind and (type(value) is not int or 1 <= value <= 1_000_000)
