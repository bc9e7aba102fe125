"""Sheets of attributes, such as Spambase: which row is the header, and which column is which."""

import re
from collections import Counter
from itertools import dropwhile
from typing import NamedTuple

from spamnb.errors import DataError
from spamnb.sources.chunks import read_chunks
from spamnb.sources.sheets.choices import UNSAID, Choices
from spamnb.sources.sheets.classes import classes_of
from spamnb.sources.sheets.headings import describe, place_of, row_naming, without_totals
from spamnb.sources.sheets.labels import LABELS, label_of, spelling, with_other_class
from spamnb.sources.sheets.rows import Line, Page, page_of, parse_sheet, regularity, sheet_bytes
from spamnb.sources.sheets.values import is_number, parse_columns

# How far down the header may be, and how many rows show what lies below it.
_SAMPLE_ROWS = 20
# Narrower than for texts, since "type" or "category" may well be an attribute.
_LABEL_HEADING = r"labels?|class|(is.?)?spam|라벨|레이블|스팸.?여부"


class Row(NamedTuple):
    """One case. An attribute whose cell is empty or "?" is left out."""

    name: str
    attributes: dict[str, float | str]
    label: str | None


class Sheet(NamedTuple):
    rows: list[Row]
    # The attributes' names in order, which a row with missing cells does not show.
    columns: list[str]


# The rows below the header, the index of each attribute's cell, and the label of each row.
_Layout = tuple[list[Line], dict[str, int], dict[int, str]]


def read_sheet(path: str, columns: list[str] | None = None, choices: Choices = UNSAID) -> Sheet:
    """Read a sheet with a column of labels or, given a model's `columns`, those alone."""
    return read_with_page(path, columns, choices)[0]


def read_with_page(path: str, columns: list[str] | None, choices: Choices) -> tuple[Sheet, Page]:
    data = sheet_bytes(path, read_chunks(path))
    whole, delimiter, _ = parse_sheet(path, data, regularity, choices._replace(lines=False))
    if not whole:
        raise DataError(f"{path} is empty; a sheet needs one row for each case.")
    whole = without_totals(path, whole, choices)
    header: list[str] = []
    if columns is None:
        lines, places, labels = _labelled_layout(path, _label_last(path, whole, choices), choices)
    else:
        header, (lines, places, labels) = _match(path, whole, columns)
    rows = {number: Row(f"{path}:{number}", {}, labels.get(number)) for number, _, _ in lines}
    cells = {
        name: {line.number: line.cells[place] for line in lines if place < len(line.cells)}
        for name, place in places.items()
    }
    for name, values in parse_columns(path, cells, delimiter).items():
        for number, value in values.items():
            rows[number].attributes[name] = value
    return Sheet(list(rows.values()), list(places)), page_of(data, header, lines)


def _label_last(path: str, lines: list[Line], choices: Choices) -> list[Line]:
    """Move there the column that the user chose, or that alone is headed as the label."""
    width = Counter(line.width for line in lines).most_common(1)[0][0]
    header = _below_title(lines)[0].cells
    if column := choices.label_column:
        start = row_naming(path, lines, [column])
        place = place_of(path, column, lines[start or 0].cells, lines)
    else:
        headed = [
            at for at, cell in enumerate(header) if re.fullmatch(_LABEL_HEADING, spelling(cell))
        ]
        if len(headed) != 1 or headed[0] == len(header) - 1:
            return lines
        [place] = headed
        values, last = (
            {spelling("".join(line.cells[at : at + 1])) for line in _below_title(lines)[1:]}
            for at in (place, len(header) - 1)
        )
        # An attribute may be called "class".
        if (values.isdisjoint(LABELS) and not choices.has_classes) or (last <= {"spam", "ham"}):
            return lines
        choices.say(f"{path}: took the label from {describe([place], header)}")
    width = max(len(line.cells) for line in lines if line.width == width)

    def moved(line: Line) -> Line:
        if len(line.cells) == 1:
            return line
        cells = line.cells + [""] * (min(width, line.width) - len(line.cells))
        return line._replace(cells=cells[:place] + cells[place + 1 :] + cells[place : place + 1])

    return list(map(moved, lines))


def _labelled_layout(path: str, lines: list[Line], choices: Choices) -> _Layout:
    width = Counter(len(line.cells) for line in reversed(lines)).most_common(1)[0][0]
    if width < 2:
        raise DataError(f"{path} has one column; a sheet needs attributes and then a label.")
    first, *below = dropwhile(lambda line: len(line.cells) < width, lines)
    name = spelling(first.cells[-1])
    others = {spelling(line.cells[-1]) for line in below if line.cells != first.cells}
    # A column of ones and zeros may be headed "spam".
    is_heading = not (name in LABELS or name in others) or (
        name == "spam" and bool(others) and others <= LABELS.keys() - {"spam", "ham"}
    )
    if not is_heading or all(map(is_number, first.cells[:-1])):
        return _with_labels(path, _below_title(lines), _numbered(width - 1), width, choices)
    # A column with no heading holds row numbers or nothing.
    names = [cell.strip() for cell in first.cells[:-1]]
    places = {name: index for index, name in enumerate(names) if name}
    for name, count in Counter(map(spelling, filter(None, names))).items():
        if count > 1:
            raise DataError(f"{path} has two columns named {name!r}; rename one of them.")
    lines = [line for line in below if line.cells != first.cells]
    return _with_labels(path, lines, places, len(first.cells), choices)


def _with_labels(
    path: str, lines: list[Line], places: dict[str, int], width: int, choices: Choices
) -> _Layout:
    for line in lines:
        if len(line.cells) != width:
            raise _ragged(path, line.number, len(line.cells), f"{width}, the last being its label")
    column = [line.cells[-1] for line in lines]
    labels = classes_of(column) if choices.has_classes else with_other_class(LABELS, column)
    advice = " in the last column, or in the one that --label-column names"
    found = {n: label_of(cells[-1], labels, path, n, advice, column) for n, cells, _ in lines}
    return lines, places, found


def _match(path: str, lines: list[Line], columns: list[str]) -> tuple[list[str], _Layout]:
    """The header, and a model's `columns`: by name or, where a side has no names, by position."""
    wanted = set(map(spelling, columns))
    header: list[str] = []
    lines = _below_title(lines) if len(columns) > 1 else lines
    for index, line in enumerate(lines[:_SAMPLE_ROWS]):
        if 2 * len(wanted.intersection(map(spelling, line.cells))) > len(wanted):
            header, lines = line.cells, lines[index + 1 :]
            break
    else:
        if _heads_numbers(lines):
            header, lines = lines[0].cells, lines[1:]
    names = [spelling(cell) for cell in header]
    absent = [name for name in columns if spelling(name) not in names]
    if header and not absent:
        places = {name: names.index(spelling(name)) for name in columns}
        width = len(header)
    elif header and columns != list(_numbered(len(columns))):
        raise DataError(f"{path} has no column {absent[0]!r}, which the model needs; add it.")
    else:
        places = {name: index for index, name in enumerate(columns)}
        width = len(columns)
    for number, cells, written in lines:
        if len(cells) > width or written <= max(places.values(), default=0):
            raise _ragged(path, number, len(cells), f"{width}, with no label")
    return header, (lines, places, {})


def _heads_numbers(lines: list[Line]) -> bool:
    """Whether the first row is all words, with a column of numbers below it."""
    if len(lines) < 2 or any(is_number(cell) or cell in ("", "?") for cell in lines[0].cells):
        return False
    columns = zip(*(line.cells for line in lines[1:_SAMPLE_ROWS]), strict=False)
    return any(all(map(is_number, column)) for column in columns)


def _below_title(lines: list[Line]) -> list[Line]:
    return list(dropwhile(lambda line: len(line.cells) == 1, lines)) or lines


def _numbered(count: int) -> dict[str, int]:
    return {f"column{index + 1}": index for index in range(count)}


def _ragged(path: str, row: int, count: int, wanted: str) -> DataError:
    cells = "is 1 cell" if count == 1 else f"are {count} cells"
    return DataError(f"{path}, row {row}: there {cells}; each row needs {wanted}.")
