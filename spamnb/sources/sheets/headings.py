"""Which row of a sheet is its header, and columns by their headings or numbers."""

import re
from collections.abc import Collection
from difflib import get_close_matches

from spamnb.errors import DataError
from spamnb.sources.sheets.choices import Choices
from spamnb.sources.sheets.labels import LABELS, spelling
from spamnb.sources.sheets.rows import Grid, Line
from spamnb.sources.sheets.values import is_number

LABEL_HEADING = r"""(?x) (is.?)?spam(.?(or.?)?(ham|not))? | ham.?spam | (\w+[ _])?(labels?|class)
    | category | type | target | tag | v1 | y | 라벨 | 레이블 | 분류 | 구분 | 스팸.?여부"""
TEXT_HEADING = r"""(?x) ((e-?mail|mail|sms|message)[ _]?)?(texts?|messages?|body|contents?|subject)
    | description | sms | msg | e-?mail | v2 | (문의.?)?내용 | 본문 | 제목 | 문자 | 메시지 | 텍스트"""
NUMBER_OR_DATE = r"(?i)[-+\d\s.,:/TZ]*+(?:[ap]m)?"
_TOTAL = r"((grand|sub)[ -]?)?totals?:?|(sum|summe|gesamt|average|mean|합계|총계|소계|평균):?"
_SAMPLE_ROWS, _TITLE_ROWS, _WORDS_OF_A_HEADING = 200, 5, 4


def split_header(
    grid: Grid, names: Collection[str], labels: Collection[str], of_texts: bool = True
) -> tuple[list[str], list[Line]]:
    """The header, which may be empty, and the rows below it and below any titles.

    It is the row that has most of these `names`, or that has a known heading; or else the first,
    if it has a word where its column has `labels`, numbers or dates.
    """
    wanted = set(map(spelling, names))
    rows = [[spelling(cell) for cell in line.cells] for line in grid.lines[:_SAMPLE_ROWS]]
    is_wide = 2 * sum(len(row) > 1 for row in rows[1:]) > len(rows[1:])
    first = next((at for at, row in enumerate(rows) if len(row) > 1 or row[0] in labels), 0)
    first *= is_wide

    def may_head(at: int) -> bool:
        """In a column of "sms" and "mail", neither is a heading."""
        others = (row for row in rows if row != rows[at])
        recurs = any(a and a == b for row in others for a, b in zip(row, rows[at], strict=False))
        is_below_a_label = any(cell in labels for row in rows[:at] for cell in row)
        return not (recurs or is_below_a_label) and (len(rows[at]) > 1 or at < 2)

    named = (at for at, row in enumerate(rows) if 2 * len(wanted.intersection(row)) > len(wanted))
    known = (at for at, row in enumerate(rows[:_TITLE_ROWS]) if heads_text(row) and may_head(at))
    start = 0 if grid.is_headed else next((at for at in named if at >= first), next(known, None))
    if start is None and rows and _tops_its_columns(rows[first:], labels, of_texts):
        start = first
    if start is None:
        return [], grid.lines[first:]
    header = grid.lines[start].cells
    # Files that were joined end to end repeat their header.
    return header, [it for it in grid.lines[start + 1 :] if it.cells != header or not header[1:]]


def heads_text(cells: list[str]) -> bool:
    """Whether it names a column of texts, and has no number, sentence or label."""
    names = [spelling(cell) for cell in cells]
    return any(re.fullmatch(TEXT_HEADING, name) for name in names) and not any(
        is_number(name) or name == "ham" or len(name.split()) > _WORDS_OF_A_HEADING
        for name in names
    )


def _tops_its_columns(rows: list[list[str]], labels: Collection[str], of_texts: bool) -> bool:
    """A first row whose label is mistyped must not pass for a header."""
    first, *below = rows[:1] + [row for row in rows if row != rows[0]]
    if any(map(is_number, first)):
        return False
    for at, name in enumerate(first):
        cells = {row[at] for row in below if at < len(row)} - {"", "?"}
        if not cells or name in (*cells, "", "?"):
            continue
        if all(cell in labels for cell in cells) and cells & LABELS.keys():
            # A column of ones and zeros may be headed "spam".
            is_label = get_close_matches(name, LABELS, cutoff=0.75)
            is_short = not of_texts or all(len(each.split()) < 3 for each in first)
            if is_short and (not is_label or (name == "spam" and not cells & {"spam", "ham"})):
                return True
        elif all(re.fullmatch(NUMBER_OR_DATE, cell) or is_number(cell) for cell in cells):
            return not re.fullmatch(NUMBER_OR_DATE, name)
    # Headings in any language are single words, above texts that are not.
    has_sentences = 2 * sum(" " in "".join(row) for row in below) > len(below)
    is_terse = first[1:] and all(name.isidentifier() and name not in LABELS for name in first)
    return bool(is_terse) and has_sentences


def place_of(path: str, column: str, header: list[str], lines: list[Line]) -> int:
    """Of a column that the user gave by its heading, or by its number from 1."""
    if column.isdecimal():
        if not 1 <= int(column[:9]) <= (width := max([len(header), *(it.width for it in lines)])):
            raise DataError(f"{path} has no column {column}; they are numbered 1 to {width}.")
        return int(column) - 1
    names, name = [spelling(cell) for cell in header], spelling(column)
    if names.count(name) > 1:
        raise DataError(f"{path} has two columns headed {column!r}; give the number of one.")
    if name not in names:
        there = ", ".join(repr(cell[:20]) for cell in (header or lines[0].cells)[:10])
        raise DataError(
            f"{path} has no column headed {column!r} (it begins with {there}); "
            "give a column's heading, or its number from 1."
        )
    return names.index(name)


def describe(places: list[int], header: list[str]) -> str:
    names = [repr(name) if (name := cell_at(header, at).strip()) else str(at + 1) for at in places]
    return f"column{'s' * (len(names) > 1)} {', '.join(names[:10])}{' ...' * (len(names) > 10)}"


def cell_at(cells: list[str], column: int) -> str:
    return cells[column] if -len(cells) <= column < len(cells) else ""


def without_totals(path: str, lines: list[Line], choices: Choices) -> list[Line]:
    """A last row with "Total" beside nothing but numbers, where no other row has that word."""
    end = len(lines)
    while end > 1 and len(lines) - end < 3:
        filled = [spelling(cell) for cell in lines[end - 1].cells if cell.strip()]
        words = [cell for cell in filled if not is_number(cell)]
        if not (len(words) == 1 < len(filled) and re.fullmatch(_TOTAL, words[0])):
            break
        if any(words[0] in map(spelling, line.cells) for line in lines[: end - 1]):
            break
        end -= 1
        choices.say(f"{path}: skipped row {lines[end].number}, which sums up the others")
    return lines[:end]
