"""spamnb tokens"""

import click

from spamnb.cli import options
from spamnb.cli.output import plain, report_skipped
from spamnb.features.tokens import tokenize
from spamnb.guard import guarded
from spamnb.mail import wrapped
from spamnb.mail.last_resort import parse_or_header
from spamnb.sources import Item, Skipped, read_path


@click.command("tokens")
@click.argument("path", type=options.ANY_PATH, default="-")
def command(path: str) -> None:
    """Print what the model sees of a message, one token a line.

    \b
    Example:
      spamnb tokens message.eml | grep ^trick:
    """
    for _, tokens in guarded([_tokens], read_path(path, with_junk=True)):
        if isinstance(tokens, Skipped):
            report_skipped([tokens], quiet=True)
        else:
            for token in filter(None, dict.fromkeys(tokens.decode().split("\n"))):
                print(plain(token))


def _tokens(item: Item) -> bytes:
    return tokenize(parse_or_header(wrapped.original(item.read()), False, item.failure)[1])
