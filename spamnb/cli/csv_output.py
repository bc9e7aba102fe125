"""Verdicts as CSV, which is safe to open in a spreadsheet."""

import csv
import io
import re
import sys
from collections.abc import Iterator
from itertools import chain, count

from spamnb.batch import Judged
from spamnb.cli.output import plain
from spamnb.sources.sheets.rows import Page

_ADDED = ("verdict", "probability")
# Spreadsheets pass over spaces and control characters, and some take full-width signs for these.
_FORMULA = re.compile(r"[\t\r]|[\s\0-\x1f\u200b\ufeff]*+[-+=@－＋＝＠]")
_NUMBER = re.compile(r" *[-+](?:\d[\d.,]*+|[.,]\d++)(?:[eE][-+]?\d++)?%? *", re.ASCII)


def print_csv(results: list[Judged], page: Page | None) -> None:
    """The rows of `page`, if the results are a sheet's, and otherwise a row for each message."""
    rows = [list(map(_inert, row)) for row in (_rows(results, page) if page else _mail(results))]
    if sys.stdout.isatty():
        rows = [list(map(plain, row)) for row in rows]
    written = io.StringIO()
    minimal, quoted = (csv.writer(written, quoting=q) for q in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL))
    for row in rows:
        # A spreadsheet may split at these too, and what follows would then begin a cell.
        (quoted if re.search("[;\t|]", "".join(row)) else minimal).writerow(row)
    text = written.getvalue()
    # Excel needs a byte order mark to read UTF-8. A sheet that came without one goes back without.
    has_mark = not (text.isascii() or sys.stdout.isatty() or (page and page.is_plain_utf8))
    sys.stdout.buffer.write(text.encode("utf-8-sig" if has_mark else "utf-8", "backslashreplace"))


def _inert(cell: str) -> str:
    cell = cell.replace("\0", "")
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _added(judged: Judged) -> list[str]:
    verdict = judged.judgement.verdict
    if not (sorting := verdict.sorting):
        return [verdict.label, f"{verdict.probability:.4f}"]
    return [verdict.answer[0], f"{verdict.answer[1]:.4f}", sorting.name]


def _headings(results: list[Judged]) -> tuple[str, ...]:
    return (*_ADDED, "class") if any(each.judgement.verdict.sorting for each in results) else _ADDED


def _mail(results: list[Judged]) -> Iterator[list[str]]:
    yield ["source", "from", "subject", *_headings(results)]
    for each in results:
        yield [each.source, each.sender, each.judgement.subject, *_added(each)]


def _rows(results: list[Judged], page: Page) -> Iterator[list[str]]:
    cells = {line.number: line.cells for line in page.lines}
    width = max(map(len, [page.header, *cells.values()]))
    if page.header:
        added = _headings(results)
        taken = {cell.strip().casefold() for cell in page.header}
        suffixes = chain([""], (f"_{number}" for number in count(2)))
        suffix = next(s for s in suffixes if taken.isdisjoint(name + s for name in added))
        yield _padded(page.header, width) + [name + suffix for name in added]
    for each in results:
        yield _padded(cells[int(each.source.rpartition(":")[2])], width) + _added(each)


def _padded(cells: list[str], width: int) -> list[str]:
    return cells + [""] * (width - len(cells))
