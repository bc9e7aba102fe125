"""Servers that refuse for a while, at login or later."""

import os
import subprocess
import time
from pathlib import Path

import pytest

from benchmarks.dovecot import PASSWORD, USER
from spamnb.sources.imap.failures import suggested_wait
from tests.watch.boxes import OLD, Child, counts, run, spam, until
from tests.watch.conftest import on
from tests.watch.proxy import CONNECT, answering, rewriting

ALL_LEARNED = {"ham": OLD, "spam": OLD}
NOT_CONNECTED = b"TAG BAD User is authenticated but not connected."


def throttled(status, milliseconds):
    said = b"Request is throttled. Suggested Backoff Time: %d milliseconds" % milliseconds
    return b"TAG %s %s" % (status, said)


def noting_sleeps():
    """They are written down, and not slept."""

    def sleep(seconds):
        with Path.home().joinpath("slept").open("a") as file:
            print(seconds, file=file)

    time.sleep = sleep


def slept():
    return [float(each) for each in Path.home().joinpath("slept").read_text().split()]


def test_a_login_that_is_refused_for_now_does_not_blame_the_password(proxied):
    for reply in (
        b"TAG NO [ALERT] Too many simultaneous connections. (Failure)",
        b"TAG NO [ALERT] Account exceeded command or bandwidth limits. (Failure)",
        b"TAG NO Server Unavailable. 15",
        b"TAG BAD Request is throttled",
        b"TAG NO [SERVERBUG] Login failed",
        b"TAG NO [UNAVAILABLE] Temporary authentication failure.",
        b"TAG NO Login failed: generic failure",
        b"TAG NO Something that nobody has seen before",
        b"* BYE Going down",
        b"",
    ):
        proxied.follow(answering(b"^LOGIN", reply))
        assert "password" not in proxied.watch(status=os.EX_TEMPFAIL).err
        assert len(proxied.commands(b"^LOGIN")) == 4
    proxied.follow(answering(b"^LOGIN", b"TAG NO Server Unavailable. 15", times=3))
    proxied.watch()
    assert counts() == ALL_LEARNED


def test_a_wrong_password_is_tried_once(proxied):
    for reply in (
        b"TAG NO [AUTHENTICATIONFAILED] Invalid credentials, try again",
        b"TAG NO LOGIN failed.",
        b"TAG NO Login failed: authentication failure",
        b"TAG NO [ALERT] Application-specific password required",
        b"* BYE Invalid password hunter2",
    ):
        proxied.follow(answering(b"^LOGIN", reply))
        said = run("watch", proxied.name, status=os.EX_NOPERM).err
        assert "refused the password" in said and proxied.password not in said
        assert len(proxied.commands(b"^LOGIN")) == 1


def test_watch_outlasts_a_long_refusal_before_its_first_pass(proxied):
    proxied.follow(answering(b"^LOGIN", b"TAG NO [ALERT] Too many connections", times=6))
    with Child("watch", proxied.name) as child:
        until(lambda: "Watching" in child.said())
        assert "Too many connections; trying again" in child.said()


@pytest.mark.parametrize(
    "pattern, reply, logins",
    [
        (CONNECT, b"* BYE Too many connections", 1),
        (b"^LIST", NOT_CONNECTED, 3),
        (b"^EXAMINE", NOT_CONNECTED, 3),
        (b"^EXAMINE", b"TAG NO [INUSE] Mailbox in use", 1),
        (b"^FETCH", throttled(b"NO", 1), 1),
        (b"^UID FETCH", throttled(b"BAD", 1), 1),
        (b"^UID FETCH", b"TAG NO [UNAVAILABLE] UID FETCH Server error", 1),
    ],
)
def test_a_short_refusal_is_ridden_out(proxied, tmp_path, pattern, reply, logins):
    proxied.follow(answering(pattern, reply, times=2))
    assert not proxied.watch().err and counts() == ALL_LEARNED
    assert len(proxied.commands(b"^LOGIN")) == logins
    proxied.follow(answering(pattern, reply, times=2))
    folders = "--ham", proxied.source("INBOX"), "--spam", proxied.source("Junk")
    assert not run("train", *folders).err and counts() == ALL_LEARNED


@pytest.mark.parametrize("status", [b"NO", b"BAD"])
def test_a_suggested_wait_is_obeyed(proxied, status):
    proxied.follow(answering(b"^UID FETCH", throttled(status, 7000), times=1))
    proxied.watch(prepare=noting_sleeps)
    assert max(slept()) == 7

    proxied.put(spam())
    proxied.follow(answering(b"^UID FETCH", throttled(status, 299_000)))
    with Child("watch", proxied.name) as child:
        until(lambda: "trying again in 299 s" in child.said())
    assert len(proxied.commands(b"^UID FETCH")) == len(proxied.commands(b"^LOGIN")) == 1


def test_other_ways_to_suggest_a_wait():
    said = ["Try again in 2 minutes", "Retry-After: 30", "again in 99 hours", "Server time: 2026"]
    assert list(map(suggested_wait, said)) == [120, 30, 86_400, 0]


def test_a_throttled_move_is_repeated_but_not_one_that_failed(proxied):
    proxied.watch()
    message = proxied.put(spam())
    proxied.follow(answering(b"^UID MOVE", b"TAG NO [UNAVAILABLE] Later"))
    proxied.watch(status=os.EX_TEMPFAIL)
    assert len(proxied.commands(b"^UID MOVE")) == 1
    proxied.follow(answering(b"^UID MOVE", throttled(b"BAD", 1), times=2))
    proxied.watch()
    assert proxied.where(message) == ["Junk"]


@pytest.mark.parametrize("proxied", ["no-move"], indirect=True)
def test_a_copy_whose_answer_is_lost_is_not_repeated(proxied):
    proxied.watch()
    for said in (b"", throttled(b"NO", 1) + b"\r\n", b"TAG NO [UNAVAILABLE] Later\r\n"):
        message = proxied.put(spam())
        proxied.follow(rewriting(b"^UID COPY", rb"TAG OK .*\n", said))
        proxied.watch(status=None)
        proxied.watch()
        assert proxied.where(message) == ["Junk"] and len(proxied.commands(b"^UID COPY")) == 1


@pytest.mark.parametrize("proxied", ["no-move"], indirect=True)
def test_nothing_is_copied_out_of_a_folder_that_is_read_only(proxied):
    proxied.watch()
    message = proxied.put(spam())
    proxied.follow(rewriting(b"^SELECT", b"READ-WRITE", b"READ-ONLY"))
    assert "may not be removed" in proxied.watch(status=os.EX_TEMPFAIL).err
    assert proxied.where(message) == ["INBOX"]


def test_a_server_that_offers_plain_but_takes_only_login(proxied):
    proxied.follow(answering(b"^AUTHENTICATE", b"TAG NO AUTHENTICATE failed."))
    proxied.watch()
    assert counts() == ALL_LEARNED


@pytest.mark.parametrize("option", ["--password-command", "--token-command"])
def test_a_challenge_that_is_not_in_base64(proxied, option):
    def script(command, relay):
        return relay(command, b"+ Ready\r\n") if command.startswith(b"AUTHENTICATE") else None

    proxied.follow(script)
    proxied.watch(option, f"echo {PASSWORD}")
    assert proxied.commands(b"^AUTHENTICATE") and counts() == ALL_LEARNED


def test_a_password_beyond_ascii_where_there_is_no_plain(serve):
    box = serve("auth_mechanisms = login\n").fill()
    box.watch()
    assert counts() == ALL_LEARNED


def test_a_server_that_opens_no_folder_before_id(proxied):
    """Dovecot, like it, may offer ID only before the login."""
    named = []

    def script(command, relay):
        named.extend([command] * command.startswith(b"ID "))
        if command.startswith(b"LOGIN"):
            return relay(command).replace(b" ID ", b" ")
        return None if named or b"EXAMINE" not in command else b"TAG NO Unsafe Login.\r\n"

    proxied.follow(script)
    proxied.watch()
    assert counts() == ALL_LEARNED
    proxied.follow(answering(b"^(ID|ENABLE) ", b"TAG BAD Unknown command"))
    proxied.watch()


@on("imap")
def test_a_port_that_speaks_starttls_is_explained(empty):
    rest = f"{USER}@127.0.0.1:{empty.server.plain_port}"
    assert f"write imap://{rest}" in run("watch", f"imaps://{rest}", status=os.EX_UNAVAILABLE).err


@on("imap")
def test_a_private_authority_made_by_plain_openssl(empty, monkeypatch):
    """It lacks the key usage that Python asks for from 3.13 on."""
    server, key = empty.server, "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
    (server.root / "names").write_text("subjectAltName=IP:127.0.0.1\n")
    server.stop()
    for command in (
        f"req -x509 {key} -keyout ca.key -out ca.pem -subj /CN=authority",
        f"req {key} -keyout key.pem -out request.pem -subj /CN=dovecot",
        "x509 -req -in request.pem -CA ca.pem -CAkey ca.key -extfile names -out cert.pem",
    ):
        subprocess.run(["openssl", *command.split()], cwd=server.root, check=True)
    server.start()
    monkeypatch.setenv("SSL_CERT_FILE", str(server.root / "ca.pem"))
    empty.watch()
