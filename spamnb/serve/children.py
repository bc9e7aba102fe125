"""The server's child processes, which do all that can hang or crash.

Each has a socket to the server, answers with lines of JSON, and ends when the socket closes.
"""

import asyncio
import json
import os
import signal
import socket
from collections.abc import Callable
from typing import Any

from spamnb import worker

Job = Callable[[socket.socket], None]


def start(job: Job) -> socket.socket:
    """Run a job in a new child, and give our end of its socket."""
    ours, theirs = socket.socketpair()
    with theirs:
        try:
            fork(job, theirs)
        except OSError:
            ours.close()
            raise
    ours.setblocking(False)
    return ours


def fork(job: Job, channel: socket.socket) -> None:
    def run() -> None:
        worker.reset_signals()
        # A stop reaches the children too, but the server needs them for the requests under way.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.closerange(3, channel.fileno())
        os.closerange(channel.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
        job(channel)

    worker.fork(run)


def say(channel: socket.socket, answer: object) -> None:
    channel.sendall(json.dumps(answer).encode() + b"\n")


async def hear(channel: socket.socket) -> Any:
    """A child's answer. Raises ConnectionError if it has died."""
    line = b""
    while not line.endswith(b"\n"):
        more = await asyncio.get_running_loop().sock_recv(channel, 4096)
        if not more:
            raise ConnectionResetError
        line += more
    return json.loads(line)


def is_alive(channel: socket.socket) -> bool:
    """Only for an idle child, since this would swallow a byte of an answer."""
    try:
        channel.recv(1)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
