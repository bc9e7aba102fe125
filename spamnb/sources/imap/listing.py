"""The UIDs and flags of the newest messages in the open folder.

They are fetched by position, from 1 to the folder's count, which shows whether the server has left
any out. A SEARCH that is cut short, or whose keys are ignored, looks like any other.
"""

import re

from imapclient import IMAPClient  # type: ignore[import-untyped]

from spamnb.sources.imap import failures, replies

# So many messages may lack their flags, or be counted without being there.
_MOST_ODD = 5
# UIDs have 32 bits.
_UID = re.compile(rb"(?i)[( ]UID (\d{1,10})\b")
_FLAGS = re.compile(rb"(?i)[( ]FLAGS \(([^)]*)\)")


def flags_by_uid(
    client: IMAPClient, count: int, floor: int, most: int, expected: int
) -> dict[int, list[bytes]]:
    """Of the last `most` of `count` messages, those from the UID `floor` up. Flags are lower case.

    It takes one command if there are no more than `expected`.
    """
    listing = _Listing(client)
    top, lowest = count, max(1, count - most + 1)
    while top >= lowest and all(uid > floor for uid, _ in listing.found.values()):
        bottom = max(lowest, top - expected + 1)
        listing.complete(bottom, top)
        top, expected = bottom - 1, 2 * expected
    if listing.odd and not listing.found:
        raise listing.cause
    # A message whose flags cannot be had is still listed, so that it is reported.
    found: dict[int, list[bytes]] = {}
    for position in listing.odd:
        found |= {uid: [] for uid in replies.search(client, str(position))}
    if len(found) > len(listing.odd):
        raise listing.cause
    if replies.lines(client, "EXPUNGE"):
        raise IMAPClient.Error("FETCH failed: the folder changed meanwhile; try again")
    found |= dict(listing.found.values())
    return {uid: found[uid] for uid in sorted(found) if uid >= floor}


class _Listing:
    def __init__(self, client: IMAPClient) -> None:
        self._client = client
        self.found: dict[int, tuple[int, list[bytes]]] = {}
        # The positions for which nothing came, and why.
        self.odd: list[int] = []
        self.cause: Exception = IMAPClient.Error("FETCH failed: the server left messages out")

    def complete(self, first: int, last: int) -> None:
        """What the server leaves out, as at its MESSAGELIMIT (RFC 9738), is asked for by halves."""
        with failures.despite_refusal() as refusals:
            replies.send(self._client, "FETCH", f"{first}:{last}", "(UID FLAGS)")
        self.cause = refusals[0] if refusals else self.cause
        for line in replies.lines(self._client, "FETCH"):
            position, flags = line.partition(b" ")[0], _FLAGS.search(line)
            uid = _UID.search(_FLAGS.sub(b"(", line))
            if uid and flags and position.isdigit() and first <= int(position) <= last:
                self.found[int(position)] = int(uid[1]), flags[1].lower().split()
        while first <= last and first in self.found:
            first += 1
        while first <= last and last in self.found:
            last -= 1
        if first < last:
            self.complete((first + last) // 2 + 1, last)
            self.complete(first, (first + last) // 2)
        elif first == last:
            self.odd.append(first)
            if len(self.odd) > _MOST_ODD:
                raise self.cause
