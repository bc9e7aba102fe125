"""Sheets of attributes, such as Spambase: which column is the label, and which is which."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spamnb.errors import DataError
from spamnb.sources.chunks import read_chunks
from spamnb.sources.sheets.choices import UNSAID, Choices
from spamnb.sources.sheets.headings import cell_at, describe, place_of, split_header, without_totals
from spamnb.sources.sheets.labels import LABELS, classes_of, label_of, spelling, with_other_class
from spamnb.sources.sheets.rows import Line, Page, page_of, parse_sheet, regularity, sheet_bytes
from spamnb.sources.sheets.values import parse_columns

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

    def spelled_as(self, columns: Sequence[str]) -> "Sheet":
        """For a model whose columns have capitals."""
        names = {it: it for it in self.columns} | {spelling(it): it for it in columns}
        cases = ({names[k]: value for k, value in row.attributes.items()} for row in self.rows)
        rows = [row._replace(attributes=it) for row, it in zip(self.rows, cases, strict=True)]
        return Sheet(rows, [names[it] for it in self.columns])


def read_sheet(
    path: str, columns: Sequence[str] = (), choices: Choices = UNSAID
) -> tuple[Sheet, Page]:
    """Read a sheet with a column of labels or, given a model's `columns`, those alone."""
    data = sheet_bytes(path, read_chunks(path))
    grid = parse_sheet(path, data, regularity, choices._replace(lines=False))
    given = [choices.label_column] if not (choices.label_column or "0").isdecimal() else []
    last = (spelling(line.cells[-1]) for line in grid.lines[1:])
    words = {*LABELS, *([] if columns else last)}
    header, lines = split_header(grid, columns or [*filter(None, given)], words, of_texts=False)
    if not (lines := without_totals(path, lines, choices)):
        raise DataError(f"{path} is empty; a sheet needs one row for each case.")
    if columns:
        places, labels = _match(path, header, lines, columns), {}
    else:
        places, labels = _with_labels(path, header, lines, choices)
    rows = {number: Row(f"{path}:{number}", {}, labels.get(number)) for number, _, _ in lines}
    cells = {
        name: {it.number: cell_at(it.cells, at) for it in lines} for name, at in places.items()
    }
    for name, values in parse_columns(path, cells, grid.delimiter).items():
        for number, value in values.items():
            rows[number].attributes[name] = value
    return Sheet(list(rows.values()), list(places)), page_of(data, header, lines)


def _with_labels(
    path: str, header: list[str], lines: list[Line], choices: Choices
) -> tuple[dict[str, int], dict[int, str]]:
    """The place of each attribute, and the label of each row."""
    width = len(header) or Counter(len(it.cells) for it in reversed(lines)).most_common(1)[0][0]
    if width < 2:
        raise DataError(f"{path} has one column; a sheet needs attributes and then a label.")
    label = _label_place(path, header, lines, width - 1, choices)
    _check_widths(path, lines, width, width, f"{width}, one being its label")
    others = [at for at in range(width) if at != label]
    names = [spelling(header[at]) for at in others] if header else _numbered(width - 1)
    # A column with no heading holds row numbers or nothing.
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise DataError(f"{path} has two columns named {name!r}; rename one of them.")
    cells = [cell_at(line.cells, label) for line in lines]
    known = classes_of(cells) if choices.has_classes else with_other_class(LABELS, cells)
    advice = " in the last column, or in the one that --label-column names"
    labels = {
        line.number: label_of(cell, known, path, line.number, advice, cells)
        for line, cell in zip(lines, cells, strict=True)
    }
    return {name: at for name, at in zip(names, others, strict=True) if name}, labels


def _label_place(
    path: str, header: list[str], lines: list[Line], last: int, choices: Choices
) -> int:
    if choices.label_column:
        return place_of(path, choices.label_column, header, lines)
    headed = [at for at, cell in enumerate(header) if re.fullmatch(_LABEL_HEADING, spelling(cell))]
    if len(headed) != 1 or headed == [last]:
        return last
    its, lasts = ({spelling(cell_at(it.cells, at)) for it in lines} for at in (*headed, last))
    # An attribute may be called "class".
    if (its.isdisjoint(LABELS) and not choices.has_classes) or lasts <= {"spam", "ham"}:
        return last
    choices.say(f"{path}: took the label from {describe(headed, header)}")
    return headed[0]


def _match(
    path: str, header: list[str], lines: list[Line], columns: Sequence[str]
) -> dict[str, int]:
    """The places of a model's columns: by name or, where a side has no names, by position."""
    names = [spelling(cell) for cell in header]
    absent = [name for name in columns if spelling(name) not in names]
    if header and absent and list(columns) != _numbered(len(columns)):
        raise DataError(f"{path} has no column {absent[0]!r}, which the model needs; add it.")
    places = {it: at if absent else names.index(spelling(it)) for at, it in enumerate(columns)}
    width = len(columns if absent else header)
    _check_widths(path, lines, max(places.values()) + 1, width, f"{width}, with no label")
    return places


def _check_widths(path: str, lines: list[Line], least: int, most: int, wanted: str) -> None:
    for number, cells, written in lines:
        if len(cells) > most or written < least:
            there = "is 1 cell" if len(cells) == 1 else f"are {len(cells)} cells"
            raise DataError(f"{path}, row {number}: there {there}; each row needs {wanted}.")


def _numbered(count: int) -> list[str]:
    return [f"column{index + 1}" for index in range(count)]
