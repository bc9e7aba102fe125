"""The only commands that change a message's folder. Each works on the open, writable folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from imapclient import DELETED, IMAPClient  # type: ignore[import-untyped]

from spamnb.sources.account import MoveError, UnconfirmedError


@contextmanager
def refusals(what: str) -> Iterator[None]:
    """A server that says no, as it does when the quota is full, is still there."""
    try:
        yield
    except IMAPClient.AbortError:
        raise
    except IMAPClient.Error as error:
        cause = str(error).partition("failed: ")[2].partition(" (0.")[0] or error
        raise MoveError(f"{what}: {cause}") from None


def move(client: IMAPClient, uid: int, target: str, facts: dict[bytes, Any]) -> bool:
    flags = client.get_flags([uid]).get(uid)
    if flags is None or DELETED in flags:
        return False
    with refusals(f"cannot move mail to {target}"):
        if client.has_capability("MOVE"):
            client.move([uid], target)
            return True
        if DELETED not in facts.get(b"PERMANENTFLAGS", [DELETED]):
            raise MoveError(f"cannot move mail to {target}: it may not be removed from its folder")
        # A server may say OK having copied nothing. Only imaplib keeps the proof that it did.
        client._imap.response("COPYUID")
        client.copy([uid], target)
        if not client._imap.response("COPYUID")[1][0]:
            raise UnconfirmedError(f"the server did not confirm a copy to {target}")
    return remove(client, uid)


def remove(client: IMAPClient, uid: int) -> bool:
    """Only by UID: a plain EXPUNGE would take what other clients have marked, too."""
    if not client.has_capability("UIDPLUS"):
        return False
    with refusals("cannot remove the original of a message that was copied"):
        client.add_flags([uid], [DELETED], silent=True)
        client.uid_expunge([uid])
    return True
