"""A case as the ledger stores it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from functools import lru_cache
from threading import get_ident

import zstandard

from spamnb.models.base import Case

# Its attributes as JSON, and its tokens compressed.
Content = tuple[str | None, bytes]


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
