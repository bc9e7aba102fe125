"""Why a command failed: whether it may pass, and whether it concerns the whole account."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from imapclient import IMAPClient  # type: ignore[import-untyped]

from spamnb.errors import SpamnbError, UnavailableError
from spamnb.sources.account import BusyError

# The server did not run the command, and would run no other.
_THROTTLED = r"(?i)throttl|back-?off|bandwidth|rate.?limit|too many (requests|commands|\w* ?conn)"
# Microsoft took the login, but the session is of no use.
NOT_CONNECTED = r"(?i)but not connected"
_PASSING = (
    r"(?i)\[(INUSE|LIMIT|SERVERBUG)\]|unavailable|temporar|try again|later|busy|too many|overload"
    r"|maintenance|timed? ?out|(internal|server|system|generic) (error|failure)"
)
# How the libraries word a NO or a BAD. After any other error, part of a reply may be unread.
_REFUSAL = r"\w+ (failed|command error): "
_QUOTING = r"unexpected (tagged )?response|unterminated line"
_SUGGESTED_WAIT = r"(?i)(?:off time|again in|retry.after):? *(\d{1,9}) *(ms|milli|min|hour|)"
_SECONDS_IN = {"ms": 0.001, "milli": 0.001, "min": 60, "hour": 3600, "": 1}
_LONGEST_WAIT = 86_400


class ReplyError(UnavailableError):
    """One request failed. The fault may lie with the folder or the message that it names."""


class PassingError(ReplyError, BusyError):
    """The server says that it may work later."""


class HangUpError(PassingError):
    """The connection broke, or the reply made no sense, so a new connection is needed."""


def sounds_passing(said: str) -> bool:
    return bool(re.search(_THROTTLED, said) or re.search(_PASSING, said))


def suggested_wait(said: str) -> float:
    """In seconds, or 0."""
    found = re.search(_SUGGESTED_WAIT, said)
    return min(int(found[1]) * _SECONDS_IN[found[2].lower()], _LONGEST_WAIT) if found else 0


def concerns_the_account(said: str) -> bool:
    is_throttled = re.search(_THROTTLED, said) or suggested_wait(said)
    return bool(is_throttled or re.search(NOT_CONNECTED, said))


def is_refusal(error: BaseException) -> bool:
    """Whether it is a NO or a BAD, after which the connection can still be used."""
    return type(error) is IMAPClient.Error and bool(re.match(_REFUSAL, str(error)))


def failure(error: Exception, doing: str) -> SpamnbError:
    """Our error for one of the library's, whose parser may raise anything on an odd reply."""
    if isinstance(error, SpamnbError):
        return error
    said = "its reply makes no sense"
    # A line that imaplib did not expect, and quotes, may be part of a message.
    if isinstance(error, OSError | IMAPClient.Error) and not re.search(_QUOTING, str(error)):
        said = str(getattr(error, "strerror", None) or error)[:300]
    if concerns_the_account(said):
        return BusyError(f"{doing}: {said}", suggested_wait(said))
    if not is_refusal(error):
        return HangUpError(f"{doing}: {said}")
    return (PassingError if sounds_passing(said) else ReplyError)(f"{doing}: {said}")


@contextmanager
def despite_refusal() -> Iterator[list[Exception]]:
    """Go on after a NO or a BAD that concerns only this command. It is put in the list."""
    refusals: list[Exception] = []
    try:
        yield refusals
    except IMAPClient.Error as error:
        if not is_refusal(error) or concerns_the_account(str(error)):
            raise
        refusals.append(error)
