"""A file or a folder of files as a source, and which of those files are mail."""

import os
import re
from collections.abc import Iterator

from spamnb.sources.chunks import reading
from spamnb.sources.mailboxes import files, foreign, maildir
from spamnb.sources.mailboxes.roles import role_of_file
from spamnb.sources.source import Item, Skipped, Source

# These are passed over even when named, since a shell glob names them along with the mail.
_INDEX = r"""(?sx) .*\.(msf|emlxpart|plist) | table_of_contents | \.mh_sequences
    | dovecot[.-](acl|index|keywords|lda|list|mailbox|shared|sieve|svbin|uid).*
    | courier(imap|pop3)\w* | maildirfolder | maildirsize
    | (msgFilterRules|popstate|rules)\.dat | (filterlog|junklog)\.html"""
# Hidden files, locks, backups, and the messages that MH has removed.
_CLUTTER = r"(?s)\..*|.*(\.lock|\.mozmsgs|~)|[,#]\d+|Thumbs\.db|desktop\.ini|__MACOSX"
_THUNDERBIRD_MAIL = {"Mail", "ImapMail"}


class File(Source):
    """A mailbox, a single message or plain text; or standard input, which is one message."""

    is_bulk = False

    def __init__(self, path: str) -> None:
        self.name = path
        if path == "-" or os.path.isfile(path):
            self.size = 0 if path == "-" else os.path.getsize(path)

    def items(self) -> Iterator[Item | Skipped]:
        path = self.name
        if path == "-":
            yield files.read_single(path, None)
        elif _is_index(*os.path.split(path)) and os.path.exists(path):
            yield Skipped(path, "index or housekeeping")
        else:
            real = os.path.realpath(path)
            found = files.read_file(path, real, is_named=True)
            is_thunderbirds = "/ImapMail/" in real or os.path.exists(f"{path}.msf")
            yield from _lingering(found, real) if is_thunderbirds else found


class Folder(Source):
    """A folder of any other kind than a Maildir, with the folders inside it."""

    folder: str

    def __init__(self, path: str, with_junk: bool) -> None:
        self.name, self.folder = path, os.path.realpath(path)
        self._with_junk = with_junk or role_of_file(os.path.basename(self.folder)) == "junk"

    def items(self) -> Iterator[Item | Skipped]:
        self._visited: set[str] = set()
        with reading(self.name):
            yield from self._read_folder(self.name)

    def _read_folder(self, path: str) -> Iterator[Item | Skipped]:
        real = os.path.realpath(path)
        if real in self._visited:
            return
        self._visited.add(real)
        parent, name = os.path.split(real)
        if maildir.is_maildir(path):
            yield from map(maildir.ready, maildir.list_maildir(path))
        elif name in maildir.PARTS and maildir.is_maildir(parent):
            yield from map(maildir.ready, maildir.list_maildir(parent, only=path))
        elif name == "tmp" and maildir.is_maildir(parent):
            yield Skipped(path, "index or housekeeping")
        elif name == "dbox-Mails":
            yield Skipped(path, foreign.DBOX, is_fault=True)
        else:
            children = set(os.listdir(path))
            if "prefs.js" in children and children & _THUNDERBIRD_MAIL:
                children &= _THUNDERBIRD_MAIL
            for child in sorted(children, key=_name_order):
                yield from self._read_child(os.path.join(path, child), child, real, children)

    def _read_child(
        self, path: str, name: str, parent: str, siblings: set[str]
    ) -> Iterator[Item | Skipped]:
        role = role_of_file(name)
        is_apple_attachments = name == "Attachments" and ".mbox/" in parent + "/"
        if is_apple_attachments or _is_index(parent, name) or re.fullmatch(_CLUTTER, name):
            yield Skipped(path, "index or housekeeping")
        elif role in ("trash", "sent", "draft") or (role == "junk" and not self._with_junk):
            yield Skipped(path, f"{role} folder, read only when named")
        elif os.path.isfile(path):
            found = files.read_file(path, self.folder, is_named=False)
            is_thunderbirds = "/ImapMail/" in parent or f"{name}.msf" in siblings
            yield from _lingering(found, self.folder) if is_thunderbirds else found
        elif os.path.isdir(path):
            try:
                yield from self._read_folder(path)
            except OSError:
                yield files.unreadable(path)
        else:
            # Opening a named pipe would wait for ever.
            yield files.unreadable(path)


def _lingering(found: Iterator[Item | Skipped], folder: str) -> Iterator[Item | Skipped]:
    """A mailbox of Thunderbird's is a folder, even while it holds one message."""
    return (
        each._replace(folder=folder, may_linger=True) if isinstance(each, Item) else each
        for each in found
    )


def _is_index(folder: str, name: str) -> bool:
    # Anywhere else, this is a likely name for a mailbox.
    if name == "subscriptions":
        return maildir.is_maildir(folder)
    return bool(re.fullmatch(_INDEX, name))


def _name_order(name: str) -> tuple[int, str]:
    """MH and Apple Mail number their messages with no leading zeros, and 9 comes before 10."""
    number = name.removesuffix(".emlx").removesuffix(".partial")
    return (int(number) if number.isdecimal() else -1, name)
