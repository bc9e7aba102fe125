"""Keeping this host's tables up to date with a shared ledger, and learning what its queues hold.

One child listens to the database, and forks a few more to do the work. No verdict waits for them.
"""

import asyncio
import json
import math
import os
import select
import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from spamnb.errors import SpamnbError
from spamnb.learn.catch_up import fetch
from spamnb.learn.queued import learn_queue
from spamnb.safe_open import acting_as, user_of
from spamnb.serve import children
from spamnb.serve.learning import report, take_over
from spamnb.serve.users import Users, valid_name
from spamnb.store import host_copy, postgres, queue
from spamnb.store.address import Address
from spamnb.store.ledger import Ledger
from spamnb.store.location import Location

# Each has one connection.
_AT_ONCE = 4
# All in seconds. The host that learned a lesson gets a head start, and so is not found behind.
_HEAD_START, _TICK, _RETRY, _DAY = 0.1, 0.05, 1, 86_400
# After each failure with a model, the wait for another try doubles, up to this.
_LONGEST_RETRY = 600
# A bulk move is learned as one run: once no message has come for so long, or its first is so old.
_STILL, _LONGEST_MOVE = 0.5, 50
_MOST_REMEMBERED = 200_000
# The name of the site's model, or of the only one.
_COMMON = ""


class Follower:
    """The server's end. It tells the child for whom it is asked, and logs what the child says."""

    def __init__(self, common: Location, users: Users | None, log: Callable[[str], None]) -> None:
        assert common.shared
        # So that a wrong URL shows at once.
        postgres.options_of(common.shared)
        self._listener = partial(_Listener, common.shared, common, users)
        self._log, self._has_users = log, bool(users)
        self._writer: asyncio.StreamWriter | None = None
        # The day on which the child last heard of each.
        self._told: dict[str, float] = {}

    async def run(self) -> None:
        """Until it is cancelled. A child that ends is started again."""
        while True:
            with suppress(OSError), children.start(lambda it: self._listener(it).run()) as channel:
                reader, self._writer = await asyncio.open_connection(sock=channel)
                self._told.clear()
                try:
                    async for line in reader:
                        self._log(json.loads(line))
                finally:
                    self._writer.close()
                    self._writer = None
            await asyncio.sleep(_RETRY)

    def note(self, user: str | None, has_queued: bool = False) -> None:
        name, today = user if user and self._has_users else _COMMON, time.time() // _DAY
        if self._writer and (has_queued or self._told.get(name) != today):
            if len(self._told) > _MOST_REMEMBERED:
                self._told.clear()
            self._told[name] = today
            self._writer.write(f"{'!' * has_queued}{name}\n".encode())


class _Listener:
    """The child. It ends with the server."""

    def __init__(
        self, address: Address, common: Location, users: Users | None, channel: socket.socket
    ) -> None:
        self._address, self._common, self._users, self._channel = address, common, users, channel
        self._unread = b""
        # When the server was last asked for each, though they may have no model yet.
        self._served: dict[str, float] = {}
        # The models to look at: those with news, each with its time; and then, at leisure, others.
        self._due: dict[str, float] = {}
        self._backlog: deque[str] = deque()
        self._jobs: dict[socket.socket, str] = {}
        # The last wait of each model that is failing.
        self._retries: dict[str, float] = {}

    def run(self) -> None:
        while True:
            try:
                with postgres.opened(self._address) as database:
                    self._follow(database)
            except SpamnbError as error:
                children.say(self._channel, f"{error}; until it is back, lessons wait in the queue")
                time.sleep(_RETRY)
                self._wait([], 0)

    def _follow(self, database: postgres.Postgres) -> None:
        """For a day. Nothing was announced while nobody listened, so it first looks at them all."""
        news, until = database.listen(), time.monotonic() + _DAY
        self._served = {n: at for n, at in self._served.items() if at > time.time() - 2 * _DAY}
        here = self._users.names() if self._users else []
        self._backlog = deque({_COMMON: None} | dict.fromkeys([*self._served, *here]))
        while time.monotonic() < until:
            if (name := self._next()) is not None:
                self._look_at(name, database)
            for changed in database.changed_models():
                if changed == self._address.model:
                    self._look_within(_COMMON, _HEAD_START)
                elif self._users and changed == valid_name(changed):
                    self._look_within(changed, _HEAD_START)
            self._wait([news], 0 if name is not None else _TICK if self._due else _DAY)

    def _next(self) -> str | None:
        """The model to look at now, if there is one."""
        if len(self._jobs) == _AT_ONCE:
            return None
        for name, moment in self._due.items():
            if moment <= time.monotonic() and name not in self._jobs.values():
                del self._due[name]
                return name
        return self._backlog.popleft() if self._backlog else None

    def _look_at(self, name: str, database: postgres.Postgres) -> None:
        location = self._users.model_of(name) if self._users and name else self._common
        try:
            with acting_as(user_of(location.table)):
                is_wanted = not name or name in self._served or host_copy.is_kept(location)
                if name in self._served:
                    host_copy.note_use(location)
                waiting = queue.waiting(location)
                is_busy = name in self._jobs.values() or _is_in_a_move(waiting)
                has_work = is_busy or waiting or (is_wanted and _is_behind(location, database))
        except (SpamnbError, OSError) as error:
            self._try_again(name, f"cannot follow {location.table}: {error}")
            return
        if is_busy:
            self._look_within(name, _TICK)
        elif has_work:
            job = partial(report, partial(_work, location, bool(name)))
            self._jobs[children.start(job)] = name
        else:
            self._retries.pop(name, None)

    def _look_within(self, name: str, seconds: float) -> None:
        self._due[name] = min(self._due.get(name, math.inf), time.monotonic() + seconds)

    def _try_again(self, name: str, trouble: str) -> None:
        children.say(self._channel, trouble)
        self._retries[name] = min(2 * self._retries.get(name, 0) or _RETRY, _LONGEST_RETRY)
        self._look_within(name, self._retries[name])

    def _wait(self, others: list[int], seconds: float) -> None:
        awaited: list[socket.socket | int] = [self._channel, *self._jobs, *others]
        for ready in select.select(awaited, [], [], seconds)[0]:
            if ready is self._channel:
                self._hear_server()
            elif isinstance(ready, socket.socket):
                self._hear_job(ready)

    def _hear_server(self) -> None:
        if not (more := self._channel.recv(2**16)):
            raise SystemExit
        *lines, self._unread = (self._unread + more).split(b"\n")
        if len(self._served) > 2 * _MOST_REMEMBERED:
            self._served.clear()
        for line in map(bytes.decode, lines):
            self._served[name := line.removeprefix("!")] = time.time()
            if name == line:
                self._backlog.appendleft(name)
            else:
                self._look_within(name, 0)

    def _hear_job(self, job: socket.socket) -> None:
        name, status, trouble = self._jobs.pop(job), os.EX_SOFTWARE, "it crashed"
        with job, suppress(OSError, ValueError):
            status, trouble = json.loads(job.recv(2**16))
        if status:
            self._try_again(name, f"cannot bring a model up to date: {trouble}")
        else:
            self._retries.pop(name, None)


def _is_in_a_move(waiting: list[str]) -> bool:
    ages = [time.time() - queue.time_of(path) for path in waiting]
    return bool(ages) and 0 <= ages[-1] < _STILL and ages[0] < _LONGEST_MOVE


def _is_behind(location: Location, database: postgres.Postgres) -> bool:
    assert location.shared
    is_there = database.choose(location.shared.model)
    return is_there and host_copy.lag(location, Ledger(database)) is not None


def _work(location: Location, is_of_a_user: bool) -> str:
    if is_of_a_user:
        take_over(location)
    if not learn_queue(location):
        fetch(location)
    return ""
