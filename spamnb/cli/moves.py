"""spamnb moves"""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import date, timedelta
from typing import NamedTuple

import click

from spamnb import remembered
from spamnb.batch import Judged, as_judged, judging
from spamnb.classify import open_judge
from spamnb.cli import choosing, logins, options, verdicts
from spamnb.cli.output import complain, one_line, plain, print_grid
from spamnb.cli.watch import Terminal
from spamnb.errors import NoInputError, SpamnbError, UsageError, sentence_for
from spamnb.guard import guarded
from spamnb.sources import Item
from spamnb.sources.given import open_account
from spamnb.sources.imap import secrets
from spamnb.store.accounts import account_names
from spamnb.store.database import connect
from spamnb.store.location import Location, command_for
from spamnb.store.messages import Messages
from spamnb.store.moves import Move, MoveLog
from spamnb.watch.options import WatchOptions
from spamnb.watch.watcher import Watcher

_SHOWN = 90
_DAYS_AGO = {"today": 0, "yesterday": 1}


class Logged(NamedTuple):
    move: Move
    account: str
    location: Location


@click.command("moves")
@click.argument("when", required=False, metavar="[RUN|DAY]")
@click.option(
    "--message", "numbers", type=int, multiple=True, metavar="N", help="The move of this number."
)
@click.option("--explain", is_flag=True, help="With --message: show why it is taken for spam.")
@click.option("--put-back", is_flag=True, help="Return these messages to the inbox.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@logins.options
@options.model
@options.rules
def command(
    when: str | None,
    numbers: tuple[int, ...],
    explain: bool,
    put_back: bool,
    as_json: bool,
    location: Location,
    rules_path: str | None,
) -> int:
    """List what watch has moved, explain it, or put it back.

    A DAY is today, yesterday or a date such as 2026-03-31.

    \b
    Examples:
      spamnb moves today
      spamnb moves --explain --message 42
      spamnb moves --put-back --message 42
      spamnb moves --put-back yesterday
    """
    listing = f"'{command_for(location.table, 'moves')}' lists"
    if put_back and not (when or numbers):
        raise UsageError(f"--put-back needs a run, a day or --message; {listing} them")
    if explain and (put_back or not numbers):
        raise UsageError(f"--explain goes with --message alone; {listing} the numbers")
    found = _chosen(sorted(_logged(location), key=lambda it: it.move.time), when, numbers)
    if missing := set(numbers) - {it.move.id for it in found}:
        raise UsageError(f"there is no move {min(missing)}; {listing} the numbers")
    if put_back and not found:
        raise UsageError(f"watch moved nothing in {when}; {listing} what it did")
    if put_back:
        _check_is_clear(found, when, numbers)
        return _put_back(found)
    if explain:
        _explain([_judged_anew(each, rules_path) for each in found], as_json)
    elif as_json or not sys.stdout.isatty():
        for each in found:
            print(_as_json(each) if as_json else _as_line(each))
    else:
        _print_table(found)
    return 0


def _logged(given: Location) -> Iterator[Logged]:
    for location in choosing.models(given):
        with connect(location) as database:
            names = account_names(database)
            yield from (Logged(it, names[it.account], location) for it in MoveLog(database).made())


def _chosen(found: list[Logged], when: str | None, numbers: tuple[int, ...]) -> list[Logged]:
    found = [it for it in found if it.move.id in numbers or not numbers]
    if not when:
        return found
    if when.isdecimal():
        return [it for it in found if it.move.run == int(when)]
    try:
        ago = _DAYS_AGO.get(when.lower())
        day = date.fromisoformat(when) if ago is None else date.today() - timedelta(ago)
    except ValueError:
        raise UsageError(f"{when} is neither a run's number nor a day such as 2026-03-31") from None
    return [it for it in found if date.fromtimestamp(it.move.time) == day]


def _check_is_clear(found: list[Logged], when: str | None, numbers: tuple[int, ...]) -> None:
    """Models that were in use before they were set up may have given out the same numbers."""
    models = sorted({it.location.table for it in found})
    if len(models) > 1 and ((when or "").isdecimal() or len(found) > len(set(numbers)) > 0):
        raise UsageError(f"that number is in {' and '.join(models)}; choose one with --model")


def _cells(move: Move) -> tuple[str, str, str]:
    at = time.strftime("%Y-%m-%d %H:%M", time.localtime(move.time))
    folder = move.folder if move.state == "done" else f"{move.folder} ({move.state})"
    return at, folder, f"{move.probability:.4f}"


def _as_line(logged: Logged) -> str:
    move = logged.move
    cells = str(move.run), *_cells(move), move.sender, move.subject, logged.account, str(move.id)
    return "\t".join(map(plain, cells))


def _as_json(logged: Logged) -> str:
    move, facts = logged.move, ("run", "time", "folder", "state", "probability", "rule", "subject")
    line = {"number": move.id, "account": logged.account, "from": move.sender}
    return json.dumps(line | {name: getattr(move, name) for name in facts})


def _as_row(move: Move) -> list[str]:
    at, folder, probability = _cells(move)
    message = one_line(f"{move.sender}: {move.subject}")
    message = message if len(message) <= _SHOWN else f"{message[:_SHOWN]}…"
    return [str(move.id), str(move.run), at.partition("-")[2], folder, message, probability]


def _print_table(found: list[Logged]) -> None:
    """A table for each account, so that a narrow terminal has room for the subjects."""
    addresses = {it.account: it.address for it in remembered.accounts()}
    for account in dict.fromkeys(it.account for it in found):
        click.secho(plain(addresses.get(account, account)), bold=True)
        rows = (_as_row(it.move) for it in found if it.account == account)
        print_grid(("number", "run", "time", "to", "sender and subject"), ("probability",), rows)
        print()
    if not found:
        print("Nothing has been moved.")


def _judged_anew(logged: Logged, rules_path: str | None) -> Judged:
    with connect(logged.location) as database:
        message = Messages(database).get(logged.move.message)
    with closing(open_account(logged.account)) as account:
        there = account.folders()
        items = (
            item
            for copy in message.live + message.in_trash
            if copy.folder.name in there
            for _, item in account.read(copy.folder.name, {copy.handle: message.size})
        )
        if not (item := next((each for each in items if isinstance(each, Item)), None)):
            raise NoInputError(f"the message of move {logged.move.id} is no longer where it was")
    with open_judge(logged.location.table, rules_path) as judge:
        [(_, result)] = guarded(judging(judge, explain=True), [item])
    return as_judged(result)._replace(source=item.name)


def _explain(results: list[Judged], as_json: bool) -> None:
    if sys.stdout.isatty() and not as_json:
        print("As it is judged now, with all that has been learned since:\n")
        verdicts.print_table(results)
    else:
        print(*map(verdicts.as_json if as_json else verdicts.as_lines, results), sep="\n")


def _put_back(found: list[Logged]) -> int:
    """An account that fails holds up no other."""
    numbers: dict[tuple[str, Location], set[int | None]] = {}
    for move, name, location in found:
        numbers.setdefault((name, location), set()).add(move.id)
    if secrets.commands and len(numbers) > 1 and remembered.accounts():
        raise UsageError("that command's secret would go to every account; choose with --message")
    undone = status = 0
    for (name, location), its_numbers in numbers.items():
        try:
            with closing(open_account(name)) as account:
                watcher = Watcher(location, account, WatchOptions(), Terminal(quiet=False))
                count, troubles = watcher.put_back(its_numbers)
            status = max(status, os.EX_TEMPFAIL * bool(troubles))
        except SpamnbError as error:
            count, troubles, status = 0, [sentence_for(error)], max(status, error.status)
        undone += count
        for trouble in troubles:
            complain(trouble)
    rest = "" if status or undone == len(found) else " You have dealt with the rest yourself."
    print(f"Put back {undone:,} of {len(found):,}.{rest}")
    return status
