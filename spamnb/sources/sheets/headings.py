"""Columns by their headings or numbers, and the row of totals that may close them."""

import re

from spamnb.errors import DataError
from spamnb.sources.sheets.choices import Choices
from spamnb.sources.sheets.labels import spelling
from spamnb.sources.sheets.rows import Line
from spamnb.sources.sheets.values import is_number

LABEL_HEADING = r"""(?x) (is.?)?spam(.?(or.?)?(ham|not))? | ham.?spam | (\w+[ _])?(labels?|class)
    | category | type | target | tag | v1 | y | 라벨 | 레이블 | 분류 | 구분 | 스팸.?여부"""
TEXT_HEADING = r"""(?x) ((e-?mail|mail|sms|message)[ _]?)?(texts?|messages?|body|contents?|subject)
    | sms | msg | e-?mail | v2 | 내용 | 본문 | 제목 | 문자 | 메시지 | 텍스트"""
_TOTAL = r"((grand|sub)[ -]?)?totals?:?|(sum|summe|gesamt|average|mean|합계|총계|소계|평균):?"
_SAMPLE_ROWS = 20


def is_heading_row(cells: list[str]) -> bool:
    """Whether it names a column of texts, and has no number or sentence."""
    names = [spelling(cell) for cell in cells]
    return any(re.fullmatch(TEXT_HEADING, name) for name in names) and not any(
        is_number(name) or len(name.split()) > 4 for name in names
    )


def row_naming(path: str, lines: list[Line], columns: list[str]) -> int | None:
    """The place of the header, if the user gave any column by its heading."""
    names = [spelling(column) for column in columns if not column.isdecimal()]
    if not names:
        return None
    sample = [{spelling(cell) for cell in line.cells} for line in lines[:_SAMPLE_ROWS]]
    best = max(range(len(sample)), key=lambda at: (len(sample[at] & {*names}), len(sample[at]) > 1))
    for name in names:
        if name not in sample[best]:
            there = ", ".join(repr(cell[:20]) for cell in lines[best].cells[:10])
            raise DataError(
                f"{path} has no column headed {name!r} (row {lines[best].number or 1} has "
                f"{there}); give a column's heading, or its number from 1."
            )
    return best


def place_of(path: str, column: str, header: list[str], lines: list[Line]) -> int:
    """`header` is the row that `row_naming` found."""
    if not column.isdecimal():
        names = [spelling(cell) for cell in header]
        if names.count(spelling(column)) > 1:
            raise DataError(f"{path} has two columns headed {column!r}; give the number of one.")
        return names.index(spelling(column))
    width = max(line.width for line in lines)
    if not 1 <= int(column[:9]) <= width:
        raise DataError(f"{path} has no column {column}; its columns are numbered 1 to {width}.")
    return int(column) - 1


def describe(places: list[int], header: list[str]) -> str:
    names = [
        repr(header[at].strip()) if at < len(header) and header[at].strip() else str(at + 1)
        for at in places
    ]
    return (
        f"column{'s' * (len(names) > 1)} {', '.join(names[:10])}{' and more' * (len(names) > 10)}"
    )


def without_totals(path: str, lines: list[Line], choices: Choices) -> list[Line]:
    """A last row with "Total" beside nothing but numbers, where no other row has that word."""
    end = len(lines)
    while end > 1 and len(lines) - end < 3:
        filled = [spelling(cell) for cell in lines[end - 1].cells if cell.strip()]
        words = [cell for cell in filled if not is_number(cell)]
        if not (len(words) == 1 < len(filled) and re.fullmatch(_TOTAL, words[0])):
            break
        if any(words[0] in map(spelling, line.cells) for line in lines[1 : end - 1]):
            break
        end -= 1
        choices.say(f"{path}: skipped row {lines[end].number}, which sums up the others")
    return lines[:end]
