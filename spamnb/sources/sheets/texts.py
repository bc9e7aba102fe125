"""Sheets of texts, with labels or without, as one message a row."""

import re

from spamnb.errors import DataError
from spamnb.sources.mailboxes import files
from spamnb.sources.sheets.choices import Choices
from spamnb.sources.sheets.headings import LABEL_HEADING, describe, place_of, with_header
from spamnb.sources.sheets.labels import LABELS, classes_of, labels_of, spelling, with_spam_label
from spamnb.sources.sheets.layout import LAST, even_rows, label_column, text_columns
from spamnb.sources.sheets.rows import SAMPLE_ROWS, Page, cell_at, parse_sheet
from spamnb.sources.source import Item, Skipped


def read_texts(
    path: str, data: bytes, folder: str, choices: Choices
) -> tuple[Page, list[Item | Skipped]]:
    """Labels are never taken for text, whether or not they are wanted."""
    words = {*LABELS, *([spelling(choices.spam_label)] if choices.spam_label else [])}
    page, given = parse_sheet(path, data, choices), (*choices.text_columns, choices.label_column)
    if not choices.lines or any(line.cells[1:] for line in page.lines):
        page = with_header(page, given if any(given) else choices.learned_columns, words, choices)
    label = _label_place(page, words, choices)
    if not page.lines:
        return page, []
    rows = even_rows(page, label, choices)
    labels = _labels(page, label or 0, choices) if choices.wants_labels else [None] * len(rows)
    places = text_columns(page, rows, label, choices)
    is_told = choices.text_columns and (choices.label_column or label is None)
    if not is_told and (page.header or any(row[1:] for row in rows)):
        where = "the last column" if label == LAST else describe([label or 0], page)
        taken = f"the label from {where} and " * choices.wants_labels
        taken += f"the text from {describe(places, page)}"
        choices.say(f"{path}: took {taken}; --text-column and --label-column choose others")
    texts = ("\n".join(row[at] for at in places if at < len(row)) for row in rows)
    found = zip(page.lines, texts, labels, strict=True)
    names = [spelling(cell_at(page.header, at)) for at in places]
    page = page._replace(texts=names if all(names) else ())
    return page, [files.text(f"{path}:{it.number}", text, its, folder) for it, text, its in found]


def _label_place(page: Page, words: set[str], choices: Choices) -> int | None:
    if choices.label_column and page.lines:
        return place_of(page, choices.label_column)
    rows = [line.cells for line in page.lines[:SAMPLE_ROWS]]
    matches, place = label_column([page.header, *rows], () if choices.has_classes else words)
    wide = sum(len(row) > 1 for row in rows)
    if choices.wants_labels and not matches and 2 * wide <= len(rows):
        raise DataError(
            f"{page.path} has no rows of label and text; --labelled takes a sheet, a TREC index "
            "or a Gmail Takeout mbox."
        )
    is_headed = wide and re.fullmatch(LABEL_HEADING, spelling(cell_at(page.header, place)))
    return place if choices.wants_labels or is_headed or 3 * matches > 2 * wide else None


def _labels(page: Page, place: int, choices: Choices) -> list[str]:
    cells = {line.number: cell_at(line.cells, place) for line in page.lines}
    find_known = classes_of if choices.has_classes else with_spam_label
    advice = "" if choices.label_column else ", or name the labels' column with --label-column"
    return labels_of(page.path, cells, find_known(cells.values(), choices.spam_label), advice)
