"""A real server on the sample's model, and a bare client for it."""

import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "corpora" / "sample"
HAM, SPAM, KOREAN_HAM, KOREAN_SPAM = (
    (SAMPLE / "new" / f"{name}.eml").read_bytes()
    for name in ("english-ham", "english-spam", "korean-ham", "korean-spam")
)


def train(spamnb, model, ham="ham.mbox", spam="spam.mbox"):
    spamnb("train", "--ham", SAMPLE / ham, "--spam", SAMPLE / spam, "--model", model)
    return model


def request(verb, message=b"", *fields, version="1.5"):
    lines = [f"{verb} SPAMC/{version}", *fields, f"Content-length: {len(message)}", "", ""]
    return "\r\n".join(lines).encode() + message


def read_all(connection):
    with connection, connection.makefile("rb") as file:
        return file.read()


class Running:
    def __init__(self, process):
        self.process = process
        self.address = self.wait_for("listening on ").split("listening on ")[1].strip()

    def wait_for(self, words):
        """The next line of the log that has these words."""
        return next(line for line in self.process.stderr if words in line)

    def connect(self):
        if not self.address.startswith("/"):
            host, port = self.address.split(":")
            return socket.create_connection((host, int(port)), timeout=60)
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(self.address)
        connection.settimeout(60)
        return connection

    def begin(self, data):
        connection = self.connect()
        connection.sendall(data)
        return connection

    def send(self, data):
        connection = self.begin(data)
        connection.shutdown(socket.SHUT_WR)
        return read_all(connection)

    def report(self, message):
        """The value of our header."""
        return self.send(request("REPORT", message)).partition(b"\r\n\r\n")[2].decode().strip()

    def verdict(self, message):
        return self.report(message).split()[0]


@contextmanager
def running(command):
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Running(process)
            process.terminate()
            # Children share the pipe, so this also shows that none of them outlives the server.
            log = process.communicate(timeout=60)[1]
            assert "Traceback" not in log, log
        finally:
            process.kill()


def serving(*arguments, prelude=""):
    """`prelude` is Python that runs first, to shorten a limit or to plant a fault."""
    script = f"{prelude}\nfrom spamnb.__main__ import main\nmain()"
    return running([sys.executable, "-c", script, "serve", *arguments])
