"""Which accounts and models a command works on, given those that are remembered."""

import os
from contextlib import closing

from spamnb import remembered
from spamnb.errors import UsageError
from spamnb.remembered import Remembered
from spamnb.sources.given import open_account
from spamnb.sources.imap import secrets
from spamnb.store.accounts import account_names
from spamnb.store.database import connect
from spamnb.store.location import Location
from spamnb.store.privileges import become_user


def accounts(name: str | None, location: Location) -> list[Remembered]:
    """The one that is named, or all that are set up. Each has its model."""
    found = [remembered.find(name) or _as_spelled_by_us(name)] if name else remembered.accounts()
    if secrets.commands and len(found) > 1:
        raise UsageError("that command's secret would go to every account; name the one it is for")
    is_given = location.chosen_by == "--model"
    return [
        it._replace(model=location.table if is_given else it.model or location.table)
        for it in found
    ]


def _as_spelled_by_us(name: str) -> Remembered:
    with closing(open_account(name)) as account:
        return remembered.find(account.name) or Remembered(name, name)


def accounts_or_watched(name: str | None, location: Location) -> list[Remembered]:
    """Where none is set up, those that were ever watched with this model."""
    if found := accounts(name, location):
        return found
    with connect(location) as database:
        return [Remembered(it, it, location.table) for it in account_names(database).values()]


def model_of(account: Remembered, given: Location | None = None) -> Location:
    """A shared ledger is that of the model that the command was `given`, and of no other."""
    is_given = given and os.path.realpath(given.table) == os.path.realpath(account.model)
    return become_user(Location(account.model, shared=given.shared if given and is_given else None))


def models(location: Location) -> list[Location]:
    """This one, and unless it was given by --model, those of all accounts."""
    others = [] if location.chosen_by == "--model" else remembered.accounts()
    found = [*(model_of(it) for it in others if it.model), location]
    return list({os.path.realpath(each.table): each for each in found}.values())


def none_is_set_up() -> UsageError:
    return UsageError("no account is set up; name one, or run 'spamnb setup ADDRESS' with yours")
