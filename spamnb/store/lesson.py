"""One message on its way from a source to the ledger."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from functools import lru_cache
from threading import get_ident
from typing import NamedTuple

import zstandard

from spamnb.models.base import Case

# A case as the ledger stores it: its attributes as JSON, and its tokens compressed.
Content = tuple[str | None, bytes]


class Lesson(NamedTuple):
    """Intake fills it in, and the plan adds the last two fields. See `Item` for those it shares."""

    name: str
    identity: bytes
    # None to forget it.
    label: str | None
    # None when the ledger has no need of it.
    content: Content | None
    folder: str | None = None
    fingerprint: str = ""
    subject: str = ""
    is_vouched: bool = False
    # The Maildir that it lies in, if it is vouched for.
    home: str | None = None
    # It is new, unread and has our header, so where it lies may be only our own verdict.
    waits: bool = False
    # The verdict in our header: "" for none, and None if the message was not opened.
    verdict: str | None = None
    # When it arrived, by its source; and its age, by its header where that has a date.
    arrived: float | None = None
    dated: float | None = None
    may_linger: bool = False
    # The identity of the filter's report that was around it, under which a ledger may have it.
    former: bytes | None = None
    # For a report given as spam: what is learned in its place, each with it as the `wrapper`.
    attached: "tuple[Lesson, ...]" = ()
    wrapper: bytes | None = None
    # The report came from outside, so its sender, and not the owner, chose what is attached.
    is_hearsay: bool = False
    class_name: str | None = None
    is_row: bool = False
    # What it does to the model, as "learned" or "moved", and the time from which it ages.
    action: str = ""
    learned: float = 0


@lru_cache(maxsize=8)
def _compressor(_thread: int) -> zstandard.ZstdCompressor:
    """Kept, as making one costs a third of its work; and one a thread, as none can be shared."""
    quick = zstandard.ZstdCompressionParameters.from_level(
        -1, hash_log=12, min_match=7, write_checksum=True
    )
    return zstandard.ZstdCompressor(compression_params=quick)


def pack(case: Case) -> Content:
    attributes = json.dumps(case.attributes, separators=(",", ":")) if case.attributes else None
    return attributes, _compressor(get_ident()).compress(case.tokens)


def unpack(contents: Iterable[Content]) -> Iterator[Case]:
    decompressor = zstandard.ZstdDecompressor()
    try:
        for attributes, tokens in contents:
            yield Case(
                decompressor.decompress(tokens), json.loads(attributes) if attributes else {}
            )
    except (zstandard.ZstdError, ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("a stored message is damaged") from error
