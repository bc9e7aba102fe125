"""TELL: each message is learned by a process of its own, at low priority."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from spamnb import limits
from spamnb.errors import DataError, UnreachableError, reason_for, status_for
from spamnb.learn import spawn_learner
from spamnb.learn.intake import study
from spamnb.learn.runs import current_settings, teach
from spamnb.serve import children
from spamnb.serve.protocol import Refusal
from spamnb.serve.users import refuse_links
from spamnb.sources import Item
from spamnb.store import queue
from spamnb.store.location import Location
from spamnb.store.privileges import become_user

# Lessons that run at the same time share one write of the table.
_AT_ONCE = 8
# Each waiting lesson holds a connection, and some must be left for scoring.
WAITING = 200
# spamc gives up after this long.
_SECONDS = 600


class Learner:
    def __init__(self, has_users: bool, queues: bool) -> None:
        self._has_users, self._queues = has_users, queues
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._waiting = 0

    async def learn(self, model: Location, raw: bytes, label: str | None, teacher: str) -> str:
        """Learn or, with no label, forget. Gives whether it changed: yes, no or queued."""
        if self._waiting >= WAITING:
            raise Refusal("too many messages are waiting to be learned", os.EX_TEMPFAIL)
        self._waiting += 1
        job = partial(report, partial(self._teach, model, raw, label, teacher))
        try:
            async with self._turns:
                with children.start(job) as channel:
                    status, answer = await children.hear(channel)
        except OSError:
            raise Refusal("learning crashed or took too long", os.EX_TEMPFAIL) from None
        finally:
            self._waiting -= 1
        if status:
            raise Refusal(answer, status)
        return str(answer)

    def _teach(self, location: Location, raw: bytes, label: str | None, teacher: str) -> str:
        if self._has_users:
            take_over(location)
        if not (self._queues and label):
            with suppress(UnreachableError):
                return _teach_now(location, raw, label, teacher)
        queue.put(location, label, teacher, raw[: limits.MESSAGE_BYTES + 1])
        # The queues of a shared ledger are left to the server's follower.
        if not location.shared:
            spawn_learner.send(location)
        return "queued"


def _teach_now(location: Location, raw: bytes, label: str | None, teacher: str) -> str:
    settings = current_settings(location)
    if settings.tokens == "table":
        raise DataError(f"{location.table} learns from a sheet, not from mail")
    lesson = study(Item("spamd", raw, label), settings)
    steps = teach(location, settings, [lesson], teacher).plan.steps
    return "yes" if any(step.action != "barred" for step in steps) else "no"


def take_over(location: Location) -> None:
    """In a child that is to write a user's model."""
    refuse_links(location.table)
    become_user(location)


def report(work: Callable[[], str], channel: socket.socket) -> None:
    """In the child."""
    os.nice(10)
    signal.alarm(_SECONDS)
    try:
        children.say(channel, (os.EX_OK, work()))
    except Exception as error:
        children.say(channel, (status_for(error), reason_for(error)))
