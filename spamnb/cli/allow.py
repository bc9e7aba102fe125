"""spamnb allow, and what it shares with block"""

import os

import click

from spamnb.classify import locate_rules
from spamnb.cli import options
from spamnb.cli.output import plain
from spamnb.errors import UsageError
from spamnb.models.trust import is_free
from spamnb.rules import lists
from spamnb.rules.reader import parse_rulebook, read_text
from spamnb.store import files
from spamnb.store.location import Location
from spamnb.store.privileges import become_user

_EFFECTS = {
    lists.ALLOW: "is never spam, unless it looks forged",
    lists.BLOCK: "is spam",
}


@click.command("allow")
@click.argument("senders", nargs=-1, metavar="[SENDER]...")
@click.option("--remove", is_flag=True, help="Take them off the list.")
@options.rules
def command(senders: tuple[str, ...], remove: bool, rules_path: str | None) -> None:
    """Never call a sender's mail spam, unless it looks forged.

    A SENDER is an address, or a domain with all below it. With none, list those allowed.

    \b
    Examples:
      spamnb allow kim@example.org
      spamnb allow bank.example --remove
    """
    change_list(lists.ALLOW, senders, remove, rules_path)


def change_list(choice: str, given: tuple[str, ...], remove: bool, rules_path: str | None) -> None:
    path = become_user(Location(locate_rules(rules_path).path)).table
    if not given:
        if remove:
            raise UsageError("--remove needs an address or a domain")
        for sender, its_choice in lists.listed(_text_of(path)).items():
            if its_choice == choice:
                print(plain(lists.shown(sender)))
        return
    try:
        wanted = dict.fromkeys(map(lists.sender_in, given), choice)
    except ValueError as error:
        raise UsageError(str(error)) from None
    with files.locked_folder_of(path):
        senders = lists.listed(text := _text_of(path))
        for sender in wanted if remove else ():
            if senders.pop(sender, None) != choice:
                raise UsageError(f"{lists.shown(sender)} is not on the {choice} list")
        text = lists.with_senders(text, senders if remove else senders | wanted)
        parse_rulebook(text, path)
        files.replace(path, [text.encode()])
    for sender in wanted:
        _report(sender, "is judged like any other" if remove else _EFFECTS[choice])
        if not remove and sender.startswith("*.") and is_free(lists.shown(sender)):
            print("Anyone can have an address there, so you may prefer to name one address.")


def _text_of(path: str) -> str:
    """A file with an error is neither listed nor changed, since none of its rules hold."""
    text = read_text(path) if os.path.lexists(path) else ""
    parse_rulebook(text, path)
    return text


def _report(sender: str, effect: str) -> None:
    who = f"anyone at {lists.shown(sender)}" if sender.startswith("*.") else sender
    print(plain(f"New mail from {who} {effect}."))
