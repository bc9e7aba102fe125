"""Moving a message whose label the owner has corrected to a folder of that label."""

import os
from contextlib import closing

from spamnb.errors import UnavailableError
from spamnb.learn.intake import identified
from spamnb.sources.account import Account, Cursor, FolderError, MoveError
from spamnb.sources.given import Sources, open_account
from spamnb.sources.imap.address import is_url, parse_url
from spamnb.sources.mailboxes.maildir import Maildir, find_renamed
from spamnb.sources.mailboxes.maildir_moves import move_file
from spamnb.sources.source import Item
from spamnb.store import account_locks, refilings
from spamnb.store.location import Location
from spamnb.store.refilings import Refiling

# So many of a folder that has been renumbered are searched for a copy.
_NEWEST = 100


def refile(
    location: Location, sources: Sources, item: Item, label: str, identity: bytes
) -> str | None:
    """The name of the folder that it went to, if any: the first of its account that was given."""
    if item.label == label or not item.folder:
        return None
    if is_url(item.folder):
        return _on_the_server(location, sources, item, label, identity)
    if not item.path or not any(
        isinstance(s, Maildir) and s.folder == item.folder for s in sources.mail + sources.trash
    ):
        return None
    for target in sources.by_label[label]:
        if isinstance(target, Maildir) and _are_of_one_account(target.folder, item.folder):
            file = item.path if os.path.exists(item.path) else find_renamed(item)
            return target.name if file and move_file(file, target.folder) else None
    return None


def _are_of_one_account(one: str, other: str) -> bool:
    """Whether two Maildirs are of one account: one lies inside the other, or beside it."""
    return one != other and bool({one, os.path.dirname(one)} & {other, os.path.dirname(other)})


def _on_the_server(
    location: Location, sources: Sources, item: Item, label: str, identity: bytes
) -> str | None:
    """Where none was given, the account's own Junk or inbox will do."""
    from spamnb.sources.imap.folder import ImapFolder

    home = next(
        s
        for s in sources.mail + sources.trash
        if isinstance(s, ImapFolder) and s.folder == item.folder
    )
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
    if target == home.mailbox:
        return None
    with account_locks.turn(location, account.name):
        epoch, floor, _ = account.survey(target, None, 1)[0]
        move = account.name, home.mailbox, target, item.handle
        number = refilings.begin(location, Refiling(*move, identity, epoch, floor))
        is_moved = account.move(home.mailbox, item.handle, target)
        refilings.end(location, number)
    return target if is_moved else None


def finish_earlier(location: Location, sources: Sources) -> list[str]:
    """Finish the moves that an earlier review left half done in these accounts."""
    troubles = []
    for name in {parse_url(folder).account for folder in sources.folders() if is_url(folder)}:
        if refilings.begun(location, name):
            with closing(open_account(name)) as account, account_locks.turn(location, name):
                troubles += finish_refilings(location, account)
    return troubles


def finish_refilings(location: Location, account: Account) -> list[str]:
    """Without MOVE, a kill may leave a copy and its original. Gives what could not be done."""
    troubles = []
    for number, refiling in refilings.begun(location, account.name).items():
        try:
            if {refiling.folder, refiling.target} <= account.folders().keys():
                _finish(account, refiling)
            refilings.end(location, number)
        except (FolderError, MoveError) as error:
            troubles.append(str(error))
    return troubles


def _finish(account: Account, refiling: Refiling) -> None:
    """The original goes only once its copy has been read, and is whole."""
    _, folder, target, handle, identity, epoch, floor = refiling
    entries = account.survey(target, Cursor(epoch, floor), _NEWEST)[1] or []
    sizes = {entry.handle: 0 for entry in entries if not entry.is_deleted}
    found = {key for _, key in identified(item for _, item in account.read(target, sizes))}
    if identity in found:
        account.finish_move(folder, handle)
    elif None in found:
        raise MoveError(f"cannot finish a move to {target}, since some of its mail cannot be read")
    else:
        account.move(folder, handle, target)
