"""Where the password or token of an account comes from. It is kept in memory only."""

import os
import sys

from spamnb.errors import ConfigError, UnavailableError
from spamnb.sources.imap.address import Address

# Shell commands that print a "password" or a "token", as the command line gave them.
commands: dict[str, str] = {}
_typed: dict[str, str] = {}


def secret_of(address: Address) -> tuple[str, str]:
    """Its kind, and the secret. A command is run anew for each login, since tokens expire."""
    for kind in ("token", "password"):
        if kind in commands:
            return kind, _output_of(commands[kind], f"--{kind}-command")
    password = os.environ.get("SPAMNB_IMAP_PASSWORD") or _from_netrc(address) or _ask(address)
    return "password", password


def _output_of(command: str, option: str) -> str:
    import subprocess

    done = subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    if done.returncode:
        raise UnavailableError(f"{option} failed with status {done.returncode}")
    # Password managers put their notes on the lines below.
    if not (line := done.stdout.partition(b"\n")[0].removesuffix(b"\r")):
        raise UnavailableError(f"{option} printed nothing")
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
    if address.account not in _typed:
        if not (sys.stdin.isatty() or sys.stderr.isatty()):
            raise ConfigError(
                f"there is no password for {address.account}; "
                "give it with --password-command, $SPAMNB_IMAP_PASSWORD or ~/.netrc"
            )
        from getpass import getpass

        _typed[address.account] = getpass(f"Password for {address.user} at {address.host}: ")
    return _typed[address.account]
