"""spamnb serve"""

import os
from functools import partial

import click

from spamnb.cli import options
from spamnb.errors import UsageError
from spamnb.store.location import Location, locate_base
from spamnb.store.privileges import become_user


@click.command("serve")
@options.path("--socket", "path", "A Unix socket, for you alone, or with --users for all.", "PATH")
@click.option("--listen", "address", metavar="HOST:PORT", help="A TCP address on loopback.")
@click.option("--allow-tell", is_flag=True, help="Let whoever can connect by TCP teach the model.")
@click.option("--allow-remote", is_flag=True, help="Let --listen take an address beyond loopback.")
@options.path("--users", "folder", "Keep a model for each user here, above the site's.", "DIR")
@click.option(
    "--trust", multiple=True, metavar="ACCOUNT", help="Let this account ask for any user."
)
@click.option(
    "--allow-any-user", is_flag=True, help="Let whoever can connect by TCP ask for any user."
)
@click.option("--queue", is_flag=True, help="Answer TELL at once, and learn within seconds.")
@options.model_option(lambda location: location)
@options.base
@options.rules
@options.quiet
def command(
    path: str | None,
    address: str | None,
    allow_tell: bool,
    allow_remote: bool,
    folder: str | None,
    trust: tuple[str, ...],
    allow_any_user: bool,
    queue: bool,
    location: Location,
    base_path: str | None,
    rules_path: str | None,
    quiet: bool,
) -> None:
    """Answer spamc, Exim and other clients of SpamAssassin's spamd.

    \b
    Examples:
      spamnb serve --socket ~/.spamnb.sock
      spamc -U ~/.spamnb.sock < message.eml
      spamnb serve --listen 127.0.0.1:7830
      spamnb serve --socket /run/spamnb/socket --base site.json --users users
    """
    import asyncio

    from spamnb.serve import listeners
    from spamnb.serve.learning import Learner
    from spamnb.serve.log import Log
    from spamnb.serve.scoring import Scorer, Shared
    from spamnb.serve.server import Server
    from spamnb.serve.users import Users, anyone

    if bool(path) == bool(address):
        raise UsageError("serve needs either --socket PATH or --listen HOST:PORT")
    if (trust and not (folder and path)) or (allow_any_user and not (folder and address)):
        raise UsageError("with --users, --trust is for --socket, and --allow-any-user for --listen")
    base = locate_base(base_path)
    if folder and location.chosen_by == "--model":
        if base_path:
            raise UsageError(
                "with --users, --base and --model both name the site's model; give one"
            )
        base = location
    folder = folder and os.path.expanduser(folder)
    is_base = bool(
        folder or (base and os.path.realpath(base.table) != os.path.realpath(location.table))
    )
    shared = Shared((base or location).table, rules_path, is_base, has_users=bool(folder))
    log = Log(has_messages=not quiet)
    with (
        listeners.unix(os.path.expanduser(path), is_shared=bool(folder))
        if path
        else listeners.tcp(address or "", allow_remote)
    ) as listener:
        # Only now, since it may take root to bind spamd's port or a socket in /run.
        become_user(Location(folder) if folder else location)
        users = Users(folder, trust, allow_any_user, location.shared) if folder else None
        who = users.caller if users else partial(anyone, location)
        follower = None
        if location.shared:
            from spamnb.serve.following import Follower

            common = location._replace(table=shared.model) if users else location
            follower = Follower(common, users, log.remark)
        if users:
            users.mark_folder()
        if folder and address and not allow_any_user:
            log.remark("over TCP all get the site's verdicts, unless you add --allow-any-user")
        learner = Learner(bool(folder), queue) if path or allow_tell else None
        server = Server(Scorer(shared, log.remark), learner, who, log, follower)
        asyncio.run(server.serve(listener))
