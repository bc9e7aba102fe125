"""Child processes, which do all that can hang or crash, and the way we talk to them.

Each has a socket to the server, answers with lines of JSON, and ends when the socket closes.
"""

import asyncio
import gc
import json
import os
import signal
import socket
from collections.abc import Callable
from typing import Any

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
    if os.fork():
        return
    try:
        # Collecting the parent's objects would copy their pages, and close descriptors twice.
        gc.freeze()
        signal.set_wakeup_fd(-1)
        # Ctrl-C reaches us too, but the server needs us for the requests under way.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        # The default action of an alarm ends the process even inside a native library.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        os.closerange(3, channel.fileno())
        os.closerange(channel.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
        job(channel)
    finally:
        os._exit(0)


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
    """For a child that owes no answer."""
    try:
        channel.recv(1)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
