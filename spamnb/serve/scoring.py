"""Verdicts from worker processes that share one private copy of the model.

A keeper process loads the model and forks the workers. When the model or the rules change, a new
keeper loads them while the old one serves, so a half-copied file or a slow load stops nothing.
"""

import asyncio
import marshal
import os
import signal
import socket
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from spamnb import limits
from spamnb.classify import Judge, locate_rules, open_rules
from spamnb.errors import SpamnbError, reason_for
from spamnb.features.cases import to_case
from spamnb.mail.mime import parse
from spamnb.models.base import Settings, Sorting
from spamnb.models.classifier import Verdict
from spamnb.scorers import combined, open_model
from spamnb.serve import children
from spamnb.serve.model_cache import OpenTables
from spamnb.store.location import command_for
from spamnb.store.table import file_state
from spamnb.worker import attempt

WORKERS = 16
# How long the one request that notices a change waits for the new model before it takes the old.
_WAIT_FOR_MODEL_SECONDS = 1
_LOADING_SECONDS = 120
_WARM_UP = b"From: a@example.org\nContent-Type: text/html\n\n<a href='http://example.org'>a</a>"


class Shared(NamedTuple):
    """What all requests are judged by."""

    model: str
    rules: str | None
    # Whether it is a site's model, with personal ones above it; and whether --users was given.
    is_base: bool = False
    has_users: bool = False


class Scorer:
    def __init__(self, shared: Shared, log: Callable[[str], None]) -> None:
        self._shared, self._model, self._log = shared, shared.model, log
        self._files = shared.model, locate_rules(shared.rules).path
        self._keeper: socket.socket | None = None
        # False for a keeper that has only the user's rules.
        self._has_model = False
        self._idle: list[socket.socket] = []
        self._vacancies = asyncio.Semaphore(WORKERS)
        # The state of the files when we last tried to load them, and why that failed.
        self._tried: object = None
        self._fault = "the model is still loading"
        self._loading: asyncio.Task[None] | None = None
        # Children inherit the imports and compiled patterns that this brings in.
        to_case(parse(_WARM_UP), Settings())

    async def judge(self, raw: bytes, personal: str | None = None) -> Verdict:
        """Never fails. With no verdict in time, the header is judged, or the message is unsure."""
        if not self._loading and (loading := self._load_if_changed()):
            await asyncio.wait([loading], timeout=_WAIT_FOR_MODEL_SECONDS)
        verdict, failure = await self._ask(raw, personal, limits.SCORING_SECONDS)
        if failure:
            verdict, _ = await self._ask(raw, personal, limits.HEADER_SECONDS, failure)
            outcome = "was judged by its header" if verdict else "passed as unsure"
            self._log(f"a message {outcome}: {failure}")
        return verdict or Verdict("unsure", 0.0, failure)

    async def _ask(
        self, raw: bytes, personal: str | None, seconds: int, failure: str = ""
    ) -> tuple[Verdict | None, str]:
        """A worker's verdict, or how it failed. After a `failure`, it reads only the header."""
        try:
            async with asyncio.timeout(seconds), self._vacancies:
                if not self._keeper and self._loading:
                    await asyncio.wait([self._loading])
                if not self._keeper:
                    return Verdict("unsure", 0.0, self._fault), ""
                # One byte past the limit is enough to show that it was passed.
                question = memoryview(raw)[: limits.MESSAGE_BYTES + 1], personal, failure
                found, failure = await self._exchange(self._keeper, marshal.dumps(question))
        except TimeoutError:
            return None, limits.too_slow(seconds)
        except OSError:
            return None, limits.CRASHED
        if found and found[-1]:
            found[-1] = Sorting(*found[-1])
        return found and Verdict(*found), failure

    async def refresh(self) -> None:
        """Wait until the files, as they are now, have been loaded or have failed to load."""
        if self._loading:
            await asyncio.wait([self._loading])
        if loading := self._loading or self._load_if_changed():
            await asyncio.wait([loading])

    def close(self) -> None:
        self._replace_keeper(None)

    async def _exchange(self, keeper: socket.socket, question: bytes) -> Any:
        worker, answer = self._free_worker(keeper), None
        try:
            await asyncio.get_running_loop().sock_sendall(worker, question)
            answer = await children.hear(worker)
        finally:
            if answer and keeper is self._keeper:
                self._idle.append(worker)
            else:
                worker.close()
        return answer

    def _free_worker(self, keeper: socket.socket) -> socket.socket:
        while self._idle:
            worker = self._idle.pop()
            if children.is_alive(worker):
                return worker
            worker.close()
        worker, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(keeper, [b"+"], [theirs.fileno()])
        worker.setblocking(False)
        return worker

    def _load_if_changed(self) -> asyncio.Task[None] | None:
        if self._keeper and not children.is_alive(self._keeper):
            self._replace_keeper(None)
            self._tried = None
        state = [file_state(path) for path in self._files]
        if state != self._tried:
            self._tried = state
            self._loading = asyncio.create_task(self._load())
        return self._loading

    async def _load(self) -> None:
        keeper = None
        try:
            keeper = children.start(partial(_keep, self._shared))
            fault, can_judge = await children.hear(keeper)
        except OSError:
            repair = command_for(self._model, "repair")
            fault, can_judge = f"loading {self._model} crashed; try '{repair}'", False
            if not keeper:
                fault, self._tried = "cannot start a process; free some memory", None
        self._loading = None
        # A damaged file leaves the old model in use. A file that undo has removed does not.
        keeps_old = fault and self._has_model and os.path.exists(self._model)
        if keeper and (keeps_old or not can_judge):
            keeper.close()
        if not keeps_old:
            self._replace_keeper(keeper if can_judge else None, has_model=not fault)
        if fault:
            self._fault = fault
            meanwhile = "what was loaded before stays in use" if keeps_old else "mail is unsure"
            self._log(f"{fault}; until then, {meanwhile}")

    def _replace_keeper(self, keeper: socket.socket | None, has_model: bool = False) -> None:
        for channel in filter(None, [self._keeper, *self._idle]):
            channel.close()
        self._keeper, self._idle, self._has_model = keeper, [], has_model


def _keep(shared: Shared, channel: socket.socket) -> None:
    """Load, say what went wrong if anything did, then fork a worker for each socket we are sent."""
    signal.alarm(_LOADING_SECONDS)
    try:
        judge = Judge(open_model(shared.model))
        judge.rulebook = open_rules(locate_rules(shared.rules), judge.scorer.is_of_mail)
        judge.load(may_be_damaged=True)
        judge.scorer.close()
    except Exception as error:
        children.say(channel, (reason_for(error), False))
        return
    signal.alarm(0)
    fault = judge.scorer.fault and str(judge.scorer.fault)
    # Rules, and personal models, can work without this one.
    children.say(channel, (fault, bool(judge.rulebook or shared.is_base or not fault)))
    while descriptors := socket.recv_fds(channel, 1, 1)[1]:
        with socket.socket(fileno=descriptors[0]) as theirs:
            children.fork(partial(_work, judge, shared), theirs)


def _work(common: Judge, shared: Shared, channel: socket.socket) -> None:
    limits.cap_memory()
    tables = OpenTables(follows_links=not shared.has_users)

    def score(raw: bytes, personal: str | None, failure: str) -> Verdict:
        judge = common
        try:
            if shared.is_base:
                own = tables.get(personal) if personal else None
                judge = Judge(combined(own, common.scorer), common.rulebook)
            return judge.judge(raw, failure=failure).verdict
        except SpamnbError as error:
            return Verdict("unsure", 0.0, str(error))

    questions = channel.makefile("rb")
    while questions.peek(1):
        # The server gives up first, and can then tell a hang from a crash.
        signal.alarm(limits.SCORING_SECONDS + 1)
        children.say(channel, attempt(score, *marshal.load(questions)))
        tables.close_oldest()
        signal.alarm(0)
