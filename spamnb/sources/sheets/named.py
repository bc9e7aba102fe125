"""Files and folders in which a sheet gives one text a row. Mail is never taken for a sheet."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

from spamnb.errors import DataError, SpamnbError
from spamnb.mail.fields import header_and_body
from spamnb.sources.chunks import read_chunks
from spamnb.sources.mailboxes import folders, foreign
from spamnb.sources.sheets.choices import SUFFIX, Choices
from spamnb.sources.source import Item, Skipped

if TYPE_CHECKING:
    from spamnb.sources.sheets.rows import Page

# Why a row was skipped, where every row is owed a result.
NO_TEXT = "no text in the row"

_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")


class File(folders.File):
    """A sheet, or else what any file may be."""

    # Once it has been read, if it is a sheet.
    page: "Page | None" = None

    def __init__(self, path: str, choices: Choices) -> None:
        super().__init__(path)
        self._choices = choices

    def items(self) -> Iterator[Item | Skipped]:
        for found in super().items():
            # The messages of a mailbox have numbers after their names.
            sheet = _as_sheet(found, self._choices) if found.name == self.name else None
            if sheet:
                self.page, rows = sheet
            elif self._choices.lines and found.name == self.name and isinstance(found, Item):
                self._choices.say(f"{self.name} is mail, so --lines does not split it")
            yield from rows if sheet else [found]


class Folder(folders.Folder):
    """Only a file that is named like a sheet is one, so that a folder of texts costs no more."""

    def __init__(self, path: str, with_junk: bool, choices: Choices) -> None:
        super().__init__(path, with_junk)
        self._choices = choices

    def items(self) -> Iterator[Item | Skipped]:
        has_suffix = re.compile(SUFFIX).search
        for found in super().items():
            may_be = self._choices.lines or has_suffix(found.name)
            try:
                sheet = _as_sheet(found, self._choices, self.folder) if may_be else None
            except DataError as error:
                yield Skipped(found.name, str(error), is_fault=True)
            else:
                yield from sheet[1] if sheet else [found]


def _as_sheet(
    found: Item | Skipped, choices: Choices, folder: str | None = None
) -> "tuple[Page, Iterator[Item | Skipped]] | None":
    """`found` is a whole file, as it was read for a message."""
    path = found.name
    if isinstance(found, Item):
        if not found.data or _is_mail(found.data):
            return None
        chunks = iter([found.data])
    elif found.is_fault and path not in _STANDARD_INPUT and os.path.isfile(path):
        # A workbook, or a sheet that is too large for a message, is read again.
        chunks = read_chunks(path)
    else:
        return None
    # These would add a twentieth to the start of every command.
    from spamnb.sources.sheets.rows import sheet_bytes
    from spamnb.sources.sheets.sniff import is_sheet
    from spamnb.sources.sheets.texts import read_texts

    head = b""
    # If it cannot be read, its reader as a message has said so.
    with suppress(SpamnbError):
        head = next(chunks, b"")
    if _is_mail(head) or not is_sheet(path, head, choices, path in _STANDARD_INPUT):
        return None
    data = sheet_bytes(path, chain([head], chunks))
    page, rows = read_texts(path, data, folder or os.path.realpath(path), choices)
    return page, (
        row._replace(reason=NO_TEXT) if isinstance(row, Skipped) and not row.is_fault else row
        for row in rows
    )


def _is_mail(data: bytes) -> bool:
    """The cells of a sheet may hold mail, but its first line is no header field."""
    return foreign.has_header(data) and bool(header_and_body(data[: 2**16])[0])
