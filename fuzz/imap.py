"""Fuzz IMAP replies: make fuzz-imap

An input's first byte picks what the account is asked to do. The rest is what the server says, with
LF for CRLF, and TAG for the tag of the last command. No socket is opened.
"""

import imaplib
import io
import os
import ssl
import sys
import time
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["spamnb", "imapclient"]):
    from imapclient import IMAPClient

    from spamnb.errors import SpamnbError
    from spamnb.sources.account import BusyError, Cursor
    from spamnb.sources.imap import session
    from spamnb.sources.imap.account import ImapAccount
    from spamnb.sources.imap.address import Address
    from spamnb.sources.source import Skipped

HANDLES = ["7 1", "7 2", "7 3"]
MOST_COMMANDS = 1000


class Server:
    """Stands for the socket, and for the clock."""

    def __init__(self, said, capabilities):
        """With `capabilities`, each login succeeds without using up what is `said`."""
        self.said, self.capabilities = io.BytesIO(said.replace(b"\n", b"\r\n")), capabilities
        self.commands, self.tag, self.ready, self.now = [], b"", io.BytesIO(), 0.0

    def sleep(self, seconds):
        assert 0 <= seconds <= 60
        self.now += seconds

    def sendall(self, line):
        tag, _, command = line.strip().partition(b" ")
        if command:
            self.tag = tag
            self.commands.append(command)
        own = (b"CAPABILITY", b"LOGIN", b"LOGOUT")
        if self.capabilities and command.startswith(own):
            self.ready = io.BytesIO(b"* CAPABILITY %s\r\nTAG OK Done\r\n" % self.capabilities)

    def readline(self):
        line = self.ready.readline() or self.said.readline()
        return self.tag + line[3:] if line.startswith(b"TAG") else line

    def recv(self, _size):
        if not (byte := self.ready.read(1)):
            self.ready = io.BytesIO(self.readline())
            byte = self.ready.read(1)
        if byte == b"\0":
            self.sleep(30)
            raise TimeoutError
        return byte

    def gettimeout(self):
        return None

    def settimeout(self, _seconds):
        pass


def client_of(server):
    class Imap(imaplib.IMAP4):
        def open(self, *_where):
            self.sock, self.send, self.readline = server, server.sendall, server.readline
            self.read, self.shutdown = server.said.read, lambda: None
            server.ready = io.BytesIO(b"* OK Ready\r\n" if server.capabilities else b"")

    class Client(IMAPClient):
        def _create_IMAP4(self):
            return Imap()

    return Client


def list_folders(account):
    for name in account.folders():
        assert not {"\0", "\r", "\n"} & set(account._connection.names.spelling(name))
        account.address.url_of(name).encode()
    account.resolve("Unsure/mail")


def survey(account):
    for old in (None, Cursor("7", 2)):
        cursor, entries = account.survey("INBOX", old, 4)
        uids = [int(entry.handle.split()[1]) for entry in entries]
        assert uids == sorted(set(uids)) and all(cursor.floor <= uid < 2**63 for uid in uids)


def glance(account):
    found = list(account.glance("INBOX", HANDLES))
    assert len(found) <= len(HANDLES)
    for each in (each for each in found if not isinstance(each, Skipped)):
        assert each.handle in HANDLES and isinstance(each.data, bytes)
        assert 0 <= each.size < 2**63 and abs(each.arrived) < 2**63


def read(account):
    found = list(account.read("INBOX", dict.fromkeys(HANDLES[:2], 9), abridged=True))
    assert len(dict(found)) == len(found)
    assert all(isinstance(item, Skipped) or isinstance(item.data, bytes) for _, item in found)


def move(account):
    account.move("INBOX", HANDLES[0], "Junk")


def wait(account):
    account.survey("INBOX", None, 4)
    account.wait(100)


# Each with the server's capabilities, or with none if the login itself is fuzzed.
TASKS = [
    (list_folders, b""),
    (list_folders, b"IMAP4rev1 NAMESPACE"),
    (survey, b"IMAP4rev1"),
    (glance, b"IMAP4rev1"),
    (read, b"IMAP4rev1"),
    (move, b"IMAP4rev1 MOVE"),
    (move, b"IMAP4rev1 UIDPLUS"),
    (wait, b"IMAP4rev1 IDLE"),
]


def check(data):
    task, capabilities = TASKS[sum(data[:1]) % len(TASKS)]
    server = Server(data[1:], capabilities)
    session.IMAPClient = client_of(server)
    real = time.time, time.monotonic, time.sleep
    time.time = time.monotonic = lambda: server.now
    time.sleep = server.sleep
    try:
        with suppress(SpamnbError):
            try:
                task(ImapAccount(Address("imap", "kim", "localhost", 143)))
            except BusyError as error:
                assert 0 <= error.seconds <= 86_400
    finally:
        time.time, time.monotonic, time.sleep = real
    assert len(server.commands) < MOST_COMMANDS
    verbs = [command.split()[1] for command in server.commands if command.startswith(b"UID ")]
    assert verbs.count(b"COPY") <= 1, "a COPY was repeated"
    assert b"STORE" not in verbs or b"COPYUID" in data, "an original went without a copy"


if __name__ == "__main__":
    os.environ["SPAMNB_IMAP_PASSWORD"] = "hunter2"
    # To load the system's authorities would take most of the time.
    context = ssl.create_default_context()
    ssl.create_default_context = lambda: context
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
