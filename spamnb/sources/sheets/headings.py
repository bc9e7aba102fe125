"""Which row of a sheet is its header, and columns by their headings or numbers."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from spamnb.errors import DataError
from spamnb.sources.sheets.choices import Choices
from spamnb.sources.sheets.labels import LABELS, spelling
from spamnb.sources.sheets.rows import SAMPLE_ROWS, Line, Page, cell_at
from spamnb.sources.sheets.values import is_number

LABEL_HEADING = r"""(?x) (is.?)?spam(.?(or.?)?(ham|not))? | ham.?spam | (\w+[ _])?(labels?|class)
    | category | type | target | tag | v1 | y | 라벨 | 레이블 | 분류 | 구분 | 스팸.?여부"""
TEXT_HEADING = r"""(?x) ((e-?mail|mail|sms|message)[ _]?)?(texts?|messages?|body|contents?|subject)
    | description | sms | msg | e-?mail | v2 | (문의.?)?내용 | 본문 | 제목 | 문자|메시지|텍스트"""
NUMBER_OR_DATE = r"(?i)[-+\d\s.,:/TZ]*+(?:[ap]m)?"
_TOTAL = r"((grand|sub)[ -]?)?totals?:?|(sum|summe|gesamt|average|mean|합계|총계|소계|평균):?"
_TITLE_ROWS, _WORDS_OF_A_HEADING = 5, 4


def with_header(
    page: Page, names: Iterable[str | None], labels: Collection[str], choices: Choices
) -> Page:
    """With its header told apart, if it has one, and without titles and totals.

    The header is the row that has most of these `names`, or a known heading; or else the first, if
    it has a word where its column has `labels`, numbers or dates.
    """
    wanted = {spelling(name) for name in names if name and not name.isdecimal()}
    rows = [[spelling(cell) for cell in line.cells] for line in page.lines[:SAMPLE_ROWS]]
    width = Counter(map(len, rows[1:] or [[]])).most_common(1)[0][0]
    is_title = [2 * len(row) <= width and set(labels).isdisjoint(row) for row in rows]
    first = [*is_title, False].index(False)

    def may_head(at: int) -> bool:
        """In a column of "sms" and "mail", neither is a heading. Texts are no titles."""
        others = (row for row in rows if row != rows[at])
        recurs = any(a and a == b for row in others for a, b in zip(row, rows[at], strict=False))
        is_below_a_label = any(cell in labels for row in rows[:at] for cell in row)
        return not (recurs or is_below_a_label) and (len(rows[at]) > 1 or at < 2)

    named = (at for at, row in enumerate(rows) if 2 * len(wanted.intersection(row)) > len(wanted))
    known = (at for at, row in enumerate(rows[:_TITLE_ROWS]) if heads_text(row) and may_head(at))
    start = next((at for at in named if at >= first), next(known, None))
    if start is None and rows and may_head(first) and _tops_its_columns(rows[first:], labels):
        start = first
    header, lines = page.header, page.lines[0 if page.header else first :]
    if not header and start is not None:
        header = page.lines[start].cells
        # Files that were joined end to end repeat their header.
        lines = [it for it in page.lines[start + 1 :] if it.cells != header or not header[1:]]
    return page._replace(header=header, lines=_without_totals(page.path, lines, choices))


def heads_text(cells: list[str]) -> bool:
    """Whether it names a column of texts, and has no number, sentence or label."""
    names = [spelling(cell) for cell in cells]
    return any(re.fullmatch(TEXT_HEADING, name) for name in names) and not any(
        is_number(name) or name == "ham" or len(name.split()) > _WORDS_OF_A_HEADING
        for name in names
    )


def _tops_its_columns(rows: list[list[str]], labels: Collection[str]) -> bool:
    """A first row whose label is mistyped must not pass for a header."""
    first, below = rows[0], [row for row in rows if row != rows[0]]
    has_sentences = 2 * sum(" " in "".join(row) for row in below) > len(below)
    if any(is_number(name) or name in {*labels} - {"spam"} for name in first):
        return False
    for at, name in enumerate(first):
        cells = {cell_at(row, at) for row in below} - {"", "?"}
        if name == "spam" and cells and cells <= LABELS.keys() - {"spam", "ham"}:
            return True
        if cells and name not in ("", "?") and "spam" not in first:
            if all(re.fullmatch(NUMBER_OR_DATE, cell) or is_number(cell) for cell in cells):
                return not re.fullmatch(NUMBER_OR_DATE, name)
            if cells <= set(labels) and not get_close_matches(name, labels, cutoff=0.75):
                return not has_sentences or all(len(each.split()) < 3 for each in first)
    # Headings in any language are single words, above texts that are not.
    is_terse = first[1:] and all(name.isidentifier() and name != "spam" for name in first)
    return bool(is_terse) and has_sentences


def place_of(page: Page, column: str) -> int:
    """Of a column that the user gave by its heading, or by its number from 1."""
    names, name = [spelling(cell) for cell in page.header], spelling(column)
    width = max(len(names), *(line.width for line in page.lines))
    if column.isdecimal() and not 1 <= int(column[:9]) <= width:
        raise DataError(f"{page.path} has no column {column}; they are numbered 1 to {width}.")
    if not column.isdecimal() and names.count(name) != 1:
        there = ", ".join(repr(cell[:20]) for cell in (page.header or page.lines[0].cells)[:10])
        raise DataError(
            f"{page.path} has {'two columns' if name in names else 'no column'} headed {column!r} "
            f"(it begins with {there}); give a column's heading, or its number from 1."
        )
    return int(column) - 1 if column.isdecimal() else names.index(name)


def describe(places: list[int], page: Page) -> str:
    names = [repr(it) if (it := cell_at(page.header, at).strip()) else str(at + 1) for at in places]
    return f"column{'s' * (len(names) > 1)} {', '.join(names[:10])}{' ...' * (len(names) > 10)}"


def _without_totals(path: str, lines: list[Line], choices: Choices) -> list[Line]:
    """A last row with "Total" beside nothing but numbers, where no other row has that word."""
    end = len(lines)
    while end > 1 and len(lines) - end < 3:
        filled = [spelling(cell) for cell in lines[end - 1].cells if cell.strip()]
        words = [cell for cell in filled if not is_number(cell)]
        if not (len(words) == 1 < len(filled) and re.fullmatch(_TOTAL, words[0])):
            break
        # "Total" may be a text, with a 0 or a 1 for its label.
        is_labelled = len(filled) == 2 and not LABELS.keys().isdisjoint(filled)
        if is_labelled or any(words[0] in map(spelling, it.cells) for it in lines[: end - 1]):
            break
        end -= 1
        choices.say(f"{path}: skipped row {lines[end].number}, which sums up the others")
    return lines[:end]
