"""The only commands that change a message's folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from imapclient import DELETED, IMAPClient  # type: ignore[import-untyped]

from spamnb.sources.account import MoveError, UnconfirmedError
from spamnb.sources.imap import replies
from spamnb.sources.imap.connection import Connection
from spamnb.sources.imap.failures import HangUpError, ReplyError


@contextmanager
def refusals(what: str) -> Iterator[None]:
    """Turn a refusal, as for a full quota, into a `MoveError`. The connection still works."""
    try:
        yield
    except HangUpError:
        raise
    except ReplyError as error:
        cause = str(error).partition("failed: ")[2].partition(" (0.")[0] or error
        raise MoveError(f"{what}: {cause}") from None


def move(connection: Connection, folder: str, handle: str, target: str) -> bool:
    name, cannot = connection.names.spelling(target), f"cannot move mail to {target}"

    def in_one_step(client: IMAPClient, uid: int) -> None:
        client.move([uid], name)

    def copy(client: IMAPClient, uid: int) -> None:
        if not connection.may_delete:
            raise MoveError(f"{cannot}: it may not be removed from its folder")
        replies.lines(client, "COPYUID")
        client.copy([uid], name)
        # A server may say OK having copied nothing.
        if not any(replies.lines(client, "COPYUID")):
            raise UnconfirmedError(f"the server did not confirm a copy to {target}")

    with refusals(cannot):
        has = connection.ask(lambda client: client.capabilities())
        if b"MOVE" in has:
            # Only a throttled MOVE is repeated: one that failed may have left a copy.
            return connection.ask(_on(connection, folder, handle, in_one_step), is_patient=False)
        if b"UIDPLUS" not in has:
            raise MoveError(
                f"{connection.address.host} has neither MOVE nor UIDPLUS, so no message can be "
                "moved safely, and none is"
            )
        is_copied = connection.once(_on(connection, folder, handle, copy))
    return is_copied and remove(connection, folder, handle)


def remove(connection: Connection, folder: str, handle: str) -> bool:
    """Only by UID: a plain EXPUNGE would take what other clients have marked, too."""

    def expunge(client: IMAPClient, uid: int) -> None:
        client.add_flags([uid], [DELETED], silent=True)
        client.uid_expunge([uid])

    with refusals("cannot remove the original of a message that was copied"):
        has = connection.ask(lambda client: client.capabilities())
        return b"UIDPLUS" in has and connection.ask(_on(connection, folder, handle, expunge))


def _on(
    connection: Connection, folder: str, handle: str, change: Callable[[IMAPClient, int], None]
) -> Callable[[IMAPClient], bool]:
    """A request that makes the change, unless the UID may by now be another message's."""

    def request(client: IMAPClient) -> bool:
        if uid := connection.uid_of(folder, handle, writable=True):
            change(client, uid)
        return bool(uid)

    return request
