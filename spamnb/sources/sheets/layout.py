"""Sheets of texts: which row is the header, and which column is which."""

import re
from collections import Counter
from itertools import dropwhile
from typing import NamedTuple

from spamnb.sources.sheets.choices import Choices
from spamnb.sources.sheets.headings import (
    LABEL_HEADING,
    TEXT_HEADING,
    is_heading_row,
    place_of,
    row_naming,
)
from spamnb.sources.sheets.labels import LABELS, spelling
from spamnb.sources.sheets.rows import Grid, Line

_NUMBER_OR_DATE = r"[-+\d\s.,:/TZ]*"
_SAMPLE_ROWS = 200
_TITLE_ROWS = 5
# A row's last cell: where the label is when it follows a text whose commas were not quoted.
_LAST = -1
# Beyond the end of every row.
NOWHERE = 2**31


class Layout(NamedTuple):
    header: list[str]
    # The rows below it.
    lines: list[Line]
    label: int


def lay_out(path: str, grid: Grid, choices: Choices, words: set[str], has_labels: bool) -> Layout:
    """`words` are those that a label may be."""
    lines = grid.lines
    chosen = [*choices.text_columns, *filter(None, [choices.label_column])]
    start = row_naming(path, lines[:1] if grid.is_headed else lines, chosen)
    start = 0 if grid.is_headed else start
    sample = [line.cells for line in lines[start:][:_SAMPLE_ROWS]]
    matches, label = _label_column(sample, words)
    if choices.label_column:
        label = place_of(path, choices.label_column, sample[0], lines)
    elif not has_labels and 3 * matches < 2 * sum(len(row) > 1 for row in sample[1:]) + 1:
        label = NOWHERE
    if start is None and label == NOWHERE:
        start = _unlabelled_header(sample)
    elif start is None:
        start = _labelled_header(sample, label, words)
    if start is not None:
        header = lines[start].cells
        # Files that were joined end to end repeat their header.
        repeats = header if len(header) > 1 else None
        return Layout(header, [line for line in lines[start + 1 :] if line.cells != repeats], label)
    if label != NOWHERE:
        lines = list(dropwhile(lambda line: _is_title(line.cells, words), lines))
    return Layout([], lines, label)


def label_matches(rows: list[list[str]], words: set[str]) -> int:
    return _label_column(rows, words)[0]


def text_places(path: str, layout: Layout, choices: Choices) -> list[int]:
    """The columns of text, with those that have no heading and into which it may have spilled."""
    header, lines, label = layout
    width = max((len(line.cells) for line in lines), default=0)
    if not choices.text_columns:
        rows = [_without(line.cells, label) for line in lines]
        ignored = _ignored_columns(_without(header, label), rows)
        places = [at for at in range(width - (label == _LAST)) if at != label]
        return [at for index, at in enumerate(places) if index not in ignored]
    places = [place_of(path, column, header, lines) for column in choices.text_columns]
    is_last = bool(header) and places[-1] == len(header) - 1
    return places + (list(range(len(header), width)) if is_last else [])


def text_of(cells: list[str], places: list[int], layout: Layout, delimiter: str) -> str:
    """Cells with no heading of their own spilled from a text that held the delimiter."""
    header = _without(layout.header, _LAST) if layout.label == _LAST else layout.header
    end = len(cells) - (layout.label == _LAST)
    joints = ("\n" if cell_at(header, at).strip() else delimiter for at in places if at < end)
    return "".join(next(joints) + cells[at] for at in places if at < end)[1:]


def _unlabelled_header(sample: list[list[str]]) -> int | None:
    for index, cells in enumerate(sample[:_TITLE_ROWS]):
        others = [row for row in sample if row != cells]
        # In a column of "sms" and "mail", neither is a heading.
        recurs = any(a and a == b for row in others for a, b in zip(row, cells, strict=False))
        # Above a lone word there may be texts, which must not be dropped as titles.
        above = sum(any(map(str.isalnum, "".join(row))) for row in sample[:index])
        if is_heading_row(cells) and not recurs and (len(cells) > 1 or above < 2):
            return index
    width = Counter(map(len, sample)).most_common(1)[0][0]
    first, *below = dropwhile(lambda row: len(row) < width, sample)
    if width > 1 and _is_terse([cell.strip() for cell in first if cell.strip()], below):
        return sample.index(first)
    return None


def _is_terse(names: list[str], below: list[list[str]]) -> bool:
    """Headings in any language are single words, above texts that are not."""
    sentences = sum(" " in "".join(row).strip() for row in below)
    return all(map(str.isidentifier, names)) and 2 * sentences > len(below)


def _label_column(rows: list[list[str]], words: set[str]) -> tuple[int, int]:
    """The most labels that any column holds, and that column."""
    rows = [row for row in rows if len(row) > 1]

    def rank(column: int) -> tuple[int, bool, int]:
        cells = [spelling(cell_at(row, column)) for row in rows]
        is_headed = any(re.fullmatch(LABEL_HEADING, cell) for cell in cells[:1])
        labels = [cell for cell in cells if cell in words]
        # Row numbers begin with 0 and 1 as well, so words win a tie.
        return len(labels), is_headed, sum(map(str.isalpha, labels))

    column = max([*range(min(max(map(len, rows), default=0), 50)), _LAST], key=rank)
    return rank(column)[0], column


def _labelled_header(sample: list[list[str]], column: int, words: set[str]) -> int | None:
    for index, cells in enumerate(sample):
        if _is_header(cells, sample[index + 1 :], column, words):
            return index
        if len(cells) > 1 and spelling(cell_at(cells, column)) in words:
            break
    return None


def _is_title(cells: list[str], words: set[str]) -> bool:
    filled = [spelling(cell) for cell in cells if cell.strip()]
    return len(filled) == 1 and filled[0] not in words


def _is_header(cells: list[str], below: list[list[str]], column: int, words: set[str]) -> bool:
    """A first row whose label is mistyped must not pass for a header."""
    label = spelling(cell_at(cells, column))
    names = [spelling(cell) for cell in _without(cells, column) if cell.strip()]
    heads_text = any(re.fullmatch(TEXT_HEADING, name) for name in names)
    labels = {spelling(cell_at(row, column)) for row in below if row != cells}
    if label in words:
        # A column of ones and zeros may be headed "spam".
        return label == "spam" and heads_text and bool(labels) and not labels & {"spam", "ham"}
    if not label or not names or label in labels:
        return False
    is_terse = _is_terse([label, *names], [_without(row, column) for row in below])
    return heads_text or is_terse or bool(re.fullmatch(LABEL_HEADING, label))


def _ignored_columns(headings: list[str], rows: list[list[str]]) -> set[int]:
    """Columns that are not text. Ids, dates and second labels would give the answer away."""
    named = {index: spelling(name) for index, name in enumerate(headings)}
    texts = {index for index, name in named.items() if re.fullmatch(TEXT_HEADING, name)}
    width = min(map(len, filter(None, rows)), default=0)
    ignored = {
        index
        for index in range(width)
        if all(
            spelling(row[index]) in LABELS or re.fullmatch(_NUMBER_OR_DATE, row[index])
            for row in filter(None, rows)
        )
    }
    if texts:
        others = {i for i, name in named.items() if name or i < min(texts)}
        # Text spills in some rows, but a column of ids with no heading fills them all.
        return (others | (ignored if len(rows) > 2 else set())) - texts
    return ignored if len(ignored) < width else set()


def cell_at(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _without(cells: list[str], column: int) -> list[str]:
    return cells[:-1] if column == _LAST else cells[:column] + cells[column + 1 :]
