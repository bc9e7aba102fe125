"""Whether a file that is not mail is a sheet or one text."""

import re

from spamnb.mail.charsets import to_text
from spamnb.sources.mailboxes import foreign
from spamnb.sources.sheets.choices import SUFFIX, Choices
from spamnb.sources.sheets.headings import heads_text
from spamnb.sources.sheets.layout import label_column
from spamnb.sources.sheets.rows import cell_at, first_rows, is_json_lines, regularity
from spamnb.sources.sheets.workbooks import STARTS, is_workbook

# Lines of prose may begin with "Yes," and "No,", or with "1," and "0,".
_PLAIN_LABELS = {"spam", "ham", "스팸", "정상"}


def is_sheet(path: str, head: bytes, choices: Choices, is_input: bool) -> bool:
    """By its name, or else by known headings or labels. Of any doubt, the user is told."""
    is_named_so = bool(re.search(SUFFIX, path))
    if is_workbook(head) or (is_named_so and head.startswith(STARTS)):
        return True
    # Fixed-width exports leave a few of these.
    has_few_nuls = is_named_so and 20 * head.count(0) < len(head)
    if not head or foreign.why_not_mail(head.replace(b"\0", b"") if has_few_nuls else head):
        return False
    if is_named_so or choices.lines or choices.text_columns or choices.label_column:
        return True
    text = to_text(head)
    # People put a space after a comma, and programs do not.
    rows = [it[:1] if cell_at(it, 1).startswith(" ") else it for it in first_rows(text)[1]]
    most = max(2, 0.9 * (len(rows) - 2))
    is_even, is_headed = regularity(rows) > most, any(it[1:] and heads_text(it) for it in rows[:4])
    is_plain = (is_even and is_headed) or label_column(rows, _PLAIN_LABELS)[0] >= most
    is_plain |= is_json_lines(text, fewest=2)
    if (is_plain and not is_input) or ((is_plain or is_even) and choices.expects_sheet):
        return True
    if is_plain or is_even:
        name = "standard input" if is_input else path
        choices.say(
            f"{name} was read as one message; if it is a sheet, add --text-column or --lines"
        )
    return False
