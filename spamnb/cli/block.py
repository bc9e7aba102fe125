"""spamnb block"""

import click

from spamnb.cli import options
from spamnb.cli.allow import change_list
from spamnb.rules.lists import BLOCK


@click.command("block")
@click.argument("senders", nargs=-1, metavar="[SENDER]...")
@click.option("--remove", is_flag=True, help="Take them off the list.")
@options.rules
def command(senders: tuple[str, ...], remove: bool, rules_path: str | None) -> None:
    """Call all of a sender's mail spam.

    A SENDER is an address, or a domain with all below it. With none, list those blocked.

    \b
    Examples:
      spamnb block offers@shop.example
      spamnb block shop.example --remove
    """
    change_list(BLOCK, senders, remove, rules_path)
