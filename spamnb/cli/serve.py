"""spamnb serve"""

import os
import time
from functools import lru_cache

import click

from spamnb.cli import options
from spamnb.cli.output import complain
from spamnb.errors import UsageError
from spamnb.store.location import Location
from spamnb.store.privileges import become_owner


@click.command("serve")
@click.option(
    "--socket", "path", type=options.ANY_PATH, metavar="PATH", help="A Unix socket, for you alone."
)
@click.option("--listen", "address", metavar="HOST:PORT", help="A TCP address on loopback.")
@click.option("--allow-tell", is_flag=True, help="Let whoever can connect by TCP teach the model.")
@click.option("--allow-remote", is_flag=True, help="Let --listen take an address beyond loopback.")
@options.model_option(lambda location: location)
@options.rules
def command(
    path: str | None,
    address: str | None,
    allow_tell: bool,
    allow_remote: bool,
    location: Location,
    rules_path: str | None,
) -> None:
    """Answer spamc, Exim and other clients of SpamAssassin's spamd.

    \b
    Examples:
      spamnb serve --socket ~/.spamnb.sock
      spamc -U ~/.spamnb.sock < message.eml
      spamnb serve --listen 127.0.0.1:7830
    """
    import asyncio

    from spamnb.serve import listeners
    from spamnb.serve.learning import Learner
    from spamnb.serve.scoring import Scorer
    from spamnb.serve.server import Server

    if bool(path) == bool(address):
        raise UsageError("serve needs either --socket PATH or --listen HOST:PORT")
    with (
        listeners.unix(os.path.expanduser(path))
        if path
        else listeners.tcp(address or "", allow_remote)
    ) as listener:
        # Only now, since it may take root to bind spamd's port or a socket in /run.
        become_owner(location)
        learner = Learner(location) if path or allow_tell else None
        server = Server(Scorer(location.table, rules_path, _log), learner, _log)
        asyncio.run(server.serve(listener))


def _log(text: str) -> None:
    """At most once a minute for each text, so that a broken client cannot flood the log."""
    _log_once(text, time.monotonic() // 60)


@lru_cache
def _log_once(text: str, _minute: float) -> None:
    complain(text)
