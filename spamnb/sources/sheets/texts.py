"""Sheets of texts, with labels or without, as one message a row."""

import re
from collections.abc import Collection, Iterator

from spamnb.errors import DataError
from spamnb.sources.mailboxes import files
from spamnb.sources.sheets import headings
from spamnb.sources.sheets.choices import Choices
from spamnb.sources.sheets.headings import LABEL_HEADING, cell_at, describe
from spamnb.sources.sheets.labels import LABELS, classes_of, label_of, spelling, with_spam_label
from spamnb.sources.sheets.layout import LAST, holds_text, label_column, text_columns
from spamnb.sources.sheets.rows import Line, Page, page_of, parse_sheet, regularity
from spamnb.sources.source import Item, Skipped

_SAMPLE_ROWS = 200


def read_texts(
    path: str, data: bytes, folder: str, choices: Choices
) -> tuple[Page, Iterator[Item | Skipped]]:
    """Labels are never taken for text. If they are wanted, all are checked beforehand."""
    words = {*LABELS, *([spelling(choices.spam_label)] if choices.spam_label else [])}
    given = filter(None, (*choices.text_columns, choices.label_column))
    names = [column for column in given if not column.isdecimal()]
    grid = parse_sheet(path, data, lambda rows: fit(rows, words, names), choices)
    header, lines, label, places = list[str](), grid.lines, None, [0]
    if not choices.lines or any(len(line.cells) > 1 for line in lines):
        header, lines = headings.split_header(grid, names or choices.learned_columns, words)
        label = _label_place(path, header, lines, words, choices)
        # "Total" may be a text, but then it has a label.
        if lines and (label is None or spelling(cell_at(lines[-1].cells, label)) not in words):
            lines = headings.without_totals(path, lines, choices)
    labels = _labels(path, header, lines, label, choices)
    if lines and (header or any(len(line.cells) > 1 for line in lines)):
        places = text_columns(path, header, lines, label, choices)
        _tell_what_was_guessed(path, header, places, label, choices)
    texts = _texts(header, lines, places, label, grid.delimiter, bool(choices.text_columns))
    items = (
        files.text(f"{path}:{line.number}", text, its_label, folder)
        for line, text, its_label in zip(lines, texts, labels, strict=True)
    )
    taken = [spelling(cell_at(header, at)) for at in places]
    return page_of(data, header, lines, taken if all(taken) else []), items


def fit(rows: list[list[str]], words: Collection[str], names: Collection[str] = ()) -> float:
    """Of a delimiter: by labels, then by a header, then by even rows. One column needs none."""
    wanted = set(map(spelling, names))
    headers = (it for it in rows[:5] if headings.heads_text(it) or wanted & {*map(spelling, it)})
    widest, labels = max(map(len, headers), default=0), label_column(rows, words)[0]
    even = regularity(rows) * (2 * regularity(rows) > len(rows) and widest != 1)
    return 1e9 * labels * (2 * labels >= len(rows)) + 1e6 * widest + 1e3 * even + labels


def _label_place(
    path: str, header: list[str], lines: list[Line], words: set[str], choices: Choices
) -> int | None:
    if choices.label_column and lines:
        return headings.place_of(path, choices.label_column, header, lines)
    rows = [line.cells for line in lines[:_SAMPLE_ROWS]]
    matches, place = label_column([header, *rows], () if choices.has_classes else words)
    wide = sum(len(row) > 1 for row in rows)
    if choices.wants_labels and not matches and 2 * wide <= len(rows):
        raise DataError(
            f"{path} has no rows of label and text; --labelled takes a sheet, a TREC index or a "
            "Gmail Takeout mbox."
        )
    is_headed = re.fullmatch(LABEL_HEADING, spelling(cell_at(header, place)))
    return place if choices.wants_labels or (wide and is_headed) or 3 * matches > 2 * wide else None


def _labels(
    path: str, header: list[str], lines: list[Line], place: int | None, choices: Choices
) -> list[str | None]:
    if place is None or not choices.wants_labels:
        return [None] * len(lines)
    cells = [cell_at(line.cells, place) for line in lines]
    known = (classes_of if choices.has_classes else with_spam_label)(cells, choices.spam_label)
    advice = "" if header else ', and head the columns "label" and "text" or not at all'
    advice += "" if choices.label_column else ", or name the labels' column with --label-column"
    return [
        label_of(cell, known, path, line.number, advice * (line is lines[0]), cells)
        for cell, line in zip(cells, lines, strict=True)
    ]


def _tell_what_was_guessed(
    path: str, header: list[str], places: list[int], label: int | None, choices: Choices
) -> None:
    text = f"the text from {describe(places, header)}"
    if choices.wants_labels and label is not None:
        if not (choices.text_columns and choices.label_column):
            where = "the last column" if label == LAST else describe([label], header)
            advice = "--label-column and --text-column choose others"
            choices.say(f"{path}: took the label from {where} and {text}; {advice}")
    elif not choices.text_columns:
        unused = "" if label is None else ", and did not use its labels"
        choices.say(f"{path}: took {text}{unused}; --text-column chooses another")


def _texts(
    header: list[str],
    lines: list[Line],
    places: list[int],
    label: int | None,
    delimiter: str,
    is_chosen: bool,
) -> Iterator[str]:
    """Cells just after the text that have no heading spilled from it, as it held the delimiter."""
    rows = [line.cells[:-1] if label == LAST else line.cells for line in lines]
    header, end = header[:-1] if label == LAST else header, places[-1] + 1
    while (header or not is_chosen) and end != label and not cell_at(header, end).strip():
        cells = [cell_at(row, end) for row in rows]
        # A column of ids with no heading fills every row.
        if all(len(row) <= end for row in rows) or (all(cells) and not holds_text(cells)):
            break
        end += 1
    for row in rows:
        text = "\n".join(row[at] for at in places if at < len(row))
        yield delimiter.join([text, *row[places[-1] + 1 : end]])
