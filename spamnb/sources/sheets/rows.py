"""The rows of a CSV, TSV or JSON Lines file, or of a workbook, however it was saved."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count, dropwhile, filterfalse, islice
from typing import NamedTuple

from spamnb import limits
from spamnb.errors import DataError, LimitError
from spamnb.mail.charsets import to_text
from spamnb.sources.sheets.choices import Choices
from spamnb.sources.sheets.workbooks import STARTS, read_workbook

# In order of preference: a comma is the likeliest to turn up inside a cell.
DELIMITERS = "\t;|,"
_SAMPLE_ROWS = 200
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


class Grid(NamedTuple):
    lines: list[Line]
    delimiter: str = ","
    # Whether the first line is known to be the header.
    is_headed: bool = False


class Page(NamedTuple):
    """The rows that were read, to be written back."""

    header: list[str]
    lines: list[Line]
    # Whether it was saved as UTF-8 with no byte order mark.
    is_plain_utf8: bool
    # The headings of its texts, if all have one.
    texts: Sequence[str]


def page_of(data: bytes, header: list[str], lines: list[Line], texts: Sequence[str] = ()) -> Page:
    return Page(header, lines, data.decode("utf-8-sig", "ignore").encode() == data, texts)


def sheet_bytes(path: str, chunks: Iterator[bytes]) -> bytes:
    """The whole of a sheet or an index."""
    whole = io.BytesIO()
    for chunk in chunks:
        whole.write(chunk)
        if whole.tell() > _SHEET_BYTES:
            raise LimitError(f"{path} is larger than {_SHEET_BYTES // 2**20} MB; split it up.")
    return whole.getvalue()


def parse_sheet(
    path: str, data: bytes, fit: Callable[[list[list[str]]], float], choices: Choices
) -> Grid:
    """Text is split by the delimiter whose first rows `fit` scores highest."""
    if data.startswith(STARTS):
        return Grid(_filled(enumerate(read_workbook(path, data, choices.say), 1)))
    text = to_text(data).replace("\0", "")
    if choices.lines:
        return Grid(_filled(enumerate(([row.rstrip("\n")] for row in _text_lines(text)), 1)))
    if is_json_lines(text):
        return Grid(_json_lines(path, text), is_headed=True)
    if re.match(r'\s*(?:\[\s*\{|\{\s*\n)\s*"', text):
        raise DataError(f"{path} is JSON, but not one object a line; `jq -c '.[]'` makes it so.")
    if fenced := re.match(r"```\w*(?=[\r\n])", text):
        text = text[fenced.end() :].rstrip().removesuffix("```")
    # Excel's way to name the delimiter.
    if named := re.match(r'"?sep=([^\w"\r\n])"?[\r\n]', text):
        return Grid(*_split(path, text[named.end() - 1 :], named[1]))
    delimiter = max(DELIMITERS, key=lambda delimiter: fit(first_rows(text, delimiter)))
    return Grid(*_split(path, text, delimiter))


def first_rows(text: str, delimiter: str) -> list[list[str]]:
    csv.field_size_limit(_SHEET_BYTES)
    rows = csv.reader(_text_lines(text[: 2**20]), delimiter=delimiter)
    return list(islice((row for row in rows if "".join(row).strip()), _SAMPLE_ROWS))


def regularity(rows: list[list[str]]) -> float:
    """How many rows have the commonest number of cells, if that is more than one."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def is_json_lines(text: str, fewest: int = 1) -> bool:
    rows = list(islice(filterfalse(_NO_RECORD.match, _text_lines(text[: 2**20])), fewest))
    return len(rows) == fewest and all(re.match(r'\s*\{\s*"[^"]*"\s*:', row) for row in rows)


def _json_lines(path: str, text: str) -> list[Line]:
    """The keys are the header, in row 0."""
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
    header = [_json_cell(key) for key in places]
    return [line._replace(width=len(places)) for line in _filled([(0, header), *rows])]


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


def _split(path: str, text: str, delimiter: str) -> tuple[list[Line], str]:
    csv.field_size_limit(_SHEET_BYTES)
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
    return spans_lines and len(set(dropwhile(lambda number: not number, tabs))) == 1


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
    numbers = count(1)
    try:
        return _filled(zip(numbers, rows, strict=False))
    except csv.Error as error:
        raise DataError(
            f"{path}, row {next(numbers) - 1}: a quote is out of place ({error}); "
            "put the whole cell in quotes and double the quotes inside it."
        ) from error
