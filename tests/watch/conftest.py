import itertools
from contextlib import ExitStack

import pytest

from benchmarks.dovecot import Dovecot
from tests.watch.boxes import Local, Remote

# What a server may lack. Without MOVE, a move takes COPY, STORE and UID EXPUNGE.
KINDS = {
    "imap": "",
    "no-move": "imap_capability = IMAP4rev1 UIDPLUS UNSELECT\n",
    "neither": "imap_capability = IMAP4rev1 UNSELECT\n",
}


@pytest.fixture
def serve(program, monkeypatch):
    """Start a server with some more settings, and give its mail."""
    program("dovecot"), program("openssl"), program("/usr/lib/dovecot/imap-login")
    with ExitStack() as servers:

        def start(settings=""):
            server = servers.enter_context(Dovecot(settings))
            for name, value in server.environment.items():
                monkeypatch.setenv(name, value)
            return Remote(server)

        yield start


@pytest.fixture(autouse=True)
def private_locks(monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)


@pytest.fixture(params=["imap", "maildir"])
def empty(request, tmp_path):
    if request.param == "maildir":
        return Local(tmp_path / "Maildir")
    return request.getfixturevalue("serve")(KINDS[request.param])


@pytest.fixture
def box(empty):
    """After its first run."""
    empty.fill().watch()
    return empty


def on(*kinds):
    return pytest.mark.parametrize("empty", kinds, indirect=True)


@pytest.fixture(autouse=True)
def numbered_afresh(monkeypatch):
    """A message's number is part of its identity, which orders a refit."""
    monkeypatch.setattr("tests.watch.boxes._numbers", itertools.count())
