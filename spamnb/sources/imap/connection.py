"""One connection to an account, which is made when needed and rides out a short refusal."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from imapclient import IMAPClient  # type: ignore[import-untyped]

from spamnb.sources.account import BusyError
from spamnb.sources.imap import failures, replies
from spamnb.sources.imap.address import Address
from spamnb.sources.imap.failures import HangUpError, PassingError
from spamnb.sources.imap.names import Names
from spamnb.sources.imap.session import hang_up

Answer = TypeVar("Answer")

# In seconds, before each further try. A longer suggested wait is left to the caller.
_PAUSES, _LONGEST_PAUSE = (1, 2, 4), 10
_SECONDS_BETWEEN_LOGINS = 1


class State(NamedTuple):
    """What a server says of a folder on opening it."""

    validity: int
    next_uid: int | None
    messages: int
    # Rises with any change, even of a flag. Only a server with CONDSTORE gives it.
    changes: int | None


class Connection:
    def __init__(self, address: Address, connect: Callable[[], IMAPClient]) -> None:
        self.address, self._connect = address, connect
        self.names = Names([])
        # Whether messages may be marked as deleted in the open folder.
        self.may_delete = False
        self._client: IMAPClient | None = None
        self._last_login = -float("inf")
        # The open folder, whether it was opened for writing, and its state at that time.
        self._open: tuple[str, bool, State] | None = None
        self._must_select = False

    def close(self) -> None:
        if self._client:
            hang_up(self._client)
        self._client = self._open = None

    @property
    def client(self) -> IMAPClient:
        if not self._client:
            time.sleep(max(0, self._last_login + _SECONDS_BETWEEN_LOGINS - time.monotonic()))
            self._client, self._last_login = self._connect(), time.monotonic()
            # `Names` spells the folders. With Latin-1, any bytes in a name can be sent back.
            self._client.folder_encode, self._client._imap._encoding = False, "latin-1"
            # Or else every line that is read is also formatted for a log.
            self._client._imap.debug = 0
        return self._client

    def once(self, request: Callable[[IMAPClient], Answer]) -> Answer:
        """Make a request. Whatever goes wrong in it is raised as one of our errors."""
        client = self.client
        try:
            return request(client)
        except Exception as error:
            ours = failures.failure(error, f"cannot use {self.address.account}")
            is_broken = ours is not error and not failures.is_refusal(error)
            if is_broken or re.search(failures.NOT_CONNECTED, str(error)):
                self.close()
            raise ours from None

    def ask(self, request: Callable[[IMAPClient], Answer], is_patient: bool = True) -> Answer:
        """Make a request that is safe to repeat, until the server is no longer busy.

        It is repeated after a `PassingError` only if `is_patient`, and once after a hang-up.
        """
        for tries, pause in enumerate(_PAUSES):
            try:
                return self.once(request)
            except BusyError as error:
                if isinstance(error, PassingError) and not is_patient:
                    raise
                if error.seconds > _LONGEST_PAUSE or (isinstance(error, HangUpError) and tries):
                    raise
                time.sleep(max(pause, error.seconds))
        return self.once(request)

    def open(self, folder: str, writable: bool = False, anew: bool = False) -> State:
        """Open a folder, unless it is open. Call this only inside a request."""
        if anew or not self._open or self._open[:2] not in ((folder, writable), (folder, True)):
            self._open = None
            state = self._select(folder, writable or self._must_select)
            # Courier gives no UIDNEXT, and its UIDs for new mail last only once it is SELECTed.
            if not (state.next_uid or writable or self._must_select):
                self._must_select = True
                state = self._select(folder, True)
            self._open = folder, writable, state
        return self._open[2]

    def _select(self, folder: str, writable: bool) -> State:
        imap, name = self.client._imap, replies.quoted(self.names.spelling(folder))
        with suppress(IMAPClient.ReadOnlyError):
            replies.check("SELECT", *imap.select(name, readonly=not writable))
        # Or else imaplib would send no more commands if the folder is read-only.
        imap.is_readonly = True
        lasting = replies.lines(self.client, "PERMANENTFLAGS")
        self.may_delete = all(b"\\deleted" in flags.lower() for flags in lasting)
        self.may_delete &= not replies.lines(self.client, "READ-ONLY")

        def number(kind: str) -> int | None:
            found = re.match(rb"\d{1,20}", b"".join(replies.lines(self.client, kind)[-1:]))
            return int(found[0]) if found else None

        validity, messages = number("UIDVALIDITY"), number("EXISTS")
        if validity is None or messages is None:
            raise IMAPClient.Error("SELECT failed: the server sent no data")
        return State(validity, number("UIDNEXT"), messages, number("HIGHESTMODSEQ"))

    def uid_of(self, folder: str, handle: str, writable: bool = False) -> int | None:
        """Opens the folder. None if that has been renumbered since the handle was made."""
        validity, uid = map(int, handle.split())
        return uid if validity == self.open(folder, writable).validity else None

    def name_of(self, folder: str, handle: str) -> str:
        return f"{self.address.url_of(folder)}/;UID={handle.split()[1]}"
