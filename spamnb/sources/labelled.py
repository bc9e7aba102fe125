"""Sources that carry their own labels: which kind this one is, and the TREC index."""

import os
import re
from collections.abc import Iterator
from itertools import chain

from spamnb.errors import DataError, NoInputError
from spamnb.mail.charsets import to_text
from spamnb.safe_open import may_read, user_of
from spamnb.sources.chunks import read_chunks
from spamnb.sources.classes import label_and_class
from spamnb.sources.mailboxes import files, foreign
from spamnb.sources.mailboxes.mbox import as_mbox
from spamnb.sources.mailboxes.takeout import label_takeout
from spamnb.sources.sheets.choices import SUFFIX, UNSAID, Choices
from spamnb.sources.sheets.labels import LABELS, classes_of, labels_of, spelling
from spamnb.sources.sheets.rows import Page, sheet_bytes
from spamnb.sources.sheets.texts import read_texts
from spamnb.sources.sheets.workbooks import STARTS, is_workbook
from spamnb.sources.source import Item, Skipped, Source


class Labelled(Source):
    """A TREC index, a sheet of texts or a Gmail Takeout."""

    # Once it has been read, if it is a sheet.
    page: Page | None = None

    def __init__(self, path: str, spam_label: str | None = None, choices: Choices = UNSAID) -> None:
        self.name, self._spam_label, self._choices = path, spam_label, choices

    def items(self) -> Iterator[Item | Skipped]:
        for item in self._items():
            if self._choices.has_classes and isinstance(item, Item) and item.label:
                label, class_name = label_and_class(item.label)
                item = item._replace(label=label, class_name=class_name)
            yield item

    def _items(self) -> Iterator[Item | Skipped]:
        path = self.name
        if os.path.isdir(path):
            raise DataError(
                f"{path} is a folder, which has no labels; pass it with --spam or --ham."
            )
        chunks = read_chunks(path)
        head = next(chunks, b"")
        folder = os.path.realpath(path)
        if mailbox := as_mbox(head, chunks):
            if self._choices.has_classes:
                raise DataError(f"{path} is a mailbox; give each class with --class NAME PATH.")
            messages = files.read_mbox(path, mailbox, folder, is_named=False, has_labels=True)
            yield from label_takeout(path, messages, self._spam_label)
            return
        is_book = is_workbook(head) or (head.startswith(STARTS) and re.search(SUFFIX, path))
        if not is_book and (advice := foreign.known_format(head)):
            raise DataError(f"{path} is {advice}.")
        data = sheet_bytes(path, chain([head], chunks))
        # The paths in an index that comes through a pipe can only start from the working folder.
        base = (
            os.path.dirname(path) if os.path.isfile(path) and not path.startswith("/dev/") else ""
        )
        if not is_book and _is_index(to_text(data[: 2**16]), base):
            text, labels = to_text(data), LABELS
            if self._choices.has_classes:
                labels = classes_of((label for _, label, _ in _entries(text)), self._spam_label)
            yield from _read_index(path, text, labels, base, folder)
        else:
            # Lines alone have no labels, so that option is for the other sources.
            how = self._choices._replace(
                lines=False, wants_labels=True, spam_label=self._spam_label
            )
            self.page, rows = read_texts(path, data, folder, how)
            yield from rows


def _is_index(text: str, base: str) -> bool:
    entries = list(_entries(text[: 2**14]))
    names = [name for _, label, name in entries if name and spelling(label) in LABELS]
    if 2 * len(names) < len(entries):
        # Its labels may be those of other classes.
        return 2 * sum(os.path.isfile(_locate(name, base)) for _, _, name in entries) > len(entries)
    # A short text may happen to be a file's name, so one that exists does not settle a TSV file.
    found = sum(os.path.isfile(_locate(name, base)) for name in names)
    is_spaced = "\t" not in text[: 2**14] and not any(name[0] in ",;|" for name in names)
    return bool(names) and (is_spaced or 2 * found > len(names))


def _read_index(
    path: str, text: str, labels: dict[str, str], base: str, folder: str
) -> Iterator[Item | Skipped]:
    column = labels_of(path, {number: label for number, label, _ in _entries(text)}, labels)
    entries = list(zip(column, (_locate(name, base) for _, _, name in _entries(text)), strict=True))
    if not any(os.path.isfile(file) for _, file in entries):
        raise NoInputError(
            f"None of the files that {path} lists is there (the first is {entries[0][1]!r}); "
            "give paths relative to the index, or put a tab between each label and its text."
        )
    author = None if path == "-" else user_of(path)
    for label, file in entries:
        try:
            is_there = os.path.isfile(file) and may_read(author, file)
            found = files.read_single(file, folder) if is_there else None
        except NoInputError:
            found = None
        if isinstance(found, Item):
            yield found._replace(label=label)
        else:
            yield found or files.unreadable(file)


def _entries(text: str) -> Iterator[tuple[int, str, str]]:
    """The number, first word and remainder of each line that is not empty or a comment."""
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        words = line.strip().split(None, 1)
        if words and not words[0].startswith("#"):
            yield number, words[0], "".join(words[1:])


def _locate(name: str, base: str) -> str:
    # File names are UTF-8 on disk even when the locale says ASCII.
    file = os.path.join(base or ("." if name == "-" else ""), os.fsdecode(name.encode()))
    return file.replace("\\", "/") if "\\" in name and not os.path.exists(file) else file
