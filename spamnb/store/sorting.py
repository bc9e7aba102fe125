"""The part of model.json that a model of more classes has, after all the rest.

It is laid out like the file itself: a header, then one token a line, sorted by their bytes.
"""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from spamnb.models.base import Case, Settings
from spamnb.models.sorting.contract import Row, RowFinder
from spamnb.models.sorting.sorter import Confidence, Sorter, class_model, probabilities
from spamnb.store.table import ROWS_BEGIN, ROWS_END, SORTING_BEGIN

_END = b"}}}\n"
_COLUMNS = ["messages with the token", "count by class, where it is not zero"]


def with_sorter(file: Iterable[bytes], sorter: Sorter) -> Iterator[bytes]:
    """The pieces of a file of two classes, whose last is ROWS_END, with the sorter added."""
    pieces = iter(file)
    last = next(pieces)
    for piece in pieces:
        yield last
        last = piece
    assert last == ROWS_END
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    found = sorted(sorter.model.rows.items())
    rows = b"".join(b'"%s":%s,\n' % (token, encode(row).encode()) for token, row in found)
    rows = rows and rows[:-2] + b"\n"
    header = {
        "messages": sorter.messages,
        "confidence": sorter.confidence._asdict(),
        "parameters": sorter.model.parameters(),
        "columns": _COLUMNS,
        "table_bytes": len(rows),
    }
    head = json.dumps(header, indent=1, ensure_ascii=False).removesuffix("\n}") + ","
    yield from (SORTING_BEGIN, head.encode(errors="backslashreplace"), ROWS_BEGIN, rows, _END)


def read_sorter(text: bytes, settings: Settings) -> Sorter:
    """From all that follows SORTING_BEGIN. A row is parsed when a message first has its token."""
    start = text.index(ROWS_BEGIN) + len(ROWS_BEGIN)
    header, stop = json.loads(text[:start] + b"}}"), len(text) - len(_END)
    if header["table_bytes"] != stop - start or not text.endswith(_END):
        return parsed_sorter(json.loads(text.rstrip().removesuffix(b"}")), settings)

    @lru_cache(maxsize=2**16)
    def find(token: bytes) -> Row | None:
        low, high = start, stop
        while low < high:
            line = text.rfind(b"\n", 0, (low + high) // 2) + 1
            quote, end = text.index(b'"', line + 1), text.index(b"\n", line)
            if (found := text[line + 1 : quote]) == token:
                messages, counts = json.loads(text[quote + 2 : end].removesuffix(b",").decode())
                return messages, counts
            low, high = (end + 1, high) if found < token else (low, line)
        return None

    return _restore(header, settings, find)


def parsed_sorter(part: dict[str, Any], settings: Settings) -> Sorter:
    """From a file that some tool has reformatted."""
    return _restore(part, settings, {k.encode(): row for k, row in part["table"].items()}.get)


def _restore(header: dict[str, Any], settings: Settings, find: RowFinder) -> Sorter:
    model = class_model(settings).restore(header["parameters"], settings, find)
    confidence = Confidence(**header["confidence"])
    # So that damaged parameters show at once.
    probabilities(model.scores(Case(b"", {})), confidence.slope)
    return Sorter(model, confidence, dict(header["messages"]))
