"""Sheets of texts, with labels or without, as one message a row."""

from collections import Counter
from collections.abc import Iterator

from spamnb.errors import DataError
from spamnb.sources.mailboxes import files
from spamnb.sources.sheets.choices import Choices
from spamnb.sources.sheets.classes import classes_of, likely_labels
from spamnb.sources.sheets.headings import describe, is_heading_row, without_totals
from spamnb.sources.sheets.labels import LABELS, label_of, spelling, with_spam_label
from spamnb.sources.sheets.layout import (
    NOWHERE,
    Layout,
    cell_at,
    label_matches,
    lay_out,
    text_of,
    text_places,
)
from spamnb.sources.sheets.rows import Grid, Page, page_of, parse_sheet, regularity
from spamnb.sources.source import Item, Skipped


def read_texts(
    path: str, data: bytes, folder: str, spam_label: str | None, choices: Choices
) -> Iterator[Item | Skipped]:
    """One text for each row. Every label is checked before the first is handed on."""
    words = {*LABELS, *([spelling(spam_label)] if spam_label else [])}
    # Lines alone have no labels, so that option is for the other sources.
    grid = _grid(path, data, choices._replace(lines=False), words)
    rows = [line.cells for line in grid.lines]
    # Other labels are found even where they are an error, so that it can list them.
    is_foreign = not spam_label and 4 * label_matches(rows[:200], words) < len(rows[:200])
    if choices.has_classes or is_foreign:
        words = likely_labels(rows) or words
    if not label_matches(rows[:200], words) and sum(len(row) > 1 for row in rows) * 2 <= len(rows):
        raise DataError(
            f"{path} has no rows of label and text; --labelled takes a CSV, TSV, JSON Lines or "
            ".xlsx file, a TREC index or a Gmail Takeout mbox."
        )
    layout = _layout(path, grid, choices, words, has_labels=True)
    header, lines, column = layout
    cells = [cell_at(line.cells, column) for line in lines]
    labels = (
        classes_of(cells, spam_label) if choices.has_classes else with_spam_label(spam_label, cells)
    )
    advice = "" if header else ', and head the columns "label" and "text" or not at all'
    advice += "" if choices.label_column else ", or name the labels' column with --label-column"
    found = [
        label_of(cells[index], labels, path, line.number, "" if index else advice, cells)
        for index, line in enumerate(lines)
    ]
    places = text_places(path, layout, choices)
    if lines and not (choices.text_columns and choices.label_column):
        label = describe([column], header) if column >= 0 else "the last column"
        choices.say(
            f"{path}: took the label from {label} and the text from {_taken(places, layout)}; "
            "--label-column and --text-column choose others"
        )
    for line, label in zip(lines, found, strict=True):
        text = text_of(line.cells, places, layout, grid.delimiter)
        yield files.text(f"{path}:{line.number}", text, label, folder)


def unlabelled_texts(
    path: str, data: bytes, folder: str, choices: Choices
) -> tuple[Page, Iterator[Item | Skipped]]:
    """Any labels that it has are neither used nor taken for text."""
    grid = _grid(path, data, choices, set(LABELS))
    if not grid.lines or (choices.lines and all(len(line.cells) == 1 for line in grid.lines)):
        layout, places = Layout([], grid.lines, NOWHERE), [0]
    else:
        layout = _layout(path, grid, choices, set(LABELS), has_labels=False)
        places = text_places(path, layout, choices) if layout.lines else []
        if layout.lines and not choices.text_columns:
            unused = "" if layout.label == NOWHERE else ", and did not use its labels"
            choices.say(
                f"{path}: took the text from {_taken(places, layout)}{unused}; "
                "--text-column chooses another"
            )
    texts = ((line, text_of(line.cells, places, layout, grid.delimiter)) for line in layout.lines)
    items = (files.text(f"{path}:{line.number}", text, None, folder) for line, text in texts)
    return page_of(data, layout.header, layout.lines), items


def _grid(path: str, data: bytes, choices: Choices, words: set[str]) -> Grid:
    chosen = (*choices.text_columns, choices.label_column or "0")
    names = {spelling(column) for column in chosen if not column.isdecimal()}

    def fit(rows: list[list[str]]) -> float:
        """By labels, then by a header, then by even rows. One column needs no delimiter."""
        headers = [
            row for row in rows[:5] if is_heading_row(row) or names.intersection(map(spelling, row))
        ]
        widest = max(map(len, headers), default=0)
        even = regularity(rows) if 2 * regularity(rows) > len(rows) else 0
        labels = label_matches(rows, words)
        is_labelled = 2 * labels >= len(rows)
        return 1e9 * labels * is_labelled + 1e6 * widest + 1e3 * even * (widest != 1) + labels

    return parse_sheet(path, data, fit, choices)


def _layout(path: str, grid: Grid, choices: Choices, words: set[str], has_labels: bool) -> Layout:
    layout = lay_out(path, grid, choices, words, has_labels)
    # "Total" may be a text, but then it has a label.
    if layout.lines and spelling(cell_at(layout.lines[-1].cells, layout.label)) in words:
        return layout
    return layout._replace(lines=without_totals(path, layout.lines, choices))


def _taken(places: list[int], layout: Layout) -> str:
    """Without the columns into which only some rows spill."""
    width = Counter(len(line.cells) for line in layout.lines).most_common(1)[0][0]
    usual = [at for at in places if at < max(width, len(layout.header))]
    return describe(usual or places, layout.header) if places else "no column"
