"""Sheets of label and text: which row is the header, and which column is which."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from spamnb.errors import DataError
from spamnb.sources.mailboxes import files
from spamnb.sources.sheets.labels import LABELS, label_of, spelling, with_spam_label
from spamnb.sources.sheets.rows import Line, parse_sheet
from spamnb.sources.source import Item, Skipped

_LABEL_HEADING = r"""(?x) (is.?)?spam(.?(or.?)?(ham|not))? | ham.?spam | (\w+[ _])?(labels?|class)
    | category | type | target | tag | v1 | y | 라벨 | 레이블 | 분류 | 구분 | 스팸.?여부"""
_TEXT_HEADING = r"""(?x) ((e-?mail|mail|sms|message)[ _]?)?(texts?|messages?|body|contents?|subject)
    | sms | msg | e-?mail | v2 | 내용 | 본문 | 제목 | 문자 | 메시지 | 텍스트"""
_NUMBER_OR_DATE = r"[-+\d\s.,:/TZ]*"
_SAMPLE_ROWS = 200
# A row's last cell: where the label is when it follows a text whose commas were not quoted.
_LAST = -1


def read_texts(
    path: str, text: str, folder: str, spam_label: str | None
) -> Iterator[Item | Skipped]:
    """One text for each row. Every label is checked before the first is handed on."""
    words = {*LABELS, *([spelling(spam_label)] if spam_label else [])}
    lines, delimiter = parse_sheet(path, text, lambda rows: _label_column(rows, words)[0])
    matches, column = _label_column([line.cells for line in lines[:_SAMPLE_ROWS]], words)
    if not matches and sum(len(line.cells) > 1 for line in lines) * 2 <= len(lines):
        raise DataError(
            f"{path} has no rows of label and text; --labelled takes a CSV or TSV file, "
            "a TREC index or a Gmail Takeout mbox."
        )
    header, lines = _split_header(lines, column, words)
    labels = with_spam_label(spam_label, [_cell(line.cells, column) for line in lines])
    advice = "" if header else ', and head the columns "label" and "text" or not at all'
    found = [
        label_of(_cell(line.cells, column), labels, path, line.number, "" if index else advice)
        for index, line in enumerate(lines)
    ]
    rows = [_without(line.cells, column) for line in lines]
    headings = _without(header, column)
    ignored = _ignored_columns(headings, rows)
    for line, cells, label in zip(lines, rows, found, strict=True):
        # Cells with no heading of their own spilled from a text that held the delimiter.
        joined = "".join(
            ("\n" if _cell(headings, index).strip() else delimiter) + cell
            for index, cell in enumerate(cells)
            if index not in ignored
        )
        yield files.text(f"{path}:{line.number}", joined[1:], label, folder)


def _label_column(rows: list[list[str]], words: set[str]) -> tuple[int, int]:
    """The most labels that any column holds, and that column."""
    rows = [row for row in rows if len(row) > 1]

    def rank(column: int) -> tuple[int, bool, int]:
        cells = [spelling(_cell(row, column)) for row in rows]
        is_headed = any(re.fullmatch(_LABEL_HEADING, cell) for cell in cells[:1])
        labels = [cell for cell in cells if cell in words]
        # Row numbers begin with 0 and 1 as well, so words win a tie.
        return len(labels), is_headed, sum(map(str.isalpha, labels))

    column = max([*range(min(max(map(len, rows), default=0), 50)), _LAST], key=rank)
    return rank(column)[0], column


def _split_header(lines: list[Line], column: int, words: set[str]) -> tuple[list[str], list[Line]]:
    """The header, if there is one, and the rows below it and below any title."""
    sample = [line.cells for line in lines[:_SAMPLE_ROWS]]
    for index, cells in enumerate(sample):
        if _is_header(cells, sample[index + 1 :], column, words):
            # Files that were joined end to end repeat their header.
            return cells, [line for line in lines[index:] if line.cells != cells]
        if len(cells) > 1 and spelling(_cell(cells, column)) in words:
            break
    return [], list(dropwhile(lambda line: _is_title(line.cells, words), lines))


def _is_title(cells: list[str], words: set[str]) -> bool:
    filled = [spelling(cell) for cell in cells if cell.strip()]
    return len(filled) == 1 and filled[0] not in words


def _is_header(cells: list[str], below: list[list[str]], column: int, words: set[str]) -> bool:
    """A first row whose label is mistyped must not pass for a header."""
    label = spelling(_cell(cells, column))
    names = [spelling(cell) for cell in _without(cells, column) if cell.strip()]
    heads_text = any(re.fullmatch(_TEXT_HEADING, name) for name in names)
    labels = {spelling(_cell(row, column)) for row in below if row != cells}
    if label in words:
        # A column of ones and zeros may be headed "spam".
        return label == "spam" and heads_text and bool(labels) and not labels & {"spam", "ham"}
    if not label or not names or label in labels:
        return False
    # Headings in any language are single words, above texts that are not.
    sentences = sum(" " in "".join(_without(row, column)).strip() for row in below)
    is_terse = all(map(str.isidentifier, [label, *names])) and 2 * sentences > len(below)
    return heads_text or is_terse or bool(re.fullmatch(_LABEL_HEADING, label))


def _ignored_columns(headings: list[str], rows: list[list[str]]) -> set[int]:
    """Columns that are not text. Ids, dates and second labels would give the answer away."""
    named = {index: spelling(name) for index, name in enumerate(headings)}
    texts = {index for index, name in named.items() if re.fullmatch(_TEXT_HEADING, name)}
    if texts:
        return {i for i, name in named.items() if i not in texts and (name or i < min(texts))}
    width = min(map(len, filter(None, rows)), default=0)
    ignored = {
        index
        for index in range(width)
        if all(
            spelling(row[index]) in LABELS or re.fullmatch(_NUMBER_OR_DATE, row[index])
            for row in filter(None, rows)
        )
    }
    return ignored if len(ignored) < width else set()


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _without(cells: list[str], column: int) -> list[str]:
    return cells[:-1] if column == _LAST else cells[:column] + cells[column + 1 :]
