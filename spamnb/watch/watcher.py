"""One pass over an account, and the loop that repeats it."""

import os
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import NoReturn

from spamnb.errors import SpamnbError, UnavailableError, reason_for
from spamnb.learn.following import follow
from spamnb.learn.refiling import finish_refilings
from spamnb.sources.account import Account, BusyError, MoveError, UntrustedError
from spamnb.sources.whole_account import describe
from spamnb.store import account_locks, database, host_copy
from spamnb.store.accounts import AccountNotes
from spamnb.store.copies import side_of
from spamnb.store.location import Location
from spamnb.store.messages import Messages
from spamnb.store.moves import MoveLog
from spamnb.store.transfer import copy_ledger
from spamnb.watch import bursts, scan
from spamnb.watch.digest import deliver_if_due
from spamnb.watch.filing import Filer
from spamnb.watch.health import noting_pass
from spamnb.watch.introduction import what_to_expect
from spamnb.watch.moving import Mover
from spamnb.watch.options import Output, WatchOptions
from spamnb.watch.reader import MailReader
from spamnb.watch.sound_rules import sound_rules
from spamnb.watch.teaching import learn

# The longest between passes: as a rule, before a first retry, and after half a move.
_PASS_SECONDS, _RETRY_SECONDS, _SOON_SECONDS = 600, 30, 2
# A pass lists every folder, so an idle account with many gets fewer.
_SECONDS_A_FOLDER, _LONGEST_WAIT = 150, 3000
_FIRST_DELAY, _LONGEST_DELAY = 1, 300
_BACKLOG_STAYS = "Mail that is here already stays where it is, unless you run watch with --backlog."


class Watcher:
    def __init__(
        self, location: Location, account: Account, options: WatchOptions, output: Output
    ) -> None:
        host_copy.refuse_own_ledger(location)
        self._location, self._account = location, account
        self._options, self._output = options, output
        # The number under which it logs its moves, once it has made one.
        self.run = 0
        self._began = 0.0
        self._folders = 0
        # A message was found in two folders. The other half of its move will not wake IDLE.
        self._saw_half_a_move = False

    @contextmanager
    def _pass(self) -> Iterator[tuple[Location, AccountNotes]]:
        """Nothing is kept from one pass to the next, so watchers can take turns."""
        location, name, is_dry = self._location, self._account.name, self._options.dry_run
        with (
            _rehearsal(location) if is_dry else nullcontext(location) as used,
            nullcontext() if is_dry else account_locks.turn(used, name),
        ):
            # The model may have become a shared one since the last pass.
            host_copy.refuse_own_ledger(location)
            with database.connect(used, create=True) as connection:
                self._began, self._saw_half_a_move = time.time(), False
                yield used, AccountNotes(connection, name)

    def once(self, backlog: bool = False, burst: str | None = None) -> list[str]:
        """Gives what could not be done."""
        troubles: list[str] = []
        with self._pass() as (location, notes):
            with noting_pass(notes, troubles):
                self._file(location, notes, troubles, backlog, burst)
            if self._options.digest and not self._options.dry_run:
                try:
                    deliver_if_due(location, self._account, notes)
                except MoveError as error:
                    troubles.append(str(error))
        return list(dict.fromkeys(troubles))

    def _file(
        self,
        location: Location,
        notes: AccountNotes,
        troubles: list[str],
        backlog: bool,
        burst: str | None,
    ) -> None:
        account, options, output = self._account, self._options, self._output
        rulebook = sound_rules(options.rules, notes, troubles)
        roles = scan.find_folders(account, options, notes, troubles)
        self._folders = len(roles)
        reader = MailReader(account, roles, troubles)
        filer = Filer(location, rulebook, reader, options, output)
        mover = Mover(reader, notes, options, output, self.run)
        if not options.dry_run:
            troubles += finish_refilings(location, account)
        self._catch_up(reader, mover, notes, options.newest)
        learn(location, reader, notes, output)
        if not notes.is_introduced:
            for line in (*self._describe(roles), *what_to_expect(location, account.name)):
                output.say(line)
            output.say(_BACKLOG_STAYS)
            notes.set(is_introduced=True)
        has_judged = filer.judge_arrivals(notes, backlog)
        if burst and not bursts.settle(notes, burst):
            output.say("No burst is waiting.")
        mover.drop_overtaken()
        if bursts.check(self._location.table, notes, filer, troubles):
            has_judged |= filer.judge_arrivals(notes, backlog=False)
        if self._move(reader, mover, notes) or has_judged or burst:
            learn(location, reader, notes, output)

    def study(self) -> MailReader:
        """Learn the account, and file nothing. The reader has its folders and any troubles."""
        with self._pass() as (location, notes):
            troubles: list[str] = []
            roles = scan.find_folders(self._account, self._options, notes, troubles)
            reader = MailReader(self._account, roles, troubles)
            mover = Mover(reader, notes, self._options, self._output, self.run)
            self._catch_up(reader, mover, notes, self._options.newest)
            learn(location, reader, notes, self._output)
            notes.set(is_introduced=True)
        for line in self._describe(roles):
            self._output.say(line)
        return reader

    def put_back(self, numbers: Collection[int | None]) -> tuple[int, list[str]]:
        """Gives how many of these moves are now undone, and what could not be done."""
        account, troubles = self._account, list[str]()
        with self._pass() as (_, notes):
            log, earlier = MoveLog(notes.database), scan.watched_folders(notes).values()
            last_time = {account.resolve(folder.name): folder.role for folder in earlier}
            roles = scan.find_folders(account, self._options, notes, troubles)
            there = account.folders()
            # The options of the last pass may have left some folders out.
            roles = {name: role for name, role in roles.items() if role in ("inbox", "junk")}
            roles |= {name: role for name, role in last_time.items() if name in there}
            reader = MailReader(account, roles, troubles)
            mover = Mover(reader, notes, self._options, self._output, self.run)
            self._catch_up(reader, mover, notes)
            with log.transaction():
                under_way = {move.undoes for move in log.in_state(notes.id, "planned")}
                for move in log.in_state(notes.id, "done"):
                    if move.id in numbers and move.id not in under_way:
                        back = replace(move, source=move.target, target=move.source, is_asked=True)
                        log.save(replace(back, id=None, undoes=move.id, state="planned"))
            self._move(reader, mover, notes, only_back=True)
            undone = sum(move.id in numbers for move in log.in_state(notes.id, "put back"))
        return undone, list(dict.fromkeys(troubles))

    def _catch_up(
        self, reader: MailReader, mover: Mover, notes: AccountNotes, newest: int = 0
    ) -> None:
        """Find out what has happened in the folders."""
        scan.list_folders(reader, notes, newest, self._output)
        scan.glance_at_new_mail(reader, notes, self._output, self._began)
        mover.recover()
        store, now = Messages(notes.database), time.time()
        sides = {self._account.path_of(name): side_of(role) for name, role in reader.roles.items()}
        with store.transaction():
            changed = [each for each in store.changed() if each.account == notes.id]
            follow(store, changed, sides, now)
            store.save(changed)
        self._saw_half_a_move |= any(each.place.split == now for each in changed)

    def _move(
        self, reader: MailReader, mover: Mover, notes: AccountNotes, only_back: bool = False
    ) -> bool:
        """Whether any move was made."""
        has_moved = False
        while True:
            mover.drop_overtaken()
            planned = MoveLog(notes.database).in_state(notes.id, "planned")
            moves = [move for move in planned if move.undoes or not only_back]
            has_gone_on = mover.make(moves)
            self.run = mover.run
            if moves:
                self._catch_up(reader, mover, notes)
            if not has_gone_on:
                return has_moved
            has_moved = True

    def _describe(self, roles: dict[str, str]) -> list[str]:
        return describe(self._account, dict.fromkeys(self._account.folders()) | roles)

    def for_ever(self, backlog: bool, burst: str | None) -> NoReturn:
        """Each trouble is told once, when it begins."""
        troubles: list[str] = []
        greeting, has_worked, delay, retry = f"Watching {self._account.name}", False, 0, 0
        while True:
            try:
                before, troubles = troubles, self.once(backlog, burst)
                backlog, burst, has_worked = False, None, True
                for trouble in troubles:
                    if trouble not in before:
                        self._output.warn(trouble)
                if greeting:
                    self._output.say(greeting)
                    greeting = ""
                retry = min(2 * retry or _RETRY_SECONDS, _PASS_SECONDS) if troubles else 0
                usual = min(max(_PASS_SECONDS, _SECONDS_A_FOLDER * self._folders), _LONGEST_WAIT)
                self._account.wait(_SOON_SECONDS if self._saw_half_a_move else retry or usual)
                delay = 0
            except Exception as error:
                if _is_final(error, has_worked):
                    raise
                self._account.close()
                delay = min(2 * delay or _FIRST_DELAY, _LONGEST_DELAY)
                seconds = max(delay, error.seconds if isinstance(error, BusyError) else 0)
                self._output.warn(f"{reason_for(error)}; trying again in {seconds:.0f} s")
                greeting = greeting or "Watching again."
                time.sleep(seconds)


def _is_final(error: Exception, has_worked: bool) -> bool:
    """A refused password is. So is, before any pass has worked, what looks like a wrong set-up."""
    if not isinstance(error, SpamnbError):
        return False
    may_pass = isinstance(error, UnavailableError) and not isinstance(error, UntrustedError)
    return error.status == os.EX_NOPERM or not (has_worked or may_pass)


@contextmanager
def _rehearsal(location: Location) -> Iterator[Location]:
    """A private copy of the model, for a dry run to change."""
    with TemporaryDirectory(prefix="spamnb-") as folder:
        copy = Location(f"{folder}/model.json")
        # The table goes first, so that the copy of the ledger has its run.
        with suppress(FileNotFoundError):
            shutil.copyfile(location.table, copy.table)
        copy_ledger(location, copy)
        yield copy
