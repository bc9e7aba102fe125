"""The cells of a workbook. A small one may hold a great deal, so a child process reads it."""

import io
from collections.abc import Callable
from contextlib import closing

from spamnb import limits
from spamnb.errors import DataError, LimitError
from spamnb.worker import Worker

STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_NAMES_INSIDE = (b"xl/", b"xl\\", b"opendocument.spreadsheet", "Workbook\0".encode("utf-16-le"))
_UNPACKED_BYTES = 2 * limits.MESSAGE_BYTES
# A row is filled out to the widest, and many cells can refer to one long text.
_MOST_CELLS, _SECONDS = 5_000_000, 60

Rows = list[list[str]]


def is_workbook(head: bytes) -> bool:
    return head.startswith(STARTS) and any(name in head for name in _NAMES_INSIDE)


def read_workbook(path: str, data: bytes, say: Callable[[str], object]) -> Rows:
    """Every row of the longest visible worksheet. A formula gives its saved value."""
    with closing(Worker(_worksheets, is_silent=True)) as worker:
        worker.ask(data)
        found, failure = worker.answer(_SECONDS)
    if failure.startswith("internal error"):
        raise DataError(f"{path} is a damaged workbook, or a vast one; save it again, or as CSV.")
    if not isinstance(found, dict):
        raise LimitError(f"{path} holds too much for a workbook; save it as CSV, or split it up.")
    sizes = {title: size for title, rows in found.items() if (size := sum(map(any, rows)))}
    # A cover or a page of notes often comes first.
    title = max(sizes, key=sizes.__getitem__, default="")
    if len(sizes) > 1:
        say(f"{path}: read only the worksheet {title!r}, the longest of {len(sizes)}")
    return list(found.get(title, []))


def _worksheets(data: bytes) -> dict[str, Rows] | None:
    """By their titles. None if they hold too much."""
    from zipfile import ZipFile

    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    parts = ZipFile(io.BytesIO(data)).infolist() if data.startswith(b"PK") else []
    if sum(part.file_size for part in parts) > _UNPACKED_BYTES:
        return None
    book, found, cells = CalamineWorkbook.from_filelike(io.BytesIO(data)), {}, 0
    for about in book.sheets_metadata:
        if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            if (cells := cells + (sheet.total_height + 1) * (sheet.total_width + 1)) > _MOST_CELLS:
                return None
            values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            found[about.name] = [list(map(_shown, row)) for row in values]
    characters = sum(len(cell) for rows in found.values() for row in rows for cell in row)
    return found if characters <= _UNPACKED_BYTES else None


def _shown(value: object) -> str:
    """A whole number has no ".0", a day no time, and an error its code."""
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    return str(getattr(value, "value", value)).removesuffix(".0").removesuffix(" 00:00:00")
