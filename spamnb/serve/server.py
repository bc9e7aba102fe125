"""The process that talks to clients. It only holds bytes; its children score and learn."""

import asyncio
import os
import signal
import socket
import time
from contextlib import suppress

from spamnb.serve import listeners, replies
from spamnb.serve.learning import Learner
from spamnb.serve.log import Log
from spamnb.serve.protocol import BODY_BYTES, Refusal, Request, RequestReader, label_to_learn
from spamnb.serve.scoring import Scorer
from spamnb.serve.users import Users, anyone

CONNECTIONS = 400
# For sending a request, and again for taking the reply.
TRANSFER_SECONDS = 30
# When we are full or stopping, a client that has been silent this long loses its place.
SILENCE_SECONDS = 3
# Messages over this size share BODY_BYTES of memory; smaller ones always get in.
SMALL_BYTES = 2**20
# zlib expands at most a thousandfold, so one piece never holds up the others for long.
_PIECE_BYTES = 2**16


class _Client:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.reader = RequestReader()
        # When it last sent something; None once its request is whole.
        self.heard: float | None = time.monotonic()


class Server:
    def __init__(
        self, scorer: Scorer, learner: Learner | None, models: Users | str, log: Log
    ) -> None:
        """`models` has a model for each user, or is the path of the one for all."""
        self._scorer, self._learner, self._models = scorer, learner, models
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

    def _listen(self) -> None:
        if self._listener.fileno() >= 0:
            self._loop.add_reader(self._listener, self._accept)

    def _accept(self) -> None:
        if len(self._clients) < CONNECTIONS:
            # Any other failure is a lack of descriptors or memory, which is to be full too.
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
                reply = await self._answer(client.connection, await self._receive(client))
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
                client.reader, client.heard, reply = RequestReader(), time.monotonic(), []
                while await self._loop.sock_recv(client.connection, _PIECE_BYTES):
                    await asyncio.sleep(0)

    async def _receive(self, client: _Client) -> Request:
        reader = client.reader
        with suppress(TimeoutError):
            async with asyncio.timeout(TRANSFER_SECONDS):
                while True:
                    piece = await self._loop.sock_recv(client.connection, _PIECE_BYTES)
                    if not piece and not reader.has_begun:
                        # Only a check that we are there.
                        raise ConnectionResetError
                    request = reader.feed(piece)
                    if reader.size > SMALL_BYTES:
                        self._check_memory()
                        # A client that always has more would otherwise never give way.
                        await asyncio.sleep(0)
                    client.heard = None if request else time.monotonic()
                    if request:
                        return request
        raise Refusal(f"the request took more than {TRANSFER_SECONDS} seconds", os.EX_TEMPFAIL)

    def _check_memory(self) -> None:
        sizes = (client.reader.size for client in self._clients.values())
        if sum(size for size in sizes if size > SMALL_BYTES) > BODY_BYTES:
            raise Refusal("too many large messages at once", os.EX_TEMPFAIL)

    async def _answer(self, connection: socket.socket, request: Request) -> list[bytes]:
        if request.verb == "PING":
            return [replies.PONG]
        if request.verb == "SKIP":
            return []
        began, raw = time.monotonic(), request.message
        model: str | None
        if isinstance(self._models, Users):
            account, user = self._models.caller(connection, request)
            model = self._models.model_of(user)
        else:
            (account, user), model = anyone(connection, request), self._models
        if request.verb != "TELL":
            verdict = await self._scorer.judge(raw, model)
            score = str(replies.points(verdict))
            self._log_message("result", user, raw, began, verdict=verdict.label, score=score)
            return replies.scored(request, verdict)
        if not self._learner:
            raise Refusal("learning over TCP needs 'spamnb serve --allow-tell'", os.EX_NOPERM)
        if not model:
            raise Refusal("TELL needs a User that is valid, and believed", os.EX_NOPERM)
        label = label_to_learn(request)
        teacher = f"{account or 'a TCP client'} through serve"
        changed = await self._learner.learn(model, raw, label, teacher)
        self._log_message(
            "learned", user, raw, began, label=label or "forget", changed=changed, by=account
        )
        # Whoever told us may ask next, and should meet the new model.
        await self._scorer.refresh()
        return [replies.told(label, changed != "no")]
