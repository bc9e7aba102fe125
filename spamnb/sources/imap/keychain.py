"""Passwords in the system's keyring. The library and its back ends may raise anything."""

from contextlib import suppress

import keyring
from keyring.backends import fail, null

from spamnb.errors import UnavailableError

_SERVICE = "spamnb"


def exists() -> bool:
    with suppress(Exception):
        return not isinstance(keyring.get_keyring(), fail.Keyring | null.Keyring)
    return False


def read(account: str) -> str | None:
    try:
        return keyring.get_password(_SERVICE, account)
    except Exception as error:
        raise _failure("read", error) from None


def store(account: str, password: str) -> None:
    try:
        keyring.set_password(_SERVICE, account, password)
    except Exception as error:
        raise _failure("write to", error) from None


def delete(account: str) -> None:
    if read(account) is not None:
        try:
            keyring.delete_password(_SERVICE, account)
        except Exception as error:
            raise _failure("delete from", error) from None


def _failure(doing: str, error: Exception) -> UnavailableError:
    cause = type(error).__name__
    return UnavailableError(
        f"cannot {doing} the keyring ({cause}); it may be locked, or not running"
    )
