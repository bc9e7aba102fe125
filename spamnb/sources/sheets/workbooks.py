"""The cells of an .xlsx workbook. It is a zip, so a small one may hold a great deal."""

import io
import warnings
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from spamnb import limits
from spamnb.errors import DataError, LimitError

# The library builds a tree of some parts, so memory grows with the tags as well as the bytes.
_UNPACKED_BYTES = 2 * limits.MESSAGE_BYTES
_MOST_MARKUP = 2_000_000
# Real cells differ in their addresses, so they do not pack nearly this well.
_MARKUP_PER_BYTE = 20
# A row is filled out to its last cell, and many cells can refer to one long text.
_MOST_CELLS = 5_000_000


def is_workbook(head: bytes) -> bool:
    return head.startswith(b"PK\3\4") and (b"xl/work" in head or b"xl/_rels" in head)


def read_workbook(path: str, data: bytes, say: Callable[[str], object]) -> list[list[str]]:
    """Every row of the longest visible worksheet. A formula gives its saved value."""
    import openpyxl

    try:
        _check_size(path, data)
        # It warns of every feature that it would lose in saving.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(
                io.BytesIO(data), read_only=True, data_only=True, keep_links=False
            )
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            found: dict[str, list[list[str]]] = {}
            for title, row in _bounded(path, _values(sheets)):
                found.setdefault(title, []).append(row)
    except (DataError, LimitError, MemoryError):
        raise
    # The library lets through whatever its zip and XML readers raise.
    except Exception as error:
        raise DataError(
            f"{path} is a damaged workbook ({str(error)[:80]}); save it again, or as CSV."
        ) from error
    sizes = {title: size for title, rows in found.items() if (size := sum(map(any, rows)))}
    if not sizes:
        return []
    # A cover or a page of notes often comes first.
    title = max(sizes, key=sizes.__getitem__)
    if len(sizes) > 1:
        say(f"{path}: read only the worksheet {title!r}, the longest of {len(sizes)}")
    return found[title]


def _values(sheets: list[Any]) -> Iterator[tuple[str, tuple[object, ...]]]:
    for sheet in sheets:
        # Some programs record a wrong size.
        sheet.reset_dimensions()
        yield from ((sheet.title, values) for values in sheet.iter_rows(values_only=True))


def _check_size(path: str, data: bytes) -> None:
    import zipfile

    markup = 0
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # No member gives more than its recorded size.
        if sum(member.file_size for member in archive.infolist()) > _UNPACKED_BYTES:
            raise _too_large(path)
        for member in archive.infolist():
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("it is packed in a way that no spreadsheet uses")
            with archive.open(member) as file:
                while chunk := file.read(2**20):
                    markup += chunk.count(b"<") + chunk.count(b"=")
                    if markup > min(_MOST_MARKUP, _MARKUP_PER_BYTE * len(data)):
                        raise _too_large(path)


def _bounded(
    path: str, rows: Iterator[tuple[str, tuple[object, ...]]]
) -> Iterator[tuple[str, list[str]]]:
    cells = characters = 0
    for title, values in rows:
        row = [_shown(value) for value in values]
        cells += len(row) + 4
        characters += sum(map(len, row))
        if cells > _MOST_CELLS or characters > _UNPACKED_BYTES:
            raise _too_large(path)
        yield title, row


def _shown(value: object) -> str:
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    # This is how Excel stores the first half of a CRLF.
    return "" if value is None else str(value).replace("_x000D_", "").replace("\r\n", "\n")


def _too_large(path: str) -> LimitError:
    return LimitError(f"{path} holds too much for a workbook; save it as CSV, or split it up.")
