"""spamnb tokens"""

import click

from spamnb.cli import options
from spamnb.cli.output import plain, report_skipped
from spamnb.features.tokens import tokenize
from spamnb.mail import wrapped
from spamnb.mail.mime import parse
from spamnb.sources import Skipped, read_path


@click.command("tokens")
@click.argument("path", type=options.ANY_PATH, default="-")
def command(path: str) -> None:
    """Print what the model sees of a message, one token a line.

    \b
    Example:
      spamnb tokens message.eml | grep ^trick:
    """
    for item in read_path(path, with_junk=True):
        if isinstance(item, Skipped):
            report_skipped([item], quiet=True)
            continue
        message = parse(wrapped.original(item.read()))
        for token in dict.fromkeys(tokenize(message).decode().split("\n")):
            if token:
                print(plain(token))
