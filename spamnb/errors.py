"""Failures that a user can act on. Each is one sentence and carries a sysexits.h status."""

import os

# Once root has become a user, this follows any error about a file that root could have used.
access_advice = ""


class SpamnbError(Exception):
    """The message names the file, the cause and what to do next."""

    status = os.EX_SOFTWARE


class UsageError(SpamnbError):
    """The command line asks for something that cannot be done."""

    status = os.EX_USAGE


class DataError(SpamnbError):
    """An input or a model is there but cannot be understood."""

    status = os.EX_DATAERR


class LimitError(DataError):
    """An input is past one of the limits in `spamnb.limits`."""


class NoInputError(SpamnbError):
    """An input or a model is missing or may not be read."""

    status = os.EX_NOINPUT


class UnavailableError(SpamnbError):
    """Something that the command needs is not installed or is in use."""

    status = os.EX_UNAVAILABLE


class UnreachableError(UnavailableError):
    """A shared ledger cannot be used just now."""

    status = os.EX_TEMPFAIL


class WriteError(SpamnbError):
    """A file cannot be written."""

    status = os.EX_CANTCREAT


class ConfigError(SpamnbError):
    """The rules, the accounts or a stored secret are wrong."""

    status = os.EX_CONFIG


def missing_extra(cause: str, extra: str) -> UnavailableError:
    """An extra must go into the environment that is running, in the way that it was made."""
    import shlex
    import sys

    is_pipx = os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json"))
    pip = "pipx runpip spamnb" if is_pipx else f"{shlex.quote(sys.executable)} -m pip"
    return UnavailableError(f"{cause}; run: {pip} install {extra}")


def reason_for(error: Exception) -> str:
    """For a header or a reply. The text of an unexpected error may quote mail, and is left out."""
    if isinstance(error, SpamnbError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"internal error: {type(error).__name__}"


def sentence_for(error: Exception) -> str:
    """For standard error."""
    if isinstance(error, OSError):
        return f"{error.filename or 'input or output failed'}: {error.strerror}"
    is_about_access = isinstance(error, NoInputError | WriteError | ConfigError)
    return reason_for(error) + (access_advice if is_about_access else "")


def status_for(error: Exception) -> int:
    if isinstance(error, SpamnbError):
        return error.status
    if isinstance(error, MemoryError):
        return os.EX_OSERR
    return os.EX_IOERR if isinstance(error, OSError) else os.EX_SOFTWARE
