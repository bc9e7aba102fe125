"""Moving a message whose label the owner has corrected to a folder of that label."""

import os

from spamnb.errors import UnavailableError
from spamnb.sources.given import Sources
from spamnb.sources.imap.address import is_url
from spamnb.sources.mailboxes.maildir import Maildir, find_renamed
from spamnb.sources.mailboxes.maildir_moves import move_file
from spamnb.sources.source import Item


def refile(sources: Sources, item: Item, label: str) -> str | None:
    """The name of the folder that it went to, if any: the first of its account that was given."""
    if item.label == label or not item.folder:
        return None
    if is_url(item.folder):
        return _on_the_server(sources, item, label)
    if not item.path or not any(
        isinstance(s, Maildir) and s.folder == item.folder for s in sources.mail
    ):
        return None
    for target in sources.by_label[label]:
        if isinstance(target, Maildir) and _are_kin(target.folder, item.folder):
            file = item.path if os.path.exists(item.path) else find_renamed(item.path, item.folder)
            return target.name if file and move_file(file, target.folder) else None
    return None


def _are_kin(one: str, other: str) -> bool:
    """Whether one lies inside the other, or they lie side by side."""
    return one != other and bool({one, os.path.dirname(one)} & {other, os.path.dirname(other)})


def _on_the_server(sources: Sources, item: Item, label: str) -> str | None:
    """Where none was given, the account's own Junk or inbox will do."""
    from spamnb.sources.imap.folder import ImapFolder

    home = next(s for s in sources.mail if isinstance(s, ImapFolder) and s.folder == item.folder)
    account, role = home.account, "junk" if label == "spam" else "inbox"
    try:
        roles = account.folders()
    except UnavailableError:
        # The server may have hung up while the owner was thinking.
        account.close()
        roles = account.folders()
    given = (s for s in sources.by_label[label] if isinstance(s, ImapFolder))
    targets = [s.mailbox for s in given if s.account is account]
    target = next(iter(targets or [name for name in roles if roles[name] == role]), home.mailbox)
    is_moved = target != home.mailbox and account.move(home.mailbox, item.fingerprint, target)
    return target if is_moved else None
