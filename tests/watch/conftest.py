import itertools
from contextlib import ExitStack

import pytest

from benchmarks.dovecot import Dovecot
from tests.watch.boxes import Local, Remote
from tests.watch.proxy import Proxied

# What a server may lack. Without MOVE, a move takes COPY, STORE and UID EXPUNGE.
KINDS = {
    "imap": "",
    "no-move": "imap_capability = IMAP4rev1 UIDPLUS UNSELECT\n",
    "no-condstore": "imap_capability = IMAP4rev1 UIDPLUS UNSELECT MOVE IDLE\n",
    "neither": "imap_capability = IMAP4rev1 UNSELECT\n",
}


@pytest.fixture
def serve(program, monkeypatch):
    """Start a server with some more settings, and give its mail."""
    program("dovecot"), program("openssl"), program("/usr/lib/dovecot/imap-login")
    program("pgrep")
    with ExitStack() as servers:

        def start(settings=""):
            server = servers.enter_context(Dovecot(settings))
            for name, value in server.environment.items():
                monkeypatch.setenv(name, value)
            return Remote(server)

        yield start


@pytest.fixture
def proxied(serve, monkeypatch, request):
    """A filled account behind a proxy that follows a script. Our pauses are a hundredth as long."""
    monkeypatch.setattr("spamnb.sources.imap.connection._PAUSES", (0.01, 0.02, 0.04))
    monkeypatch.setattr("spamnb.sources.imap.connection._SECONDS_BETWEEN_LOGINS", 0.01)
    with Proxied(serve(KINDS[getattr(request, "param", "imap")]).server) as box:
        monkeypatch.setenv("SPAMNB_IMAP_PASSWORD", box.password)
        yield box.fill()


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
