"""One pass over an account, and the loop that repeats it."""

import os
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import NoReturn

from spamnb.errors import SpamnbError, UnavailableError, reason_for
from spamnb.learn.health import examine
from spamnb.learn.refiling import finish_refilings
from spamnb.sources.account import Account, BusyError, UntrustedError
from spamnb.store import watched
from spamnb.store.location import Location
from spamnb.store.moves import MoveLog
from spamnb.store.tracking import Tracker
from spamnb.watch import bursts, moving
from spamnb.watch.filing import judge_arrivals
from spamnb.watch.following import follow
from spamnb.watch.health import noting_pass
from spamnb.watch.looking import find_folders, look
from spamnb.watch.sound_rules import sound_rules
from spamnb.watch.teaching import learn
from spamnb.watch.visit import Choices, Visit, Voice

# The longest between passes: as a rule, before a first retry, and after half a move.
_PASS_SECONDS, _RETRY_SECONDS, _SOON_SECONDS = 600, 30, 2
_FIRST_DELAY, _LONGEST_DELAY = 1, 300


class Watcher:
    def __init__(
        self, location: Location, account: Account, choices: Choices, voice: Voice
    ) -> None:
        self._location, self._account, self._choices, self._voice = (
            location,
            account,
            choices,
            voice,
        )
        self.run = 0
        self._wait, self._retry = _PASS_SECONDS, 0

    @contextmanager
    def _visit(self) -> Iterator[Visit]:
        """Nothing is kept from one pass to the next, so watchers can take turns."""
        location, name, is_dry = self._location, self._account.name, self._choices.dry_run
        with (
            _rehearsal(location) if is_dry else nullcontext(location) as used,
            nullcontext() if is_dry else watched.turn(used, name),
            watched.connect(used) as database,
        ):
            state = Tracker(database, name), MoveLog(database)
            visit = Visit(used, self._account, self._choices, self._voice, *state, self.run)
            try:
                yield visit
            finally:
                self.run = visit.run
                retry = min(max(2 * self._retry, _RETRY_SECONDS), _PASS_SECONDS)
                self._retry = retry if visit.troubles else 0
                usual = self._retry or _PASS_SECONDS
                self._wait = _SOON_SECONDS if visit.saw_half_a_move else usual

    def once(self, backlog: bool = False, burst: str | None = None) -> list[str]:
        """Gives what could not be done."""
        with self._visit() as visit, noting_pass(visit):
            visit.rulebook = sound_rules(visit)
            visit.roles = find_folders(visit)
            if not self._choices.dry_run:
                visit.troubles += finish_refilings(visit.location, visit.account)
            _catch_up(visit)
            learn(visit)
            if not visit.tracker.is_introduced:
                _introduce(visit)
            has_judged = judge_arrivals(visit, backlog)
            if burst:
                bursts.settle(visit, burst)
            moving.drop_overtaken(visit)
            if bursts.check(visit):
                has_judged |= judge_arrivals(visit, backlog=False)
            if _move(visit) or has_judged or burst:
                learn(visit)
            return list(dict.fromkeys(visit.troubles))

    def put_back(self, numbers: Collection[int | None]) -> tuple[int, list[str]]:
        """Gives how many of these moves are now undone, and what could not be done."""
        with self._visit() as visit:
            log, account = visit.log, visit.tracker.id
            visit.choices = visit.choices._replace(newest=visit.tracker.newest)
            earlier = visit.tracker.folders().values()
            last_time = {visit.account.resolve(folder.name): folder.role for folder in earlier}
            roles, there = find_folders(visit), visit.account.folders()
            visit.roles = roles | {name: role for name, role in last_time.items() if name in there}
            _catch_up(visit)
            with visit.tracker.transaction():
                under_way = {move.undoes for move in log.in_state(account, "planned")}
                for move in log.in_state(account, "done"):
                    if move.id in numbers and move.id not in under_way:
                        back = replace(move, source=move.target, target=move.source, is_asked=True)
                        log.save(replace(back, id=None, undoes=move.id, state="planned"))
            _move(visit, only_back=True)
            undone = sum(move.id in numbers for move in log.in_state(account, "put back"))
            return undone, list(dict.fromkeys(visit.troubles))

    def for_ever(self, backlog: bool, burst: str | None) -> NoReturn:
        """Each trouble is told once, when it begins."""
        troubles: list[str] = []
        greeting, has_worked, delay = f"Watching {self._account.name}", False, 0
        while True:
            try:
                before, troubles = troubles, self.once(backlog, burst)
                backlog, burst, has_worked = False, None, True
                for trouble in troubles:
                    if trouble not in before:
                        self._voice.warn(trouble)
                if greeting:
                    self._voice.say(greeting)
                    greeting = ""
                self._account.wait(self._wait)
                delay = 0
            except Exception as error:
                if _is_final(error, has_worked):
                    raise
                self._account.close()
                delay = min(2 * delay or _FIRST_DELAY, _LONGEST_DELAY)
                seconds = max(delay, error.seconds if isinstance(error, BusyError) else 0)
                self._voice.warn(f"{reason_for(error)}; trying again in {seconds:.0f} s")
                greeting = greeting or "Watching again."
                time.sleep(seconds)


def _is_final(error: Exception, has_worked: bool) -> bool:
    """A refused password is. So is, before any pass has worked, what looks like a wrong set-up."""
    if not isinstance(error, SpamnbError):
        return False
    may_pass = isinstance(error, UnavailableError) and not isinstance(error, UntrustedError)
    return error.status == os.EX_NOPERM or not (has_worked or may_pass)


def _catch_up(visit: Visit) -> None:
    look(visit)
    moving.recover(visit)
    follow(visit)


def _move(visit: Visit, only_back: bool = False) -> bool:
    has_moved = False
    while True:
        moving.drop_overtaken(visit)
        planned = visit.log.in_state(visit.tracker.id, "planned")
        moves = [move for move in planned if move.undoes or not only_back]
        has_gone_on = moving.make(visit, moves)
        if moves:
            _catch_up(visit)
        if not has_gone_on:
            return has_moved
        has_moved = True


def _introduce(visit: Visit) -> None:
    say, health = visit.voice.say, examine(visit.location)[0]
    names = ", ".join(f"{visit.account.title(name)} ({role})" for name, role in visit.roles.items())
    say(f"Folders: {names}.")
    say("The model has {ham:,} ham and {spam:,} spam.".format(**health["messages"]))
    expected = health.get("held_out", {})
    if not all(health["messages"].values()):
        say("It moves nothing until it has learned both. Move spam to Junk as it comes.")
    elif expected.get("spam_caught") is not None:
        say(
            "Expect {spam_caught:.0%} of spam caught and {ham_lost:.2%} of ham lost.".format(
                **expected
            )
        )
    if doubted := sum(health["doubted"].values()):
        say(f"Doubted: {doubted:,}, whose labels look wrong; see them with 'spamnb review'.")
    say("Mail that is here already stays where it is, unless you run watch with --backlog.")
    visit.tracker.set(is_introduced=True)


@contextmanager
def _rehearsal(location: Location) -> Iterator[Location]:
    """A private copy of the model, for a dry run to change."""
    with TemporaryDirectory(prefix="spamnb-") as folder:
        copy = Location(f"{folder}/model.json")
        watched.copy_model(location, copy)
        yield copy
