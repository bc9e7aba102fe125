"""A whole account as the folders of a sweep."""

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress

from spamnb import remembered
from spamnb.errors import DataError, UsageError
from spamnb.models.base import CLASSES
from spamnb.sources import Source, Sources, open_source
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
    known = remembered.find(account.name)
    own = known.model if known and location.chosen_by != "--model" else ""
    if own and os.path.realpath(own) != os.path.realpath(location.table):
        raise UsageError(f"{name} has a model of its own; add --model {shlex.quote(own)}")
    if is_url(account.name):
        from spamnb.sources.imap.folder import ImapFolder, account_at

        account = account_at(parse_url(account.name))
    # A train replaces a ledger that is damaged.
    with suppress(DataError), open_ledger(location) as ledger:
        watched = {path: it.role for path, it in Copies(ledger.database).folders().items()}
    roles = {it: watched.get(account.path_of(it)) or role for it, role in account.folders().items()}
    roles |= dict.fromkeys(skipped(account, roles, skip))
    roles |= dict.fromkeys(skipped(account, roles, known.skip if known else (), must_exist=False))
    roles |= {folder: None for folder, role in roles.items() if role in ("unsure", OLD_JUNK)}

    def source(folder: str) -> Source:
        if is_url(account.name) and roles[folder] == "trash":
            return ImapFolder(parse_url(account.name)._replace(folder=folder), IN_THE_TRASH)
        return open_source(account.path_of(folder))

    return {source(it): role for it, role in roles.items() if role}, describe(account, roles)


def learned_folders(location: Location) -> Sources:
    """All that have been swept or watched, and are still there; or else the doubted files."""
    with open_ledger(location) as ledger:
        known = Copies(ledger.database).roles()
        doubted = [[] if known else ledger.doubted_sources(label) for label in CLASSES]
    there = {path: roles for path, roles in known.items() if is_url(path) or os.path.exists(path)}
    indexes = [path for path in there if len(there[path]) > 1]
    plain = {path: min(there[path]) for path in there if path not in indexes}
    roles = {open_source(it): plain[it] for it in plain if plain[it] not in ("unsure", OLD_JUNK)}
    ham, spam = (filter(os.path.isfile, names) for names in doubted)
    if not (sources := Sources(ham, spam, labelled=indexes, roles=roles)).names:
        raise UsageError("the model has learned no folder, so name some mail with --ham or --spam")
    return sources
