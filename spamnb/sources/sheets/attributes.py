"""Sheets of attributes, such as Spambase: which column is the label, and which is which."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from spamnb.errors import DataError
from spamnb.sources.chunks import read_chunks
from spamnb.sources.sheets.choices import UNSAID, Choices
from spamnb.sources.sheets.headings import describe, place_of, with_header
from spamnb.sources.sheets.labels import LABELS, classes_of, labels_of, spelling, with_other_class
from spamnb.sources.sheets.rows import Page, cell_at, parse_sheet, sheet_bytes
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
    page = parse_sheet(path, sheet_bytes(path, read_chunks(path)), choices._replace(lines=False))
    lasts = [] if columns else [spelling(line.cells[-1]) for line in page.lines[1:]]
    words = {*LABELS, *(word for word, count in Counter(lasts).items() if count > 1)}
    page = with_header(page, columns or [choices.label_column], words, choices)
    if not page.lines:
        raise DataError(f"{path} is empty; a sheet needs one row for each case.")
    places, labels = (_match(page, columns), {}) if columns else _with_labels(page, choices)
    rows = {number: Row(f"{path}:{number}", {}, labels.get(number)) for number, _, _ in page.lines}
    cells = {name: {n: cell_at(it, at) for n, it, _ in page.lines} for name, at in places.items()}
    for name, values in parse_columns(path, cells, page.delimiter).items():
        for number, value in values.items():
            rows[number].attributes[name] = value
    return Sheet(list(rows.values()), list(places)), page


def _with_labels(page: Page, choices: Choices) -> tuple[dict[str, int], dict[int, str]]:
    """The place of each attribute, and the label of each row."""
    path, _, header, lines, *_ = page
    width = len(header) or Counter(len(it.cells) for it in reversed(lines)).most_common(1)[0][0]
    if width < 2:
        raise DataError(f"{path} has one column; a sheet needs attributes and then a label.")
    label = _label_place(page, width - 1, choices)
    _check_widths(page, width, width, "one being its label")
    others = [at for at in range(width) if at != label]
    names = [spelling(header[at]) for at in others] if header else _numbered(width - 1)
    # A column with no heading holds row numbers or nothing.
    if twice := [name for name, count in Counter(filter(None, names)).items() if count > 1]:
        raise DataError(f"{path} has two columns named {twice[0]!r}; rename one of them.")
    cells = {line.number: cell_at(line.cells, label) for line in lines}
    column = list(cells.values())
    known = classes_of(column) if choices.has_classes else with_other_class(LABELS, column)
    advice = " in the last column, or in the one that --label-column names"
    labels = dict(zip(cells, labels_of(path, cells, known, advice), strict=True))
    return {name: at for name, at in zip(names, others, strict=True) if name}, labels


def _label_place(page: Page, last: int, choices: Choices) -> int:
    if choices.label_column:
        return place_of(page, choices.label_column)
    headed = [at for at, it in enumerate(page.header) if re.fullmatch(_LABEL_HEADING, spelling(it))]
    if len(headed) != 1 or headed == [last]:
        return last
    its, lasts = ({spelling(cell_at(it.cells, at)) for it in page.lines} for at in (*headed, last))
    # An attribute may be called "class".
    if (its.isdisjoint(LABELS) and not choices.has_classes) or lasts <= {"spam", "ham"}:
        return last
    choices.say(f"{page.path}: took the label from {describe(headed, page)}")
    return headed[0]


def _match(page: Page, columns: Sequence[str]) -> dict[str, int]:
    """The places of a model's columns: by name or, where a side has no names, by position."""
    names = [spelling(cell) for cell in page.header]
    absent = [name for name in columns if spelling(name) not in names]
    if names and absent and list(columns) != _numbered(len(columns)):
        raise DataError(f"{page.path} has no column {absent[0]!r}, which the model needs; add it.")
    places = {it: at if absent else names.index(spelling(it)) for at, it in enumerate(columns)}
    _check_widths(
        page, max(places.values()) + 1, len(columns if absent else names), "with no label"
    )
    return places


def _check_widths(page: Page, least: int, most: int, how: str) -> None:
    for number, cells, written in page.lines:
        if len(cells) > most or written < least:
            there = "is 1 cell" if len(cells) == 1 else f"are {len(cells)} cells"
            raise DataError(
                f"{page.path}, row {number}: there {there}; each row needs {most}, {how}."
            )


def _numbered(count: int) -> list[str]:
    return [f"column{index + 1}" for index in range(count)]
