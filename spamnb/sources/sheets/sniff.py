"""Whether a file that is not mail is a sheet or one text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from spamnb.errors import SpamnbError
from spamnb.mail.charsets import to_text
from spamnb.sources.mailboxes import foreign
from spamnb.sources.sheets.choices import Choices
from spamnb.sources.sheets.headings import is_heading_row
from spamnb.sources.sheets.labels import spelling
from spamnb.sources.sheets.rows import DELIMITERS, first_rows, is_json_lines
from spamnb.sources.sheets.workbooks import is_workbook

_HEAD_BYTES = 2**18
# Lines of prose may begin with "Yes," and "No,", or with "1," and "0,".
_PLAIN_LABELS = {"spam", "ham", "스팸", "정상"}
_TITLE_ROWS = 4


def first_chunk(chunks: Iterator[bytes]) -> bytes:
    """Empty if the file cannot be read, which its reader as a message has already said."""
    with suppress(SpamnbError):
        return next(chunks, b"")
    return b""


def is_sheet(path: str, head: bytes, choices: Choices, is_named_so: bool, is_input: bool) -> bool:
    """What only may be a sheet stays one message, and the user is told."""
    if is_workbook(head):
        return True
    # Fixed-width exports leave a few of these.
    has_few_nuls = is_named_so and 20 * head.count(0) < len(head) and not foreign.known_format(head)
    if not head or foreign.why_not_mail(head.replace(b"\0", b"") if has_few_nuls else head):
        return False
    if is_named_so or choices.lines or choices.text_columns or choices.label_column:
        return True
    text = to_text(head[:_HEAD_BYTES])
    tables = []
    for delimiter in DELIMITERS:
        with suppress(csv.Error):
            tables.append(first_rows(text, delimiter))
    is_plain = is_json_lines(text, fewest=2) or any(map(_is_plainly_a_sheet, tables))
    if is_plain and not is_input:
        return True
    if not (is_plain or any(map(_may_be_a_sheet, tables))):
        return False
    if not choices.expects_sheet:
        choices.say(
            f"{'standard input' if is_input else path} was read as one message; "
            "if it is a sheet, add --text-column or --lines"
        )
    return choices.expects_sheet


def _is_plainly_a_sheet(rows: list[list[str]]) -> bool:
    """Nearly every row has a label, or has the width of a header that names a text."""
    for start, row in enumerate(rows[:_TITLE_ROWS]):
        if len(row) < 2:
            continue
        below = rows[start + 1 :]
        is_spaced = any(cell.startswith(" ") for cell in row)
        as_wide = sum(len(each) == len(row) for each in below)
        if is_heading_row(row) and not is_spaced and as_wide >= max(2, 0.9 * len(below)):
            return True
        labelled = sum(
            len(each) > 1 and not _PLAIN_LABELS.isdisjoint(map(spelling, each))
            for each in rows[start:]
        )
        if labelled >= max(2, 0.9 * len(below)) and not _is_prose(rows[start:]):
            return True
    return False


def _may_be_a_sheet(rows: list[list[str]]) -> bool:
    if len(rows) < 2:
        return False
    width, count = Counter(map(len, rows)).most_common(1)[0]
    is_regular = width > 1 and count >= max(3, 0.8 * len(rows))
    labelled = sum(len(row) > 1 and spelling(row[0]) in _PLAIN_LABELS for row in rows)
    is_tidy = (is_regular or is_heading_row(rows[0])) and not _is_prose(rows)
    return is_tidy or labelled > len(rows) / 2


def _is_prose(rows: list[list[str]]) -> bool:
    """People put a space after a comma, and programs do not."""
    return 2 * sum(bool(re.match(r" \S", row[1])) for row in rows if len(row) > 1) > len(rows)
