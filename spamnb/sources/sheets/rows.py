"""The rows of a CSV or TSV file, however a spreadsheet saved it."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import dropwhile, islice
from typing import NamedTuple

from spamnb import limits
from spamnb.errors import DataError, LimitError
from spamnb.mail.charsets import to_text

# In order of preference: a comma is the likeliest to turn up inside a cell.
_DELIMITERS = "\t;|,"
_SAMPLE_ROWS = 200
_SHEET_BYTES = 4 * limits.MESSAGE_BYTES


class Line(NamedTuple):
    """A row that is not empty, without the empty cells at its end."""

    # As a spreadsheet shows it: from 1, counting titles, the header and empty rows.
    number: int
    cells: list[str]
    # How many cells it had, empty ones included.
    width: int


def sheet_text(path: str, chunks: Iterator[bytes]) -> str:
    """The whole of a sheet or an index."""
    whole = io.BytesIO()
    for chunk in chunks:
        whole.write(chunk)
        if whole.tell() > _SHEET_BYTES:
            raise LimitError(f"{path} is larger than {_SHEET_BYTES // 2**20} MB; split it up.")
    if (data := whole.getvalue()).startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise DataError(f"{path} is a workbook or a zip archive; save it as CSV, or unpack it.")
    return to_text(data)


def parse_sheet(
    path: str, text: str, fit: Callable[[list[list[str]]], float]
) -> tuple[list[Line], str]:
    """Split `text` by the delimiter whose first rows `fit` scores highest, and give both."""
    csv.field_size_limit(_SHEET_BYTES)

    def sample(delimiter: str) -> list[list[str]]:
        rows = csv.reader(_text_lines(text[: 2**20]), delimiter=delimiter)
        return list(islice((row for row in rows if "".join(row).strip()), _SAMPLE_ROWS))

    delimiter = max(_DELIMITERS, key=lambda delimiter: fit(sample(delimiter)))
    if delimiter != "\t":
        return _lines(path, text, delimiter, quoted=True), delimiter
    # Spreadsheets quote the cells of a TSV file; other programs leave quotes as plain characters.
    with suppress(DataError):
        lines = _lines(path, text, delimiter, quoted=True)
        if not _swallows_rows(lines, text):
            return lines, delimiter
    return _lines(path, text, delimiter, quoted=False), delimiter


def _swallows_rows(lines: list[Line], text: str) -> bool:
    """Whether two stray quotes have joined lines that are each a row in their own right."""
    spans_lines = any("\n" in cell for line in lines for cell in line.cells)
    tabs = (row.count("\t") for row in _text_lines(text) if row.strip())
    return spans_lines and len(set(dropwhile(lambda count: not count, tabs))) == 1


def _text_lines(text: str) -> Iterator[str]:
    """Any line ending becomes a line feed. StringIO would take four bytes a character."""
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")


def _lines(path: str, text: str, delimiter: str, quoted: bool) -> list[Line]:
    rows = csv.reader(
        _text_lines(text),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        strict=True,
    )
    lines, number = [], 0
    try:
        for number, cells in enumerate(rows, 1):
            width = len(cells)
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                lines.append(Line(number, cells, width))
    except csv.Error as error:
        raise DataError(
            f"{path}, row {number + 1}: a quote is out of place ({error}); "
            "put the whole cell in quotes and double the quotes inside it."
        ) from error
    return lines
