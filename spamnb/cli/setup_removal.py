"""spamnb setup --remove"""

import os

from spamnb import remembered
from spamnb.classify import locate_rules
from spamnb.cli import choosing
from spamnb.cli.output import complain, plain
from spamnb.cli.questions import Questions
from spamnb.cli.service import retire
from spamnb.errors import ConfigError, NoInputError, UnavailableError
from spamnb.remembered import Remembered
from spamnb.rules import lists
from spamnb.rules.reader import read_text
from spamnb.setup import records, service
from spamnb.sources.imap import keychain
from spamnb.store import account_locks
from spamnb.store.location import Location, locate


def remove_account(known: Remembered, ask: Questions) -> None:
    """The mail stays as it is."""
    if not remembered.find(known.address):
        names = ", ".join(each.address for each in remembered.accounts()) or "none is"
        raise NoInputError(f"{known.address} is not set up ({names})")
    try:
        if known.keyring:
            keychain.delete(known.account)
    except UnavailableError as error:
        if not ask.consent(f"It {error}. Go on, and leave the password there?", default=False):
            raise
    records.delete(records.password_file(known.account))
    records.forget(known.address)
    print(plain(f"{known.address} is forgotten."))
    others = choosing.accounts(None, locate())
    if service.is_installed():
        _update_service(is_needed=bool(others))
    if not retire(known):
        complain(f"a watcher of it is still running; stop it. Its model stays in {known.model}")
        return
    records.delete(account_locks.lock_of_user(known.account))
    if os.path.realpath(known.model) not in {os.path.realpath(each.model) for each in others}:
        _offer_to_delete_model(choosing.model_of(known), ask)
    if not others:
        _offer_to_delete_lists(ask)


def _update_service(is_needed: bool) -> None:
    if not is_needed:
        print(plain(service.remove()))
        return
    try:
        service.manager().start()
    except UnavailableError as error:
        complain(f"the service was not restarted: {error}")


def _offer_to_delete_model(location: Location, ask: Questions) -> None:
    if not any(map(os.path.exists, (location.table, location.ledger))):
        return
    question = f"Delete the model {location.table}, with all it has learned and its log of moves?"
    if ask.consent(question, default=False):
        records.delete_model(location)
        print("The model is deleted.")
    else:
        print(plain(f"The model stays in {location.table}"))


def _offer_to_delete_lists(ask: Questions) -> None:
    """Only a file that has nothing of the user's own in it."""
    path = locate_rules().path
    try:
        is_ours = not lists.with_senders(text := read_text(path), {})
    except ConfigError:
        return
    question = f"Delete your lists of allowed and blocked senders, in {path}?"
    if is_ours and (not text or ask.consent(question, default=False)):
        records.delete(path)
