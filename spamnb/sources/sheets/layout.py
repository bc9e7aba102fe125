"""Which column of a sheet of texts is the label, and which are the text."""

import re
from collections import Counter
from collections.abc import Collection

from spamnb.errors import DataError
from spamnb.sources.sheets.choices import Choices
from spamnb.sources.sheets.headings import (
    LABEL_HEADING,
    NUMBER_OR_DATE,
    TEXT_HEADING,
    cell_at,
    describe,
    place_of,
)
from spamnb.sources.sheets.labels import LABELS, spelling
from spamnb.sources.sheets.rows import Line

# A row's last cell: where the label is when it follows a text whose commas were not quoted.
LAST = -1
_MOST_COLUMNS = 50
_NO_TEXT = rf"{NUMBER_OR_DATE}|\s*+[^\s@]++@\S++\s*+"


def label_column(rows: list[list[str]], words: Collection[str]) -> tuple[int, int]:
    """How many of these words the likeliest column of labels holds, and its place.

    Failing the words, it is the one that is headed so, or else that repeats itself most.
    """
    rows = [row for row in rows if len(row) > 1]

    def rank(at: int) -> tuple[int, ...]:
        cells = [spelling(cell_at(row, at)) for row in rows]
        known, counts = [it for it in cells if it in words], Counter(filter(None, cells))
        is_headed = any(re.fullmatch(LABEL_HEADING, cell) for cell in cells[:2])
        repeats = [count for count in counts.values() if count > 1]
        matches = len(known) if 4 * len(known) > len(cells) else 0
        # Row numbers begin with 0 and 1 as well, so words win a tie.
        tie = sum(map(str.isalpha, known)), len(repeats) > 1, sum(repeats), -len("".join(counts))
        return matches, is_headed, *tie

    best = max([*range(min(max(map(len, rows), default=0), _MOST_COLUMNS)), LAST], key=rank)
    return rank(best)[0], best


def text_columns(
    path: str, header: list[str], lines: list[Line], label: int | None, choices: Choices
) -> list[int]:
    """Those that were named, or have known headings, or else the only one that holds text."""
    names = [spelling(cell) for cell in header]
    remembered = choices.learned_columns if set(choices.learned_columns) <= set(names) else ()
    if given := choices.text_columns or remembered:
        return [place_of(path, column, header, lines) for column in given]
    rows = [line.cells[:-1] if label == LAST else line.cells for line in lines]
    # With no header, cells that only some rows have spilled from a text, as do those after ", ".
    width = len(header) - (label == LAST) if header else min(map(len, rows))
    cells = {at: [cell_at(row, at) for row in rows] for at in range(width) if at != label}
    if not header:
        cells = {
            at: it for at, it in cells.items() if not (at - 1 in cells and _follows_a_comma(it))
        }
    known = [at for at in cells if re.fullmatch(TEXT_HEADING, cell_at(names, at))]
    texts = [at for at in cells if holds_text(cells[at])]
    found = [at for at in known if at in texts or "mail" not in names[at]]
    if found and all(re.search("subject|제목", names[at]) for at in found):
        longest = max([*found, *texts], key=lambda at: len("".join(cells[at])))
        texts, found = [*found, longest], found if longest in found else []
    if found or len(texts) == 1:
        return found or texts
    if not texts:
        raise DataError(f"{path} has no column of text; if one is, name it with --text-column.")
    raise DataError(
        f"{path}: {describe(texts, header)} may each be the text; name it with --text-column, "
        "and repeat that to join several."
    )


def holds_text(cells: list[str]) -> bool:
    """Ids, dates, addresses and second labels would give the answer away."""
    return not all(re.fullmatch(_NO_TEXT, it) or spelling(it) in LABELS for it in cells)


def _follows_a_comma(cells: list[str]) -> bool:
    return all(cell.startswith(" ") for cell in cells)
