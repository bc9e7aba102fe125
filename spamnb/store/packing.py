"""A case as the ledger stores it."""

import json
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from threading import get_ident

from spamnb.models.base import Case, Origin

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Its attributes as JSON, its tokens compressed, and its origin as JSON.
Content = tuple[str | None, bytes, str | None]

_as_json = json.JSONEncoder(separators=(",", ":")).encode


@lru_cache(maxsize=8)
def _compressor(_thread: int) -> zstd.ZstdCompressor:
    """Making one costs a third as much as using it, so each thread keeps its own."""
    name = zstd.CompressionParameter
    quick: dict[int, int] = {name.compression_level: -1, name.hash_log: 12, name.min_match: 7}
    return zstd.ZstdCompressor(options={**quick, name.checksum_flag: 1})


def pack(case: Case) -> Content:
    attributes = _as_json(case.attributes) if case.attributes else None
    compressor = _compressor(get_ident())
    origin = case.origin and _as_json({k: v for k, v in case.origin._asdict().items() if v})
    return attributes, compressor.compress(case.tokens, compressor.FLUSH_FRAME), origin


def unpack(contents: Iterable[Content]) -> Iterator[Case]:
    try:
        for attributes, tokens, origin in contents:
            yield Case(
                zstd.decompress(tokens),
                json.loads(attributes) if attributes else {},
                Origin(**json.loads(origin)) if origin else None,
            )
    except (zstd.ZstdError, ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("a stored message is damaged") from error
