"""A server that misbehaves on demand: a proxy on loopback, before the real Dovecot.

A script is called with each command, without its tag, and with `relay`, which gives Dovecot's reply
to a command. It returns the reply to send, in which `TAG` stands for the tag, or None for Dovecot's
own. A reply without a tagged line is followed by a hang-up.
"""

import os
import re
import select
import signal
import socket
import threading
from contextlib import suppress
from itertools import count

from benchmarks.dovecot import PASSWORD, USER
from tests.watch.boxes import Remote

# The script is given this as a command, when a client connects.
CONNECT = b"CONNECT"


class Proxied(Remote):
    # In ASCII, unlike Dovecot's own, so that LOGIN can carry it.
    password = "hunter2"

    def __init__(self, server):
        super().__init__(server)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.name = f"imap://{USER}@127.0.0.1:{self._listener.getsockname()[1]}"
        self._log, self._pid = server.root / "proxied", None

    def __enter__(self):
        self.follow(lambda command, relay: None)
        return self

    def __exit__(self, *_):
        self._stop()
        self._listener.close()

    def _stop(self):
        if self._pid:
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)

    def follow(self, script):
        """From now on. It has a process of its own, since tests that fork must have no threads."""
        self._stop()
        self._log.write_bytes(b"")
        self._pid = os.fork()
        if not self._pid:
            try:
                while True:
                    theirs = self._listener.accept()[0]
                    threading.Thread(target=self._serve, args=(theirs, script)).start()
            finally:
                os._exit(1)

    def commands(self, pattern=b""):
        """Those that match, since the script was set."""
        return [line for line in self._log.read_bytes().splitlines() if re.search(pattern, line)]

    def _serve(self, client, script):
        server = socket.create_connection(("127.0.0.1", self.server.plain_port))
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        session = _Session(client, server)
        with client, server, suppress(OSError):
            client.sendall(script(CONNECT, session.relay) or b"* OK Ready\r\n")
            while line := session.from_client.readline():
                tag, command = line.rstrip(b"\r\n").split(b" ", 1)
                with self._log.open("ab") as log:
                    log.write(command + b"\n")
                reply = script(command, session.relay)
                reply = session.relay(command) if reply is None else reply
                reply, tagged = re.subn(rb"(?m)^TAG ", tag + b" ", reply)
                client.sendall(reply)
                if not tagged:
                    return


class _Session:
    def __init__(self, client, server):
        self._client, self._server = client, server
        self.from_client, self._from_server = client.makefile("rb"), server.makefile("rb")
        self._from_server.readline()

    def relay(self, command, go_ahead=None):
        """`go_ahead` is sent in place of Dovecot's continuation request."""
        if command.startswith(b"LOGIN ") and command.endswith(b' "%s"' % Proxied.password.encode()):
            command = f'LOGIN "{USER}" "{PASSWORD}"'.encode()
        self._server.sendall(b"TAG %s\r\n" % command)
        reply = b""
        while line := self._from_server.readline():
            if line.startswith(b"+"):
                self._client.sendall(reply + (go_ahead or line))
                reply = b""
                self._until_the_client_speaks()
                continue
            reply += line
            if literal := re.search(rb"\{(\d+)\}\r\n", line):
                reply += self._from_server.read(int(literal[1]))
            elif line.startswith(b"TAG "):
                break
        return reply

    def _until_the_client_speaks(self):
        while self._client not in select.select([self._client, self._server], [], [])[0]:
            if not (news := self._server.recv(9999)):
                raise ConnectionError
            self._client.sendall(news)
        self._server.sendall(self.from_client.readline() or b"DONE\r\n")


def answering(pattern, reply, times=None):
    """A script that gives this reply to the commands that match, or to the first so many."""
    numbers = count()

    def script(command, _relay):
        if re.search(pattern, command) and (times is None or next(numbers) < times):
            return reply and reply + b"\r\n"
        return None

    return script


def rewriting(pattern, old, new):
    """A script that changes Dovecot's replies to the commands that match."""

    def script(command, relay):
        if command != CONNECT and re.search(pattern, command):
            return re.sub(old, new, relay(command))
        return None

    return script
