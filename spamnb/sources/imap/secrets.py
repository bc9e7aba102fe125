"""Where the password or token of an account comes from."""

import os
import shlex
import sys

from spamnb import remembered
from spamnb.errors import ConfigError, UnavailableError
from spamnb.sources.imap.address import Address

VARIABLE = "SPAMNB_IMAP_PASSWORD"
# Shell commands that print a "password" or a "token", as the command line gave them.
commands: dict[str, str] = {}
# Passwords, by account. They are kept in memory only.
typed: dict[str, str] = {}


class CommandError(UnavailableError):
    """The command gave no secret."""


def secret_of(address: Address) -> tuple[str, str]:
    """Its kind, and the secret. A command is run anew for each login, since tokens expire."""
    if address.account in typed:
        return "password", typed[address.account]
    known = None if commands else remembered.find(address.account)
    for kind in ("token", "password"):
        if command := (known.commands if known else commands).get(kind):
            name = f"the {kind}_command" if known else f"--{kind}-command"
            return kind, _output_of(command, name)
    if known and known.keyring:
        return "password", _from_keyring(known)
    return "password", os.environ.get(VARIABLE) or _from_netrc(address) or _ask(address)


def is_stored(address: Address) -> bool:
    """Whether a service could log in."""
    known = remembered.find(address.account)
    return bool((known and (known.commands or known.keyring)) or _from_netrc(address))


def as_options() -> str:
    """To add to a suggested command. A command may hold its secret, so no log gets it."""
    given = commands.items() if sys.stdout.isatty() else ()
    return "".join(f" --{kind}-command {shlex.quote(command)}" for kind, command in given)


def _from_keyring(known: remembered.Remembered) -> str:
    from spamnb.sources.imap import keychain

    if not (password := keychain.read(known.account)):
        command = f"spamnb setup {shlex.quote(known.address)}"
        raise ConfigError(f"the keyring has no password for {known.account}; run: {command}")
    return password


def _output_of(command: str, option: str) -> str:
    import subprocess

    done = subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    if done.returncode:
        raise CommandError(f"{option} failed with status {done.returncode}")
    # Password managers put their notes on the lines below.
    if not (line := done.stdout.partition(b"\n")[0].removesuffix(b"\r")):
        raise CommandError(f"{option} printed nothing")
    return os.fsdecode(line)


def _from_netrc(address: Address) -> str | None:
    """Never the `default` entry, which would send its password to a mistyped host."""
    import netrc

    try:
        hosts = netrc.netrc().hosts
    except FileNotFoundError:
        return None
    except (netrc.NetrcParseError, OSError):
        # The library's own message may quote a password.
        raise ConfigError(
            "cannot use ~/.netrc; it must be well formed, yours, and closed to others (chmod 600)"
        ) from None
    for host, (login, _, password) in hosts.items():
        if host.lower() == address.host != "default" and login in (address.user, ""):
            return password
    return None


def _ask(address: Address) -> str:
    if not (sys.stdin.isatty() or sys.stderr.isatty()):
        raise ConfigError(
            f"there is no password for {address.account}; "
            f"give it with --password-command, ${VARIABLE} or ~/.netrc"
        )
    from getpass import getpass

    typed[address.account] = getpass(f"Password for {address.user} at {address.host}: ")
    return typed[address.account]
