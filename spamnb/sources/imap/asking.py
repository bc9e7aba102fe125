"""The commands that only read the open folder, kept within what servers and imaplib will take."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from imapclient import IMAPClient  # type: ignore[import-untyped]

POLL_SECONDS = 5
# Of one FETCH. A server may limit the number (RFC 9738), but not to fewer than 1,000.
_BATCH, _BATCH_BYTES = 400, 2**22
# The reply to a SEARCH is one line, of which imaplib reads a megabyte.
_SEARCH_PAGE = 80_000


def search(client: IMAPClient, count: int, floor: int, criteria: Sequence[str]) -> set[int]:
    """UIDs from `floor` up, of `count` in all. The last page is first, so an expunge hides none."""
    found: set[int] = set()
    for top in range(count, 0, -_SEARCH_PAGE):
        page = f"{max(1, top - _SEARCH_PAGE + 1)}:{'*' if top == count else top}"
        pages = [page] if count > _SEARCH_PAGE else []
        found.update(client.search([*pages, "UID", f"{floor}:*", *criteria]))
    return {uid for uid in found if uid >= floor}


def batches(sizes: Mapping[str, int]) -> Iterator[list[str]]:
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


def arrival_in(fetched: dict[bytes, Any]) -> float:
    date = fetched.get(b"INTERNALDATE")
    return date.timestamp() if date else 0


def idle(client: IMAPClient, until: float, count: int) -> bool:
    """Whether the server had news. Some merely repeat the `count` of messages."""

    def is_news(lines: list[tuple[Any, ...]]) -> bool:
        said = [line for line in lines if line[0] != b"OK" and line[-1] != b"RECENT"]
        return any(line != (count, b"EXISTS") for line in said)

    client.idle()
    has_news = False
    while not has_news and (left := min(until - time.time(), POLL_SECONDS)) > 0:
        began = time.monotonic()
        lines = client.idle_check(left)
        has_news = is_news(lines)
        # A connection that has closed shows only by the early return, until DONE is sent.
        if not lines and time.monotonic() - began < left / 2:
            break
    return is_news(client.idle_done()[1]) or has_news
