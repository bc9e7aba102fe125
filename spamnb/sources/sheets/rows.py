"""The rows of a CSV, TSV or JSON Lines file, or of a workbook, however it was saved."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count, dropwhile, filterfalse, islice
from typing import NamedTuple

from spamnb import limits
from spamnb.errors import DataError, LimitError
from spamnb.mail.charsets import to_text
from spamnb.sources.sheets.choices import Choices
from spamnb.sources.sheets.workbooks import STARTS, read_workbook

# In order of preference: a comma is the likeliest to turn up inside a cell.
_DELIMITERS = "\t;|,"
SAMPLE_ROWS = 200
_MOST_KEYS = 1000
# An empty line, a comment or a Markdown fence.
_NO_RECORD = re.compile(r"\s*+(?:$|//|#|```)")
_SHEET_BYTES = 4 * limits.MESSAGE_BYTES


class Line(NamedTuple):
    """A row that is not empty, without the empty cells at its end."""

    # As a spreadsheet shows it: from 1, counting titles, the header and empty rows.
    number: int
    cells: list[str]
    # How many cells it had, empty ones included.
    width: int


class Page(NamedTuple):
    """A sheet as it was read, from which it can be written back."""

    path: str
    # Whether it was saved as UTF-8 with no byte order mark.
    is_plain_utf8: bool
    header: list[str]
    lines: list[Line]
    delimiter: str = ","
    # The headings of its texts, if all have one.
    texts: Sequence[str] = ()


def cell_at(cells: list[str], column: int) -> str:
    return cells[column] if -len(cells) <= column < len(cells) else ""


def sheet_bytes(path: str, chunks: Iterator[bytes]) -> bytes:
    """The whole of a sheet or an index."""
    whole = io.BytesIO()
    for chunk in chunks:
        whole.write(chunk)
        if whole.tell() > _SHEET_BYTES:
            raise LimitError(f"{path} is larger than {_SHEET_BYTES // 2**20} MB; split it up.")
    return whole.getvalue()


def parse_sheet(path: str, data: bytes, choices: Choices) -> Page:
    """Only JSON Lines comes with its header told apart."""
    page = partial(Page, path, data.decode("utf-8-sig", "ignore").encode() == data)
    if data.startswith(STARTS):
        return page([], _filled(enumerate(read_workbook(path, data, choices.say), 1)))
    text = to_text(data).replace("\0", "")
    if choices.lines:
        return page([], _filled(enumerate(([row.rstrip("\n")] for row in _text_lines(text)), 1)))
    if is_json_lines(text):
        return page(*_json_lines(path, text))
    if re.match(r'\s*(?:\[\s*\{|\{\s*\n)\s*"', text):
        raise DataError(f"{path} is JSON, but not one object a line; `jq -c '.[]'` makes it so.")
    if fenced := re.match(r"```\w*(?=[\r\n])", text):
        text = text[fenced.end() :].rstrip().removesuffix("```")
    # Excel's way to name the delimiter.
    if named := re.match(r'"?sep=([^\w"\r\n])"?[\r\n]', text):
        return page([], _split(path, text[named.end() - 1 :], named[1]), named[1])
    return page([], _split(path, text, delimiter := first_rows(text)[0]), delimiter)


def first_rows(text: str) -> tuple[str, list[list[str]]]:
    """The delimiter that gives most of them several cells, and the rows that it gives."""
    csv.field_size_limit(_SHEET_BYTES)
    found = []
    for delimiter in _DELIMITERS:
        rows = csv.reader(_text_lines(text[: 2**20]), delimiter=delimiter)
        found.append((delimiter, [*islice((it for it in rows if any(it)), SAMPLE_ROWS)]))

    def fit(rows: list[list[str]]) -> tuple[int, int]:
        """A single column needs no delimiter, but its title may have an empty cell after it."""
        split = [row for row in rows if len(row) > 1]
        is_enough = 2 * len(split) > len(rows) or any(not "".join(row[1:]) for row in split[:1])
        return (len(split), regularity(split)) if is_enough else (0, 0)

    return max(found, key=lambda pair: fit(pair[1]))


def regularity(rows: list[list[str]]) -> int:
    """How many rows have the commonest number of cells, if that is more than one."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def is_json_lines(text: str, fewest: int = 1) -> bool:
    rows = list(islice(filterfalse(_NO_RECORD.match, _text_lines(text[: 2**20])), fewest))
    return len(rows) == fewest and all(re.match(r'\s*\{\s*"[^"]*"\s*:', row) for row in rows)


def _json_lines(path: str, text: str) -> tuple[list[str], list[Line]]:
    """The keys are the header."""
    places: dict[str, int] = {}
    rows = []
    for number, row in enumerate(_text_lines(text), 1):
        try:
            record = {} if _NO_RECORD.match(row) else json.loads(row, strict=False)
            cells = {places.setdefault(k, len(places)): _json_cell(v) for k, v in record.items()}
        except (ValueError, AttributeError, RecursionError):
            raise DataError(
                f"{path}, row {number}: not a JSON object; JSON Lines has one whole object a line."
            ) from None
        if len(places) > _MOST_KEYS:
            raise LimitError(f"{path} has over {_MOST_KEYS:,} keys; give every row the same ones.")
        rows.append((number, [cells.get(at, "") for at in range(max(cells, default=-1) + 1)]))
    return [*map(_json_cell, places)], [it._replace(width=len(places)) for it in _filled(rows)]


def _json_cell(value: object) -> str:
    if value is None:
        return ""
    cell = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # JSON can spell half a character.
    return cell.encode(errors="replace").decode()


def _filled(rows: Iterable[tuple[int, list[str]]]) -> list[Line]:
    lines = []
    for number, cells in rows:
        width = len(cells)
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            lines.append(Line(number, cells, width))
    return lines


def _split(path: str, text: str, delimiter: str) -> list[Line]:
    if delimiter != "\t":
        return _lines(path, text, delimiter, quoted=True)
    # Spreadsheets quote the cells of a TSV file; other programs leave quotes as plain characters.
    with suppress(DataError):
        if not _swallows_rows(lines := _lines(path, text, delimiter, quoted=True), text):
            return lines
    return _lines(path, text, delimiter, quoted=False)


def _swallows_rows(lines: list[Line], text: str) -> bool:
    """Whether two stray quotes have joined lines that are each a row in their own right."""
    spans_lines = any("\n" in cell for line in lines for cell in line.cells)
    tabs = (row.count("\t") for row in _text_lines(text) if row.strip())
    return spans_lines and len(set(dropwhile(lambda number: not number, tabs))) == 1


def _text_lines(text: str) -> Iterator[str]:
    """Any line ending becomes a line feed. StringIO would take four bytes a character."""
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")


def _lines(path: str, text: str, delimiter: str, quoted: bool) -> list[Line]:
    csv.field_size_limit(_SHEET_BYTES)
    quote, numbers = '"' if quoted else None, count(1)
    rows = csv.reader(_text_lines(text), delimiter=delimiter, quotechar=quote, strict=True)
    try:
        return _filled(zip(numbers, rows, strict=False))
    except csv.Error as error:
        raise DataError(
            f"{path}, row {next(numbers) - 1}: a quote is out of place ({error}); "
            "put the whole cell in quotes and double the quotes inside it."
        ) from error
