"""A whole account as the folders of a sweep."""

from collections.abc import Sequence
from contextlib import suppress

from spamnb.errors import DataError
from spamnb.sources import Source, open_source
from spamnb.sources.account import IN_THE_TRASH
from spamnb.sources.given import open_account
from spamnb.sources.imap.address import is_url, parse_url
from spamnb.sources.whole_account import describe, skipped
from spamnb.store.copies import OLD_JUNK, Copies
from spamnb.store.ledger import open_ledger
from spamnb.store.location import Location


def folders_of(
    location: Location, name: str, skip: Sequence[str]
) -> tuple[dict[Source, str], list[str]]:
    """Each with its role, and the lines that say so. A watched folder keeps its role."""
    account, watched = open_account(name), {}
    if is_url(name):
        from spamnb.sources.imap.folder import ImapFolder, account_at

        account = account_at(parse_url(account.name))
    # A train replaces a ledger that is damaged.
    with suppress(DataError), open_ledger(location) as ledger:
        watched = {path: it.role for path, it in Copies(ledger.database).folders().items()}
    roles = {it: watched.get(account.path_of(it)) or role for it, role in account.folders().items()}
    roles |= dict.fromkeys(skipped(account, roles, skip))
    roles |= {folder: None for folder, role in roles.items() if role in ("unsure", OLD_JUNK)}

    def source(folder: str) -> Source:
        if is_url(name) and roles[folder] == "trash":
            return ImapFolder(parse_url(account.name)._replace(folder=folder), IN_THE_TRASH)
        return open_source(account.path_of(folder))

    return {source(it): role for it, role in roles.items() if role}, describe(account, roles)
