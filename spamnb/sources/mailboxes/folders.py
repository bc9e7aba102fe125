"""From a path to its messages: which store it is, and which of its files are mail."""

import os
import re
from collections.abc import Iterator

from spamnb.sources.chunks import cannot_read
from spamnb.sources.item import Item, Skipped
from spamnb.sources.mailboxes import files, foreign, maildir
from spamnb.sources.mailboxes.roles import role_of_file

# These are passed over even when named, since a shell glob names them along with the mail.
_INDEX = r"""(?sx) .*\.(msf|emlxpart|plist) | table_of_contents | \.mh_sequences
    | dovecot[.-](acl|index|keywords|lda|list|mailbox|shared|sieve|svbin|uid).*
    | courier(imap|pop3)\w* | maildirfolder | maildirsize
    | (msgFilterRules|popstate|rules)\.dat | (filterlog|junklog)\.html"""
# Hidden files, locks, backups, and the messages that MH has removed.
_CLUTTER = r"(?s)\..*|.*(\.lock|\.mozmsgs|~)|[,#]\d+|Thumbs\.db|desktop\.ini|__MACOSX"
_THUNDERBIRD_MAIL = {"Mail", "ImapMail"}


def read_path(path: str, with_junk: bool = False) -> Iterator[Item | Skipped]:
    """Every message at `path`, in order.

    A junk folder that lies inside `path` is left out, so that its spam is not learned as ham,
    unless `with_junk` is set. The subfolders of a Maildir are always left out.
    """
    if path == "-":
        yield files.read_single(path, None)
    elif os.path.isdir(path):
        real = os.path.realpath(path)
        try:
            yield from _Walk(real, with_junk).read_folder(path)
        except OSError as error:
            raise cannot_read(error.filename or path, error) from error
    elif _is_index(*os.path.split(path)) and os.path.exists(path):
        yield Skipped(path, "index or housekeeping")
    else:
        real = os.path.realpath(path)
        found = files.read_file(path, real, is_named=True)
        is_thunderbirds = "/ImapMail/" in real or os.path.exists(f"{path}.msf")
        yield from _lingering(found, real) if is_thunderbirds else found


class _Walk:
    """One pass through a folder and the folders inside it."""

    def __init__(self, root: str, with_junk: bool) -> None:
        self.root = root
        self.with_junk = with_junk or role_of_file(os.path.basename(root)) == "junk"
        self.visited: set[str] = set()

    def read_folder(self, path: str) -> Iterator[Item | Skipped]:
        real = os.path.realpath(path)
        if real in self.visited:
            return
        self.visited.add(real)
        parent, name = os.path.split(real)
        if maildir.is_maildir(path):
            parts = (os.path.join(path, part) for part in maildir.PARTS)
            yield from maildir.read_maildir(path, [part for part in parts if os.path.isdir(part)])
        elif name in maildir.PARTS and maildir.is_maildir(parent):
            yield from maildir.read_maildir(parent, [path])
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
        elif role in ("trash", "sent", "draft") or (role == "junk" and not self.with_junk):
            yield Skipped(path, f"{role} folder, read only when named")
        elif os.path.isfile(path):
            found = files.read_file(path, self.root, is_named=False)
            is_thunderbirds = "/ImapMail/" in parent or f"{name}.msf" in siblings
            yield from _lingering(found, self.root) if is_thunderbirds else found
        elif os.path.isdir(path):
            try:
                yield from self.read_folder(path)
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
