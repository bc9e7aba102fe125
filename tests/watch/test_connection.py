"""TLS, secrets, and staying connected."""

import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from benchmarks.dovecot import PASSWORD, USER
from spamnb.errors import UsageError
from spamnb.sources.imap import session, waiting
from spamnb.sources.imap.address import Address, parse_url
from tests.conftest import SPAMNB
from tests.watch.boxes import Child, lesson, run, spam, until
from tests.watch.conftest import on


def logins(box):
    return re.findall(r"Login: .*|auth failed, \d+ attempts", (box.server.root / "log").read_text())


@pytest.mark.parametrize(
    "url, address",
    [
        ("imaps://me@a.example@B.example", ("imaps", "me@a.example", "b.example", 993, "")),
        ("IMAP://me%40a@[::1]:1143/inbox/", ("imap", "me@a", "::1", 1143, "INBOX")),
        ("imaps://me@b:1/[Gmail]/a@b: 100%25", ("imaps", "me", "b", 1, "[Gmail]/a@b: 100%")),
        ("imaps://me@b/%EC%8A%A4%ED%8C%B8", ("imaps", "me", "b", 993, "스팸")),
    ],
)
def test_urls(url, address):
    found = parse_url(url)
    assert found == Address(*address) == parse_url(found.url_of(found.folder))


@pytest.mark.parametrize(
    "url",
    [
        "imaps://me:hunter2@127.0.0.1",
        "imaps://me@a.example:hunter2@127.0.0.1/Junk",
        "imaps://me:hun/ter2@127.0.0.1",
        "imaps://me@a.example:hunter2/x@127.0.0.1",
        "imaps://127.0.0.1",
        "imaps://me@127.0.0.1:99999",
        "imaps://me@127.0.0.1/a%0D%0Ab",
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(UsageError):
        parse_url(url)
    for command in (["watch"], ["update", "--ham"]):
        assert "ter2" not in run(*command, url, status=os.EX_USAGE).err


@on("imap")
def test_tls_is_verified(empty, monkeypatch):
    wrong_name = empty.name.replace("127.0.0.1", "localhost")
    assert "cannot be trusted" in run("watch", wrong_name, status=os.EX_UNAVAILABLE).err
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "cannot be trusted" in run("watch", empty.name, status=os.EX_UNAVAILABLE).err
    assert logins(empty) == []


def as_if_far_away():
    session.is_loopback = lambda _host: False


def test_plain_imap_needs_starttls_except_on_loopback(serve):
    box = serve()
    url = f"imap://{USER}@127.0.0.1:{box.server.plain_port}"
    run("watch", url, "--once", prepare=as_if_far_away)
    until(lambda: logins(box))
    assert "TLS" in logins(box)[0]
    box = serve("ssl = no\n")
    url = f"imap://{USER}@127.0.0.1:{box.server.plain_port}"
    done = run("watch", url, "--once", status=os.EX_UNAVAILABLE, prepare=as_if_far_away)
    assert "no STARTTLS" in done.err and logins(box) == []
    run("watch", url, "--once")
    assert not any(map(session.is_loopback, ["127.0.0.1.example", "localhost.example", "::"]))


@on("imap")
def test_where_secrets_come_from_and_that_none_is_kept(empty, monkeypatch):
    monkeypatch.delenv("SPAMNB_IMAP_PASSWORD")
    assert "no password" in empty.fill().watch(status=os.EX_CONFIG).err
    empty.watch("--password-command", f"printf '%s\\nnotes' {PASSWORD}")
    empty.watch("--token-command", f"echo {PASSWORD}")
    until(lambda: len(logins(empty)) == 2)
    assert "method=XOAUTH2" in logins(empty)[1]
    failed = empty.watch("--password-command", f"echo {PASSWORD}; false", status=os.EX_UNAVAILABLE)
    assert PASSWORD not in failed.err
    assert not any(
        PASSWORD.encode() in f.read_bytes() for f in Path.home().rglob("*") if f.is_file()
    )

    netrc = Path.home() / ".netrc"
    netrc.touch(0o600)
    for text, status in (
        (f"machine 127.0.0.1 login {USER} password {PASSWORD}", 0),
        (f"default login {USER} password {PASSWORD}", os.EX_CONFIG),
        (f"machine 127.0.0.1 login {USER} {PASSWORD}", os.EX_CONFIG),
    ):
        netrc.write_text(text, encoding="utf-8")
        assert PASSWORD not in empty.watch(status=status).err


@on("imap")
def test_it_asks_for_the_password_on_a_terminal(empty, monkeypatch):
    monkeypatch.delenv("SPAMNB_IMAP_PASSWORD")
    ours, theirs = pty.openpty()
    command = [SPAMNB, "watch", empty.name, "--once"]
    with subprocess.Popen(
        command, stdin=theirs, stderr=theirs, stdout=theirs, start_new_session=True
    ) as process:
        assert b"Password for" in os.read(ours, 999)
        os.write(ours, f"{PASSWORD}\n".encode())
        assert process.wait(60) == 0
    assert PASSWORD.encode() not in os.read(ours, 9999)
    os.close(ours)
    os.close(theirs)


@on("imap")
def test_it_reconnects_but_a_refused_login_ends_it(box):
    with Child("watch", box.name) as child:
        until(lambda: "Watching" in child.said())
        box.server.stop()
        until(lambda: "again in 2 s" in child.said())
        box.server.start()
        box.reconnect()
        message = box.put(spam())
        until(lambda: "Watching again" in child.said())
        assert box.where(message) == ["Junk"]
        box.server.stop()
        box.server.set_password("another")
        box.server.start()
        done = child.wait()
    assert done.status == os.EX_NOPERM and "refused the password" in done.err
    until(lambda: "auth failed" in logins(box)[-1])
    assert [each for each in logins(box) if "failed" in each] == ["auth failed, 1 attempts"]
    assert PASSWORD not in done.out + done.err


@on("imap")
def test_a_connection_that_died_in_silence_is_replaced(box):
    """As after a laptop's sleep: the clock has jumped, and the other end answers no more."""
    woken = Path.home() / "woken"

    def prepare():
        real = time.time
        time.time = lambda: real() + 3600 * woken.exists()
        session._PATIENCE_SECONDS, waiting._CLOCK_SECONDS = 2, 0.2

    with Child("watch", box.name, prepare=prepare) as child:
        until(lambda: "Watching" in child.said())
        time.sleep(0.5)
        os.kill(int(re.search(r"mpid=(\d+)", logins(box)[-1])[1]), signal.SIGSTOP)
        message = box.put(spam())
        woken.touch()
        until(lambda: "Watching again" in child.said())
    assert box.where(message) == ["Junk"]


@pytest.mark.parametrize("empty", ["imap", "no-move", "maildir"], indirect=True)
def test_it_files_and_learns_within_seconds_by_idle_or_by_polling(box):
    def prepare():
        waiting._SLOW_SECONDS_A_FOLDER = 1

    with Child("watch", box.name, prepare=prepare) as child:
        until(lambda: "Watching" in child.said())
        message = box.put(spam())
        until(lambda: "Moved to Junk" in child.said())
        box.move(message, "Junk", "INBOX")
        until(lambda: lesson(message) == "ham!")
        os.kill(child.pid, signal.SIGTERM)
        done = child.wait()
    assert (done.status, done.err) == (0, "")
