"""The first steps of setup: finding the server, logging in, and keeping the secret."""

import os
import shlex
import sys

import click

from spamnb.cli.output import complain, plain
from spamnb.cli.questions import Questions
from spamnb.errors import ConfigError, NoInputError, SpamnbError
from spamnb.remembered import Remembered
from spamnb.setup import providers, records
from spamnb.setup.discovery import find_server, split_address
from spamnb.sources.account import Account
from spamnb.sources.imap import keychain, secrets
from spamnb.sources.imap.address import Address, parse_url
from spamnb.sources.imap.session import RefusedError

# Many more might get the account locked.
_TRIES = 3


def choose_server(address: str, ask: Questions) -> Address:
    print(plain(f"Looking for the server of {split_address(address)[1]} ..."), flush=True)
    if found := find_server(address):
        server, source, is_expected = found
        print(plain(f"It is {server.host}, port {server.port}{source and f', by {source}'}."))
        if not source or ask.confirm(f"Send your password or token to {server.host}?", is_expected):
            return server
    else:
        print("None was found. Your provider's help pages or your mail program will name it.")
    if not (host := ask.text("The IMAP server, as HOST or HOST:PORT")):
        url = found.server.account if found else f"imaps://{address}@HOST"
        raise NoInputError(
            f"nothing was sent; to name the server, run: spamnb setup {shlex.quote(url)}"
        )
    user = ask.text("Your user name there", address)
    scheme = "imap" if host.endswith(":143") else "imaps"
    return parse_url(f"{scheme}://user@{host}")._replace(user=user)


def log_in(account: Account, address: str, ask: Questions) -> None:
    """Afterwards a new secret is in `secrets.commands` or `secrets.typed`."""
    server = parse_url(account.name)
    if secrets.commands:
        account.folders()
        return
    if secrets.is_stored(server):
        try:
            account.folders()
            return
        except (RefusedError, ConfigError, secrets.CommandError) as error:
            if ask.takes_defaults:
                raise
            complain(str(error))
    for tries_left in reversed(range(_TRIES)):
        _get_secret(server, address, ask, is_first=tries_left == _TRIES - 1)
        try:
            account.folders()
            return
        except (RefusedError, secrets.CommandError) as error:
            if not (tries_left and sys.stdin.isatty()):
                raise
            complain(str(error))
            secrets.commands.clear()
            secrets.typed.clear()


def _get_secret(server: Address, address: str, ask: Questions, is_first: bool) -> None:
    provider = providers.of_server(server.host, server.port)
    address = server.user if "/" in address else address
    if provider and is_first:
        steps = provider.steps.format(address=shlex.quote(address))
        print(f"\nThis is {provider.name}.", *map(plain, steps.split("\n")), "", sep="\n")
    if provider and provider.token_command:
        usual = provider.token_command.format(address=shlex.quote(address))
        secrets.commands["token"] = ask.text("Then give the command that prints a token", usual)
        return
    given = os.environ.get(secrets.VARIABLE) if is_first else None
    if given and ask.confirm(f"Use the password in ${secrets.VARIABLE}?", default=True):
        secrets.typed[server.account] = given
    elif sys.stdin.isatty():
        question = f"Password for {server.user} (or Enter, to give a command that prints it)"
        if password := click.prompt(plain(question), "", hide_input=True, show_default=False):
            secrets.typed[server.account] = password
        else:
            secrets.commands["password"] = click.prompt("The command, such as 'pass mail'")


def keep_secret(known: Remembered, ask: Questions) -> None:
    """Once a new one is kept, any old one goes."""
    new: dict[str, str | bool] = {f"{kind}_command": it for kind, it in secrets.commands.items()}
    if (password := secrets.typed.get(known.account)) and not ask.takes_defaults:
        if _is_put_in_keyring(known.account, password, ask):
            new = {"keyring": True}
        elif command := _put_in_file(known.account, password, ask):
            new = {"password_command": command}
    if new:
        records.replace_secret(known, new)


def _is_put_in_keyring(account: str, password: str, ask: Questions) -> bool:
    if not keychain.exists():
        print("This machine has no keyring.")
        return False
    if not ask.consent("Keep the password in the system's keyring?"):
        return False
    try:
        keychain.store(account, password)
        return keychain.read(account) == password
    except SpamnbError as error:
        complain(str(error))
        return False


def _put_in_file(account: str, password: str, ask: Questions) -> str | None:
    """Gives the command that prints it."""
    print("A service needs the password. A file would hold it unencrypted, for you alone.")
    is_wanted = ask.consent(f"Write it to {records.password_file(account)}?", default=False)
    return records.write_password(account, password) if is_wanted else None
