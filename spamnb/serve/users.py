"""Which user's model a request gets, and which callers may ask for another user."""

import os
import pwd
import re
import socket
import struct
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from spamnb.errors import DataError, NoInputError, UsageError
from spamnb.serve.protocol import Refusal, Request
from spamnb.store import files
from spamnb.store.address import USERS_MARK, Address
from spamnb.store.location import Location

# One component of a path, and never a hidden file or an option.
_NAME = re.compile(r"\w[\w.@+=-]*")
_NAME_BYTES = 254
_CREDENTIALS = struct.Struct("iII")


class Caller(NamedTuple):
    # The account at the other end of a Unix socket.
    account: str | None
    # The user for whom it asks, if it named one and is believed.
    user: str | None
    # The model to use, unless it is the site's alone.
    model: Location | None


class Users:
    """A folder with a folder for each user, which holds that user's model."""

    def __init__(
        self, folder: str, trusted: Iterable[str], believes_tcp: bool, shared: Address | None = None
    ) -> None:
        if not os.path.isdir(folder):
            raise NoInputError(f"there is no folder {folder}; make it, for the server's account")
        self._folder, self._believes_tcp = os.path.realpath(folder), believes_tcp
        self._trusted = {0, os.geteuid(), *map(_uid_of, trusted)}
        self._shared = shared
        if shared and shared.model:
            raise UsageError("with --users, give the ledger's URL without a #NAME")

    def mark_folder(self) -> None:
        """So that a command which is given one of its models knows whose that is."""
        if self._shared:
            files.ensure(os.path.join(self._folder, USERS_MARK))

    def names(self) -> list[str]:
        """Of those who have a folder."""
        return [name for name in os.listdir(self._folder) if valid_name(name) == name]

    def caller(self, connection: socket.socket, request: Request) -> Caller:
        """Raises Refusal for an account that claims to be another."""
        claim, uid = _claim(request), _peer(connection)
        account = None if uid is None else _account(uid)
        if uid is None or account is None:
            user = valid_name(claim) if self._believes_tcp else None
        elif uid in self._trusted:
            user = valid_name(claim or account)
        elif claim and claim.lower() != account.lower():
            raise Refusal(
                f"{account} may not ask for another user; see --trust in 'spamnb serve --help'",
                os.EX_NOPERM,
            )
        else:
            user = valid_name(account) if _owns_name(uid, account) else None
        return Caller(account, user, self.model_of(user) if user else None)

    def model_of(self, user: str) -> Location:
        shared = self._shared and self._shared._replace(model=user)
        return Location(os.path.join(self._folder, user, "model.json"), shared=shared)


def anyone(model: Location, connection: socket.socket, request: Request) -> Caller:
    """For a server with one model for all. The names are then only for the log."""
    # Looking up an account may ask another machine, and only a lesson needs it.
    uid = _peer(connection) if request.verb == "TELL" else None
    return Caller(None if uid is None else _account(uid), valid_name(_claim(request)), model)


def refuse_links(model: str) -> None:
    """A link in a user's folder could lead to the site's model, or to another user's."""
    folder = os.path.dirname(model)
    has_links = os.path.islink(folder)
    with suppress(OSError), os.scandir(folder) as entries:
        has_links = has_links or any(entry.is_symlink() for entry in entries)
    if has_links:
        raise DataError(f"{folder} is or holds a link; put the files themselves there")


def _claim(request: Request) -> str:
    return request.fields.get("user", "").encode("latin-1").decode(errors="replace")


def valid_name(name: str) -> str | None:
    """In lower case, as mail servers disregard the case of an address."""
    name = name.lower()
    return name if _NAME.fullmatch(name) and len(name.encode()) <= _NAME_BYTES else None


def _peer(connection: socket.socket) -> int | None:
    if connection.family != socket.AF_UNIX or not hasattr(socket, "SO_PEERCRED"):
        return None
    found = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    return int(_CREDENTIALS.unpack(found)[1])


def _account(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return f"#{uid}"


def _owns_name(uid: int, account: str) -> bool:
    """The account Ann must not get the model of the account ann."""
    with suppress(KeyError):
        return account.islower() or pwd.getpwnam(account.lower()).pw_uid == uid
    return True


def _uid_of(account: str) -> int:
    try:
        return int(account) if account.isdecimal() else pwd.getpwnam(account).pw_uid
    except KeyError:
        raise UsageError(f"--trust takes an account, and there is none named {account}") from None
