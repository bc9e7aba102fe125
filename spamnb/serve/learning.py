"""TELL: each message is learned by a process of its own, at low priority."""

import asyncio
import os
import signal
import socket
from functools import partial

from spamnb import limits
from spamnb.errors import DataError, SpamnbError, reason_for
from spamnb.learn.intake import study
from spamnb.learn.runs import current_settings, teach
from spamnb.serve import children
from spamnb.serve.protocol import Refusal
from spamnb.serve.users import refuse_links
from spamnb.sources import Item
from spamnb.store.location import Location
from spamnb.store.privileges import become_owner

# Of those that run at once, one writes the table for all.
_AT_ONCE = 8
# Each holds a connection, and scoring must be left its share of them.
WAITING = 200
# spamc gives up after this long.
_SECONDS = 600


class Learner:
    def __init__(self, has_users: bool = False) -> None:
        self._has_users = has_users
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._waiting = 0

    async def learn(self, model: str, raw: bytes, label: str | None, teacher: str) -> bool:
        """Learn or, with no label, forget. Gives whether the model changed."""
        if self._waiting >= WAITING:
            raise Refusal("too many messages are waiting to be learned", os.EX_TEMPFAIL)
        self._waiting += 1
        try:
            async with self._turns:
                job = partial(_learn, Location(model), self._has_users, raw, label, teacher)
                with children.start(job) as channel:
                    status, answer = await children.hear(channel)
        except OSError:
            raise Refusal("learning crashed or took too long", os.EX_TEMPFAIL) from None
        finally:
            self._waiting -= 1
        if status:
            raise Refusal(answer, status)
        return bool(answer)


def _learn(
    location: Location,
    is_users: bool,
    raw: bytes,
    label: str | None,
    teacher: str,
    channel: socket.socket,
) -> None:
    os.nice(10)
    try:
        signal.alarm(_SECONDS)
        if is_users:
            refuse_links(location.table)
            become_owner(location)
        settings = current_settings(location)
        if settings.tokens == "table":
            raise DataError(f"{location.table} learns from a sheet, not from mail")
        # Six times the usual, as low priority may leave us a small share of a busy machine.
        signal.alarm(6 * limits.SCORING_SECONDS)
        lesson = study(Item("spamd", raw, label), settings)
        signal.alarm(_SECONDS)
        outcome = teach(location, settings, [lesson])
    except Exception as error:
        status = error.status if isinstance(error, SpamnbError) else os.EX_SOFTWARE
        children.say(channel, (status, reason_for(error)))
    else:
        children.say(
            channel, (os.EX_OK, any(step.action != "barred" for step in outcome.plan.steps))
        )
