"""Waiting for a change in any folder, with few commands."""

import re
import socket
import time
from functools import partial

from imapclient import IMAPClient  # type: ignore[import-untyped]

from spamnb.sources.imap import failures, replies
from spamnb.sources.imap.connection import Connection, State

# In seconds, between looks at the inbox where there is no IDLE, and at the other folders.
_INBOX_SECONDS, _OTHERS_SECONDS = 5, 30
# Where there are many folders, a round of them takes longer.
_SECONDS_A_FOLDER = 5
# Providers without CONDSTORE throttle busy clients. This keeps a day under 5,000 commands.
_SLOW_SECONDS_A_FOLDER = 40
# How often IDLE looks at the wall clock, which jumps when a laptop wakes.
_CLOCK_SECONDS = 5
_LONGEST_LINE = 2**16


def wait(connection: Connection, surveyed: dict[str, State], seconds: float) -> None:
    """Until a folder's state is not the `surveyed` one."""
    start = last_round = time.time()
    others = [folder for folder in surveyed if folder != "INBOX"]
    has = connection.ask(lambda client: client.capabilities())
    inbox_seconds = _INBOX_SECONDS
    round_seconds = max(_OTHERS_SECONDS, _SECONDS_A_FOLDER * len(others))
    if b"CONDSTORE" not in has:
        round_seconds = _SLOW_SECONDS_A_FOLDER * max(3, len(others))
        inbox_seconds = 3 * _SLOW_SECONDS_A_FOLDER // 2
    can_idle = b"IDLE" in has
    while start <= (now := time.time()) < start + seconds:
        due = ["INBOX"]
        if now >= last_round + round_seconds:
            due, last_round = [*others, "INBOX"], now
        for folder in due:
            if _state_of(connection, folder) != surveyed.get(folder, ()):
                return
        until = min(start + seconds, last_round + round_seconds)
        if not can_idle:
            time.sleep(max(0, min(until - time.time(), inbox_seconds)))
        elif connection.once(partial(_idle, until=until, count=surveyed["INBOX"].messages)):
            return
        else:
            # The server has refused IDLE, or ended it, if this is early.
            can_idle = time.time() >= until


def _state_of(connection: Connection, folder: str) -> State | None:
    try:
        return connection.ask(lambda _: connection.open(folder, anew=True))
    except failures.HangUpError:
        raise
    except failures.ReplyError:
        return None


def _idle(client: IMAPClient, until: float, count: int) -> bool:
    """Whether the server had news of the open folder. Some merely repeat its `count` of messages.

    This reads the socket itself. imapclient fails on news that comes before the server's `+`, and
    overlooks news that comes in the same packet.
    """
    channel: socket.socket = client.socket()
    channel.sendall(b"idle IDLE\r\n")
    has_news = is_idling = False
    while True:
        line = b""
        while is_idling and not line:
            if has_news or (left := until - time.time()) <= 0:
                channel.sendall(b"DONE\r\n")
                is_idling = False
            else:
                line = _first_byte(channel, min(left, _CLOCK_SECONDS))
        line = _rest_of_line(channel, line)
        if line.startswith(b"idle "):
            with failures.despite_refusal():
                replies.check("IDLE", line[5:7].decode("latin-1").upper(), [line[5:].strip()])
            return has_news
        if line.upper().startswith(b"* BYE"):
            raise IMAPClient.AbortError(line[2:].decode(errors="replace").strip())
        is_idling |= line.startswith(b"+")
        has_news |= bool(re.match(rb"(?i)\* (?!%d EXISTS)\d+ (EXISTS|EXPUNGE|FETCH)" % count, line))


def _first_byte(channel: socket.socket, seconds: float) -> bytes:
    """Empty if none comes in time."""
    usual = channel.gettimeout()
    channel.settimeout(seconds)
    try:
        return _next_byte(channel)
    except TimeoutError:
        return b""
    finally:
        channel.settimeout(usual)


def _rest_of_line(channel: socket.socket, line: bytes) -> bytes:
    """A byte at a time, so as to take nothing that imaplib should read."""
    while not line.endswith(b"\n"):
        line = line[:_LONGEST_LINE] + _next_byte(channel)
    return line


def _next_byte(channel: socket.socket) -> bytes:
    if not (byte := channel.recv(1)):
        raise IMAPClient.AbortError("the server hung up")
    return byte
