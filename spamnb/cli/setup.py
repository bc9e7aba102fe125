"""spamnb setup"""

import os
import shlex
from contextlib import closing
from functools import partial
from typing import Any

import click

from spamnb import remembered
from spamnb.cli import choosing, logins, options
from spamnb.cli.output import complain, plain
from spamnb.cli.questions import Questions
from spamnb.cli.review import ask_about
from spamnb.cli.service import can_log_in, install
from spamnb.cli.setup_login import choose_server, keep_secret, log_in
from spamnb.cli.setup_removal import remove_account
from spamnb.cli.watch import Terminal, as_given, folder_options
from spamnb.errors import UnavailableError, UsageError
from spamnb.learn.accounts import folders_of
from spamnb.learn.refiling import refile
from spamnb.remembered import Remembered
from spamnb.setup import records, service
from spamnb.setup.suspects import likeliest_spam
from spamnb.sources import Item, Sources
from spamnb.sources.given import open_account
from spamnb.sources.imap.address import is_url
from spamnb.store.location import Location
from spamnb.watch.introduction import what_to_expect
from spamnb.watch.options import WatchOptions
from spamnb.watch.reader import MailReader
from spamnb.watch.watcher import Watcher

_ABOUT_JUNK = (
    "New spam will be moved to Junk. spamnb deletes nothing, but most providers empty Junk after\n"
    "about 30 days, so look there now and then. To correct a mistake, move the message."
)


@click.command("setup")
@click.argument("name", metavar="ADDRESS|ACCOUNT", type=options.ANY_PATH)
@click.option(
    "-y",
    "--yes",
    is_flag=True,
    help="Take each default, but store no secret, and set up no service or digest.",
)
@click.option("--remove", is_flag=True, help="Forget the account, its secret and its service.")
@folder_options
@logins.options
@options.model
def command(name: str, yes: bool, remove: bool, location: Location, **folders: Any) -> None:
    """Find an account's server, log in, learn its mail, and remember it.

    Run it again to change the password, the folders or your answers.

    \b
    Examples:
      spamnb setup me@example.org
      spamnb setup imaps://me@mail.example.org --yes --password-command 'pass mail'
      spamnb setup ~/Maildir
      spamnb setup --remove me@example.org
    """
    if location.shared:
        raise UsageError("setup keeps its ledgers in files; use no --ledger or $SPAMNB_LEDGER")
    ask = Questions(takes_defaults=yes)
    ask.check_terminal()
    if remove:
        known = _earlier(name) or Remembered(name, name)
        remove_account(known._replace(model=known.model or location.table), ask)
        return
    known = _earlier(name) or _new(name, ask)
    with closing(open_account(known.account)) as account:
        if is_url(account.name):
            log_in(account, known.address, ask)
            print(plain(f"Logged in to {account.name}"))
        model = _choose_model(known, location, ask)
        records.remember(known.address, account=account.name, model=os.path.abspath(model.table))
        keep_secret(known, ask)
        print("\nLearning from your folders. Nothing is moved yet.", flush=True)
        wanted = WatchOptions(**known.watch_options | as_given(folders))
        reader = Watcher(model, account, wanted, Terminal(quiet=False)).study()
        records.remember(known.address, **as_given(folders))
        for trouble in dict.fromkeys(reader.troubles):
            complain(trouble)
        if not yes:
            _settle_suspects(model, reader, ask)
    print("", *map(plain, what_to_expect(model, known.address)), _ABOUT_JUNK, "", sep="\n")
    if not yes:
        question = "Put a digest of what was moved in your inbox, once a week?"
        records.remember(known.address, digest=ask.consent(question))
    _offer_service(known.address, ask)


def _earlier(name: str) -> Remembered | None:
    if known := remembered.find(name):
        return known
    if is_url(name) or os.path.isdir(name):
        with closing(open_account(name)) as account:
            return remembered.find(account.name)
    return None


def _new(name: str, ask: Questions) -> Remembered:
    if "/" in name or os.path.isdir(name):
        with closing(open_account(name)) as account:
            return Remembered(account.name, account.name)
    url = choose_server(name, ask).account
    return remembered.find(url) or Remembered(name, url)


def _choose_model(known: Remembered, given: Location, ask: Questions) -> Location:
    others = [each for each in remembered.accounts() if each.address != known.address]
    others = [each._replace(model=each.model or given.table) for each in others]
    model = given
    if given.chosen_by != "--model" and known.model:
        model = choosing.model_of(known)
    elif given.chosen_by != "--model" and others:
        print("Accounts that share a model learn from each other's mail, which suits one person.")
        is_shared = ask.confirm(f"Share a model with {others[0].address}?", default=True)
        model = choosing.model_of(others[0]) if is_shared else records.own_model(known.address)
    table = os.path.realpath(model.table)
    sharers = [each.address for each in others if os.path.realpath(each.model) == table]
    if others and not sharers:
        records.number_apart(model, [choosing.model_of(each) for each in others])
    sharing = f"shares with {', '.join(sharers)}" if sharers else "shares with no other account"
    print(plain(f"Its model, which it {sharing}, is {model.table}"))
    return model


def _settle_suspects(model: Location, reader: MailReader, ask: Questions) -> None:
    if not (findings := likeliest_spam(model, reader)):
        return
    print(f"\nSome mail in your inbox and Trash may be spam ({len(findings)}).")
    if ask.confirm("Settle it now, with one key each?", default=True):
        ask_about(findings, model, partial(_to_junk, model, reader))


def _to_junk(
    model: Location, reader: MailReader, item: Item, label: str, identity: bytes
) -> str | None:
    """What was deleted stays where it is."""
    account = reader.account
    roles = {account.path_of(folder): role for folder, role in reader.roles.items()}
    if label != "spam" or roles[item.folder or ""] != "inbox":
        return None
    if "junk" not in {*roles.values(), *account.folders().values()}:
        account.create(account.resolve("Junk"))
    sources = Sources(roles=folders_of(model._replace(chosen_by="--model"), account.name, ())[0])
    return refile(model, sources, item, label, identity)


def _offer_service(address: str, ask: Questions) -> None:
    known = remembered.find(address)
    if known and not can_log_in(known):
        again = f"spamnb setup {shlex.quote(address)}"
        print(plain(f"No password is stored, so no service can watch it. To store one: {again}"))
    elif service.is_installed() or ask.consent("Keep filtering in the background, as a service?"):
        try:
            install()
            print("To see how it is doing: spamnb digest")
            return
        except UnavailableError as error:
            complain(str(error))
    print("To filter in this terminal: spamnb watch")
