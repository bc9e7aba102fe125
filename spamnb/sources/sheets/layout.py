"""Which column of a sheet of texts is the label, and which are the text."""

import re
from collections import Counter
from collections.abc import Collection

from spamnb.errors import DataError
from spamnb.sources.sheets import headings
from spamnb.sources.sheets.choices import Choices
from spamnb.sources.sheets.labels import LABELS, spelling
from spamnb.sources.sheets.rows import Page, cell_at

# A row's last cell: where the label is when it follows a text whose commas were not quoted.
LAST = -1
_MOST_COLUMNS = 50
# Ids, dates and addresses would give the answer away.
_NO_TEXT = rf"{headings.NUMBER_OR_DATE}|\s*+[^\s@]++@\S++\s*+"


def label_column(rows: list[list[str]], words: Collection[str]) -> tuple[int, int]:
    """How many of these words the likeliest column of labels holds, and its place.

    Failing the words, it is the one that is headed so, or else that repeats itself most.
    """
    rows = [row for row in rows if len(row) > 1]

    def rank(at: int) -> tuple[int, ...]:
        cells = [spelling(cell_at(row, at)) for row in rows]
        known, counts = [it for it in cells if it in words], Counter(filter(None, cells))
        is_headed = any(re.fullmatch(headings.LABEL_HEADING, cell) for cell in cells[:1])
        repeats = [count for count in counts.values() if count > 1]
        # Row numbers begin with 0 and 1 as well, so words win a tie.
        tie = sum(map(str.isalpha, known)), len(repeats) > 1, sum(repeats), -len("".join(counts))
        return len(known) * (2 * len(known) >= len(cells)), is_headed, *tie

    best = max([*range(min(max(map(len, rows), default=0), _MOST_COLUMNS)), LAST], key=rank)
    return rank(best)[0], best


def even_rows(page: Page, label: int | None, choices: Choices) -> list[list[str]]:
    """Cells that only some rows have spilled from a text that held the delimiter, and go back."""
    rows = [line.cells for line in page.lines]
    width = min(map(len, rows))
    while width > 1 and all(row[width - 1].startswith(" ") for row in rows) and width - 2 != label:
        width -= 1
    chosen = (int(column[:9]) for column in choices.text_columns if column.isdecimal())
    width = max(width, len(page.header), (label or 0) + 1, *chosen)
    last = max(0, width - 1 - (label == LAST))
    return [
        [*row[:last], page.delimiter.join(row[last:end]), *row[end:]] if end > last else row
        for row in rows
        for end in [len(row) - (label == LAST)]
    ]


def text_columns(
    page: Page, rows: list[list[str]], label: int | None, choices: Choices
) -> list[int]:
    """Those that were named, or have known headings, or else the only one that holds text."""
    names, width = [spelling(cell) for cell in page.header], max(map(len, rows))
    remembered = choices.learned_columns if set(choices.learned_columns) <= set(names) else ()
    if given := choices.text_columns or remembered:
        return [headings.place_of(page, column) for column in given]
    cells = {at: [cell_at(row, at) for row in rows] for at in range(max(width, len(names)))}
    cells.pop(width - 1 if label == LAST else -1 if label is None else label, None)
    texts = [at for at in cells if width == 1 or _holds_text(cells[at])]
    known = (at for at in cells if re.fullmatch(headings.TEXT_HEADING, cell_at(names, at)))
    found = [at for at in known if at in texts or "mail" not in names[at]]
    if found and all(re.search("subject|제목", names[at]) for at in found):
        longest = max([*found, *texts], key=lambda at: len("".join(cells[at])))
        texts, found = [*found, longest], found if longest in found else []
    if found or len(texts) == 1:
        return found or texts
    cause = f"{headings.describe(texts, page)} may each be the" if texts else "no column holds"
    raise DataError(f"{page.path}: {cause} text; name one or more with --text-column.")


def _holds_text(cells: list[str]) -> bool:
    return not all(re.fullmatch(_NO_TEXT, it) or spelling(it) in LABELS for it in cells)
