"""From the paths that a command is given to its sources, each under its label."""

import os
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from spamnb.errors import DataError, NoInputError, UsageError
from spamnb.sources.classes import class_named, label_and_class
from spamnb.sources.imap.address import is_url, parse_url
from spamnb.sources.mailboxes.maildir import Maildir, is_maildir
from spamnb.sources.sheets.choices import UNSAID, Choices
from spamnb.sources.sheets.named import File, Folder
from spamnb.sources.source import Item, Skipped, Source

if TYPE_CHECKING:
    from spamnb.sources.account import Account
    from spamnb.sources.sheets.attributes import Sheet

# More files than this under one label come from a glob, and nobody has looked at each.
MOST_NAMED = 20
_LABELS = {"junk": "spam", "sent": "sent"}


def open_source(path: str, with_junk: bool = False, choices: Choices = UNSAID) -> Source:
    """The source at a path or URL. Nothing is read yet.

    A junk folder that lies inside `path` is left out, so that its spam is not learned as ham,
    unless `with_junk` is set. The subfolders of a Maildir are always left out.
    """
    if is_url(path):
        from spamnb.sources.imap.folder import ImapFolder, ImapMessage

        address = parse_url(path)
        return ImapMessage(address) if address.uid else ImapFolder(address)
    if path == "-" or not os.path.isdir(path):
        return File(path, choices)
    return Maildir(path) if is_maildir(path) else Folder(path, with_junk, choices)


def open_account(name: str) -> "Account":
    """An IMAP URL, a Maildir, or an address that has been set up. Nothing is read yet."""
    if "@" in name and "/" not in name and not os.path.isdir(name):
        from spamnb import remembered

        if not (known := remembered.find(name)):
            raise NoInputError(f"{name} has not been set up; run: spamnb setup {shlex.quote(name)}")
        name = known.account
    if not is_url(name):
        from spamnb.sources.mailboxes.maildir_account import MaildirAccount

        return MaildirAccount(name)
    from spamnb.sources.imap.account import ImapAccount

    address = parse_url(name)
    if address.folder not in ("", "INBOX"):
        raise UsageError(f"this takes a whole account; write {address.account}")
    return ImapAccount(address)


def read_path(path: str, with_junk: bool = False) -> Iterator[Item | Skipped]:
    """Every message at `path`, in order."""
    source = open_source(path, with_junk)
    return source.fetch(source.items())


class Sources:
    """All that one command learns from: mail, or one sheet of attributes."""

    OPTIONS = (
        *("ham", "spam", "sent", "forget", "labelled", "sheet", "classes"),
        *("spam_label", "unreviewed"),
    )

    def __init__(
        self,
        ham: Iterable[str | Source] = (),
        spam: Iterable[str | Source] = (),
        forget: Iterable[str | Source] = (),
        labelled: Iterable[str] = (),
        sheet: str | None = None,
        spam_label: str | None = None,
        unreviewed: bool = False,
        choices: Choices = UNSAID,
        classes: Iterable[tuple[str, str | Source]] = (),
        sent: Iterable[str | Source] = (),
        roles: Mapping[Source, str] = {},
    ) -> None:
        """`spam_label` is what `labelled` calls spam; `unreviewed` holds no new mail back.

        `roles` has the folders of whole accounts. One that is also named is read as it is named.
        """
        self.choices = choices
        self.labelled = [_labelled(path, spam_label, choices) for path in labelled]
        self.by_label: dict[str | None, list[Source]] = {
            label: [
                open_source(it, label != "ham", choices) if isinstance(it, str) else it
                for it in given
            ]
            for label, given in (("ham", ham), ("spam", spam), ("sent", sent), (None, forget))
        }
        self.class_names: dict[Source, str | None] = {}
        for name, it in classes:
            label, class_name = label_and_class(class_named(name))
            source = open_source(it, label != "ham", choices) if isinstance(it, str) else it
            self.by_label[label].append(source)
            self.class_names[source] = class_name
        named = self.folders()
        roles = {source: role for source, role in roles.items() if source.folder not in named}
        self.roles = {source.folder: role for source, role in roles.items()}
        self.trash = [source for source, role in roles.items() if role == "trash"]
        for source in (source for source in roles if source not in self.trash):
            self.by_label[_LABELS.get(roles[source], "ham")].append(source)
        self.has_classes = choices.has_classes or any(self.class_names.values())
        self.forget, self.sheet, self.unreviewed = self.by_label[None], sheet, unreviewed
        self.mail = [*self.by_label["spam"], *self.by_label["ham"], *self.by_label["sent"]]
        self.mail += [*self.labelled, *self.forget]
        self.names = [source.name for source in self.mail] + ([sheet] if sheet else [])
        if sheet and self.mail:
            raise UsageError("a model learns from mail or from one --table, not from both")
        ham_folders, spam_folders = ({s.folder for s in self.by_label[c]} for c in ("ham", "spam"))
        if both := next(filter(None, ham_folders & spam_folders), None):
            raise UsageError(f"{both} is given as both ham and spam")
        if self.names.count("-") > 1:
            raise UsageError("standard input can be named only once")

    @cached_property
    def cases(self) -> "Sheet":
        """The sheet. It is kept, since a pipe cannot be read twice."""
        from spamnb.sources.sheets.attributes import read_sheet

        assert self.sheet
        return read_sheet(self.sheet, choices=self.choices)[0]

    def read(
        self, is_wanted: Callable[[Item | Skipped], bool] | None = None
    ) -> Iterator[Item | Skipped]:
        """Each message with its label: labelled ones, then ham, spam and sent mail."""
        for labelled in self.labelled:
            yield from filter(is_wanted, labelled.items())
        for label, sources in self.by_label.items():
            for source in sources:
                is_named = not source.is_bulk and len(sources) <= MOST_NAMED
                items = _under(label, self.class_names.get(source), source.items(), is_named)
                yield from source.fetch(filter(is_wanted, items))

    def text_columns(self) -> list[str]:
        """Once they have been read: the headings of the first sheet's texts."""
        pages = (getattr(source, "page", None) for source in self.mail)
        return next((list(page.texts) for page in pages if page and page.texts), [])

    def folders(self) -> dict[str, str | None]:
        """Those that were given, with their labels."""
        return {s.folder: label for label, each in self.by_label.items() for s in each if s.folder}

    def bins(self) -> list[Source]:
        """The trash of whole accounts, or else that beside the folders of good mail."""
        near = (pair for each in self._named("ham") for pair in each.neighbours())
        return self.trash + [source for source, role in near if role == "trash"]

    def _named(self, label: str) -> list[Source]:
        return [source for source in self.by_label[label] if source.folder not in self.roles]

    def unread(self) -> list[str]:
        """The names of subfolders that were not given, and may hold mail worth learning."""
        given, sources = self.folders(), self._named("ham") + self._named("spam")
        return [
            source.name
            for each in sources
            for source, role in each.neighbours()
            if source.folder not in given and role not in ("trash", "sent", "draft")
        ]

    def nothing_found(self, skipped: Sequence[Skipped]) -> DataError:
        cause = next((skip for skip in skipped if skip.is_fault), None) or next(iter(skipped), None)
        detail = f" ({cause.name}: {cause.reason})" if cause else ""
        return DataError(f"found no messages to use in {', '.join(self.names)}{detail}")


def unopened_as_spam(item: Item | Skipped) -> Item | Skipped:
    """Of a message in the trash."""
    return item._replace(label="spam") if isinstance(item, Item) and not item.is_read else item


def _labelled(path: str, spam_label: str | None, choices: Choices) -> Source:
    # The readers of sheets would add a twentieth to the start of every command.
    from spamnb.sources.labelled import Labelled

    return Labelled(path, spam_label, choices)


def _under(
    label: str | None, class_name: str | None, items: Iterator[Item | Skipped], is_named: bool
) -> Iterator[Item | Skipped]:
    for item in items:
        if isinstance(item, Skipped):
            yield item
        elif is_named and not item.folder and label != "sent":
            yield item._replace(label=label, class_name=class_name, is_vouched=True)
        else:
            yield item._replace(label=label, class_name=class_name)
