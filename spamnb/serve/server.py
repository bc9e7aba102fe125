"""The process that talks to clients. It only holds bytes; its children score and learn."""

import asyncio
import os
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from spamnb.serve import listeners, replies
from spamnb.serve.learning import Learner
from spamnb.serve.log import Log
from spamnb.serve.protocol import BODY_BYTES, Refusal, Request, label_to_learn, read_request
from spamnb.serve.scoring import Scorer
from spamnb.serve.users import Caller

if TYPE_CHECKING:
    from spamnb.serve.following import Follower

CONNECTIONS = 400
# For sending a request, and again for taking the reply.
TRANSFER_SECONDS = 30
# When we are full or stopping, a client that has been silent this long loses its place.
SILENCE_SECONDS = 3
# Messages over this size share BODY_BYTES of memory; smaller ones always get in.
SMALL_BYTES = 2**20
# zlib expands at most a thousandfold, so one piece never holds up the others for long.
_PIECE_BYTES = 2**16

Identify = Callable[[socket.socket, Request], Caller]


class _Client:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        # The bytes of its message that we hold.
        self.size = 0
        # When it last sent something; None once its request is whole.
        self.heard: float | None = time.monotonic()


class Server:
    def __init__(
        self,
        scorer: Scorer,
        learner: Learner | None,
        who: Identify,
        log: Log,
        follower: "Follower | None" = None,
    ) -> None:
        self._follower = follower
        self._scorer, self._learner, self._who = scorer, learner, who
        self._log, self._log_message = log.remark, log.message
        self._clients: dict[asyncio.Task[None], _Client] = {}

    async def serve(self, listener: socket.socket) -> None:
        """Until SIGTERM or SIGINT, and then until the requests under way are finished."""
        self._loop, self._listener = asyncio.get_running_loop(), listener
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            self._loop.add_signal_handler(number, stop.set)
        # The system then reaps our children, and theirs.
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        listener.setblocking(False)
        following = self._follower and asyncio.create_task(self._follower.run())
        await self._scorer.refresh()
        self._listen()
        self._log(f"listening on {listeners.name(listener)}")

        await stop.wait()
        self._loop.remove_reader(listener)
        with suppress(OSError):
            while True:
                self._admit()
        listener.close()
        self._log("stopping")
        while self._clients:
            self._drop_silent()
            await asyncio.wait(list(self._clients), timeout=0.1)
        self._scorer.close()
        if following:
            following.cancel()

    def _listen(self) -> None:
        if self._listener.fileno() >= 0:
            self._loop.add_reader(self._listener, self._accept)

    def _accept(self) -> None:
        if len(self._clients) < CONNECTIONS:
            # Any other error is a lack of descriptors or memory, and then we are full as well.
            with suppress(OSError):
                with suppress(BlockingIOError, ConnectionError):
                    self._admit()
                return
        # Newcomers wait in the system's queue.
        self._drop_silent()
        self._loop.remove_reader(self._listener)
        self._loop.call_later(0.02, self._listen)

    def _admit(self) -> None:
        client = _Client(self._listener.accept()[0])
        client.connection.setblocking(False)
        task = self._loop.create_task(self._attend(client))
        self._clients[task] = client
        task.add_done_callback(self._clients.pop)

    def _drop_silent(self) -> None:
        for task, client in self._clients.items():
            if client.heard and time.monotonic() - client.heard > SILENCE_SECONDS:
                task.cancel()

    async def _attend(self, client: _Client) -> None:
        with client.connection, suppress(OSError):
            try:
                reply = await self._answer(client.connection, await self._request(client))
            except Refusal as refusal:
                self._log(f"refused a request: {refusal}")
                reply = [replies.refused(refusal)]
            if sum(map(len, reply)) < SMALL_BYTES:
                reply = [b"".join(reply)]
            async with asyncio.timeout(TRANSFER_SECONDS):
                for piece in reply:
                    await self._loop.sock_sendall(client.connection, piece)
                client.connection.shutdown(socket.SHUT_WR)
                # Closing with input unread would reset the connection, and could lose the reply.
                client.size, client.heard, reply = 0, time.monotonic(), []
                while await self._loop.sock_recv(client.connection, _PIECE_BYTES):
                    await asyncio.sleep(0)

    async def _request(self, client: _Client) -> Request:
        with suppress(TimeoutError):
            async with asyncio.timeout(TRANSFER_SECONDS):
                request = await read_request(partial(self._receive, client))
            client.heard = None
            self._hold(client, len(request.message))
            return request
        raise Refusal(f"the request took more than {TRANSFER_SECONDS} seconds", os.EX_TEMPFAIL)

    async def _receive(self, client: _Client, size: int) -> bytes:
        client.heard = time.monotonic()
        self._hold(client, size)
        if size > SMALL_BYTES:
            # Or a client that always has more to send would keep all others waiting.
            await asyncio.sleep(0)
        return await self._loop.sock_recv(client.connection, _PIECE_BYTES)

    def _hold(self, client: _Client, size: int) -> None:
        client.size = size
        large = (each.size for each in self._clients.values() if each.size > SMALL_BYTES)
        if size > SMALL_BYTES and sum(large) > BODY_BYTES:
            raise Refusal("too many large messages at once", os.EX_TEMPFAIL)

    async def _answer(self, connection: socket.socket, request: Request) -> list[bytes]:
        if request.verb == "PING":
            return [replies.PONG]
        if request.verb == "SKIP":
            return []
        began, raw = time.monotonic(), request.message
        account, user, model = self._who(connection, request)
        if request.verb != "TELL":
            if self._follower:
                self._follower.note(user)
            verdict = await self._scorer.judge(raw, model and model.table)
            score = str(replies.points(verdict))
            self._log_message("result", user, raw, began, verdict=verdict.label, score=score)
            return replies.scored(request, verdict)
        if not self._learner:
            raise Refusal("learning over TCP needs the server's --allow-tell", os.EX_NOPERM)
        if not model:
            raise Refusal("TELL needs a User that is valid, and believed", os.EX_NOPERM)
        label = label_to_learn(request)
        teacher = f"{account or 'a TCP client'} through serve"
        changed = await self._learner.learn(model, raw, label, teacher)
        if self._follower:
            self._follower.note(user, has_queued=changed == "queued")
        self._log_message(
            "learned", user, raw, began, label=label or "forget", changed=changed, by=account
        )
        # The client's next request should be scored with what it has just taught.
        await self._scorer.refresh()
        return [replies.told(label, changed != "no")]
