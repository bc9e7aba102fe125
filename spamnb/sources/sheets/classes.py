"""Sheets in which every label is a class, so that no list of words says which cells are labels."""

import re
from collections import Counter
from collections.abc import Iterable

from spamnb.sources.classes import class_named
from spamnb.sources.sheets.headings import LABEL_HEADING
from spamnb.sources.sheets.labels import spelling

_TITLE_ROWS = 5
_MOST_COLUMNS = 50


def classes_of(cells: Iterable[str], spam_label: str | None = None) -> dict[str, str]:
    """As `label_of` takes them. A class is spelled as it is in the first row that has it."""
    names = {spelling(spam_label): "spam"} if spam_label else {}
    for cell in cells:
        if spelling(cell) and spelling(cell) not in names:
            names[spelling(cell)] = class_named(cell.strip().strip("\"'"))
    return names


def likely_labels(rows: list[list[str]]) -> set[str]:
    """Of the column that is headed as the label, or else the one that repeats itself most."""
    rows = [row for row in rows if len(row) > 1]
    width = min(max(map(len, rows), default=0), _MOST_COLUMNS)
    columns = [[spelling(row[at]) for row in rows if at < len(row)] for at in (*range(width), -1)]

    def rank(cells: list[str]) -> tuple[bool, bool, int, int]:
        counts = Counter(filter(None, cells))
        is_headed = any(re.fullmatch(LABEL_HEADING, cell) for cell in cells[:_TITLE_ROWS])
        repeated = sum(count for count in counts.values() if count > 1)
        varies = sum(count > 1 for count in counts.values()) > 1
        return is_headed, varies, repeated, -sum(map(len, counts))

    cells = max(columns, key=rank)
    # A word that is only in the first row may be a heading.
    return set(filter(None, cells[1:]))
