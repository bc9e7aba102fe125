"""spamnb moves"""

import json
import os
import time
from contextlib import closing
from datetime import date, timedelta

import click

from spamnb.cli import logins, options
from spamnb.cli.output import complain, plain
from spamnb.cli.watch import Terminal
from spamnb.errors import UsageError
from spamnb.sources.given import open_account
from spamnb.store.accounts import account_names
from spamnb.store.database import connect
from spamnb.store.location import Location
from spamnb.store.moves import Move, MoveLog
from spamnb.watch.options import WatchOptions
from spamnb.watch.watcher import Watcher

_DAYS_AGO = {"today": 0, "yesterday": 1}


@click.command("moves")
@click.argument("when", required=False, metavar="[RUN|DAY]")
@click.option("--put-back", is_flag=True, help="Return these messages to the inbox.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@logins.options
@options.model
def command(when: str | None, put_back: bool, as_json: bool, location: Location) -> int:
    """List what watch has moved, or put it back.

    A DAY is today, yesterday or a date such as 2026-03-31.

    \b
    Examples:
      spamnb moves today
      spamnb moves --put-back 17
    """
    if put_back and not when:
        raise UsageError("--put-back needs a run or a day; 'spamnb moves' lists them")
    with connect(location) as database:
        moves, accounts = _chosen(MoveLog(database).made(), when), account_names(database)
    if put_back and not moves:
        raise UsageError(f"watch moved nothing in {when}; 'spamnb moves' lists what it did")
    if put_back:
        return _put_back(location, moves, accounts)
    for move in moves:
        print(_as_json(move, accounts[move.account]) if as_json else _as_line(move))
    return 0


def _chosen(moves: list[Move], when: str | None) -> list[Move]:
    if not when:
        return moves
    if when.isdecimal():
        return [move for move in moves if move.run == int(when)]
    try:
        ago = _DAYS_AGO.get(when.lower())
        day = date.fromisoformat(when) if ago is None else date.today() - timedelta(ago)
    except ValueError:
        raise UsageError(f"{when} is neither a run's number nor a day such as 2026-03-31") from None
    return [move for move in moves if date.fromtimestamp(move.time) == day]


def _as_line(move: Move) -> str:
    at = time.strftime("%Y-%m-%d %H:%M", time.localtime(move.time))
    folder = move.folder if move.state == "done" else f"{move.folder} ({move.state})"
    cells = str(move.run), at, folder, f"{move.probability:.4f}", move.sender, move.subject
    return "\t".join(map(plain, cells))


def _as_json(move: Move, account: str) -> str:
    facts = ("run", "time", "folder", "state", "probability", "rule", "subject")
    line = {"account": account, "from": move.sender} | {name: getattr(move, name) for name in facts}
    return json.dumps(line)


def _put_back(location: Location, moves: list[Move], accounts: dict[int, str]) -> int:
    undone, troubles = 0, []
    for number in sorted({move.account for move in moves}):
        with closing(open_account(accounts[number])) as account:
            watcher = Watcher(location, account, WatchOptions(), Terminal(quiet=False))
            count, failures = watcher.put_back({move.id for move in moves})
        undone += count
        troubles += failures
    for trouble in troubles:
        complain(trouble)
    rest = "" if troubles or undone == len(moves) else " You have dealt with the rest yourself."
    print(f"Put back {undone:,} of {len(moves):,}.{rest}")
    return os.EX_TEMPFAIL if troubles else 0
