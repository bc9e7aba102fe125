"""Fetching messages in batches, so that one which the server cannot give costs only itself."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress

from imapclient import IMAPClient  # type: ignore[import-untyped]

from spamnb.sources.imap import replies
from spamnb.sources.imap.connection import Connection
from spamnb.sources.imap.failures import ReplyError
from spamnb.sources.imap.replies import Fetched
from spamnb.sources.source import Skipped

# Of one FETCH. Some servers take no command of over 1 kB, and a UID may have ten digits.
_BATCH, _BATCH_BYTES = 75, 2**22
# After so many failures in a row, batches are no longer split. After twice as many, none is tried.
_MOST_FAILURES = 20
# In seconds: an unreadable message is left alone this long, and twice as long each time after.
_FIRST_REST, _LONGEST_REST = 20, 3600
_UNREADABLE = "the server does not give it"

Results = Iterator[tuple[str, Fetched | Skipped]]


class Fetcher:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # By folder and handle: when an unreadable message is next tried, and its last rest.
        self._resting: dict[tuple[str, str], tuple[float, float]] = {}
        self._failures = 0

    def fetch(self, folder: str, sizes: Mapping[str, int], what: list[str]) -> Results:
        """By handle. A message that has gone is left out."""
        self._failures = 0
        due = {}
        for handle, size in sizes.items():
            if time.time() < self._resting.get((folder, handle), (0, 0))[0]:
                yield handle, self._skipped(folder, handle)
            else:
                due[handle] = size
        for batch in _batches(due):
            found = self._try(folder, batch, what, is_first=True)
            yield from found.items()
            missing = [handle for handle in batch if handle not in found]
            yield from self._split(folder, self._still_there(folder, missing), what)

    def _split(self, folder: str, handles: list[str], what: list[str]) -> Results:
        """Try again in parts. The first goes alone, since many servers stop at the bad one."""
        middle = len(handles) // 2 + 1
        for part in filter(None, (handles[:1], handles[1:middle], handles[middle:])):
            found = self._try(folder, part, what, is_first=False)
            yield from found.items()
            missing = [handle for handle in part if handle not in found]
            if len(part) > 1 and self._failures < _MOST_FAILURES:
                yield from self._split(folder, missing, what)
                continue
            for handle in missing:
                rest = 2 * self._resting.get((folder, handle), (0, 0))[1] or _FIRST_REST
                self._resting[folder, handle] = time.time() + rest, min(rest, _LONGEST_REST / 2)
                yield handle, self._skipped(folder, handle)

    def _try(
        self, folder: str, handles: list[str], what: list[str], is_first: bool
    ) -> dict[str, Fetched]:
        """Those that came complete, even if the command then failed."""
        found: dict[str, Fetched] = {}

        def request(client: IMAPClient) -> None:
            uids = self._uids(folder, [handle for handle in handles if handle not in found])
            got: dict[int, Fetched] = {}
            try:
                if uids:
                    replies.fetch(client, list(uids), what, got)
            finally:
                for uid in sorted(uids.keys() & got):
                    # Dovecot gives a message that has just gone as one of no bytes.
                    may_be_blank = got[uid].get("RFC822.SIZE") == 0 and not is_first
                    if _is_complete(got[uid], what, may_be_blank):
                        found[uids[uid]] = got[uid]

        if self._failures < 2 * _MOST_FAILURES:
            with suppress(ReplyError):
                self._connection.ask(request, is_patient=is_first and not self._failures)
        self._failures = 0 if found else self._failures + 1
        for handle in found:
            self._resting.pop((folder, handle), None)
        return found

    def _still_there(self, folder: str, handles: list[str]) -> list[str]:
        """Those of them that the server does not say have gone."""

        def request(client: IMAPClient) -> list[str]:
            self._connection.open(folder, anew=True)
            uids = self._uids(folder, handles)
            there = replies.search(client, "UID", ",".join(map(str, uids))) if uids else set()
            gone = {handle for uid, handle in uids.items() if uid not in there}
            return [handle for handle in handles if handle not in gone]

        if handles and self._failures < _MOST_FAILURES:
            with suppress(ReplyError):
                handles = self._connection.ask(request, is_patient=False)
        if not handles:
            self._failures = 0
        return handles

    def _uids(self, folder: str, handles: list[str]) -> dict[int, str]:
        return {uid: each for each in handles if (uid := self._connection.uid_of(folder, each))}

    def _skipped(self, folder: str, handle: str) -> Skipped:
        return Skipped(self._connection.name_of(folder, handle), _UNREADABLE, is_fault=True)


def _is_complete(got: Fetched, what: list[str], may_be_blank: bool) -> bool:
    """Some servers give an empty text, or NIL, for a message that they cannot read."""
    names = list(map(replies.name_of, what))
    texts = [got.get(name) for name in names if name.startswith("BODY[")]
    return all(name in got for name in names) and (any(texts) or not texts or may_be_blank)


def _batches(sizes: Mapping[str, int]) -> Iterator[list[str]]:
    batch: list[str] = []
    total = 0
    for handle, size in sizes.items():
        if batch and (len(batch) == _BATCH or total + size > _BATCH_BYTES):
            yield batch
            batch, total = [], 0
        batch.append(handle)
        total += size
    if batch:
        yield batch
