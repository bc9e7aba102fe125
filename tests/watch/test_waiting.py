"""Waiting ends when any folder changes, and costs few commands."""

import os
import time
from contextlib import closing

import pytest

from spamnb.sources.given import open_account
from spamnb.sources.imap import waiting
from spamnb.sources.mailboxes import maildir_account
from tests.watch.boxes import DAY, Child, Local, ham, spam, until
from tests.watch.conftest import on
from tests.watch.proxy import answering

_HOURS = 2


def with_a_quick_clock():
    """Time passes only in waiting, and at once. The process ends after some hours of it."""
    now = start = time.time()

    def sleep(seconds):
        nonlocal now
        now += seconds
        if now > start + _HOURS * 3600:
            os._exit(0)
        return b""

    time.time, time.sleep = lambda: now, sleep
    waiting._first_byte = lambda _channel, seconds: sleep(seconds)


def commands_in_a_day(box, *options):
    before = len(box.commands())
    with Child("watch", box.name, *options, prepare=with_a_quick_clock) as child:
        assert child.wait().status == 0
    return (len(box.commands()) - before) * 24 // _HOURS


@pytest.mark.parametrize("proxied", ["no-condstore", "no-move"], indirect=True)
@pytest.mark.parametrize("archives", [["Archive"], ["Archive", "2024", "2025"]])
def test_an_idle_account_without_condstore_takes_under_5000_commands_a_day(proxied, archives):
    for name in (*archives, "Trash"):
        proxied.create(name)
        Local.put(proxied, ham(), name, ["\\Seen"], age=DAY)
    options = [f"--archive={name}" for name in archives]
    proxied.watch(*options)
    assert 1000 < commands_in_a_day(proxied, *options) < 5000


@pytest.mark.parametrize("proxied", ["no-condstore"], indirect=True)
def test_a_folder_that_stays_unreadable_is_tried_ever_more_slowly(proxied):
    proxied.watch()
    proxied.follow(answering(b'^EXAMINE "Archive"', b"TAG NO [NOPERM] Denied"))
    assert 1000 < commands_in_a_day(proxied) < 5000


@on("imap", "no-condstore", "no-move", "maildir")
def test_waiting_ends_at_a_change_in_any_folder_and_not_before(empty, monkeypatch):
    now = start = time.time()
    arrivals = {}

    def sleep(seconds):
        nonlocal now
        now += seconds
        if now > start + 200 and arrivals:
            empty.put(*arrivals.popitem())
        return b""

    monkeypatch.setattr(time, "time", lambda: now)
    monkeypatch.setattr(time, "sleep", sleep)
    monkeypatch.setattr(waiting, "_first_byte", lambda _channel, seconds: sleep(seconds))
    monkeypatch.setattr(maildir_account, "_SETTLING_SECONDS", -DAY)
    with closing(open_account(empty.name)) as account:
        for name in (None, "INBOX", "Junk", "Archive"):
            for folder, role in account.folders().items():
                if role:
                    account.survey(folder, None, 9)
            start, arrivals = now, {spam(): name} if name else {}
            account.wait(600)
            assert 200 < now - start <= 320 if name else now - start == pytest.approx(600)


@on("maildir")
def test_a_maildir_that_had_only_just_changed_is_looked_at_again(empty, monkeypatch):
    """A second change in the same tick of the file system's clock would not show."""
    account, sleeps = open_account(empty.name), []
    account.survey(account.name, None, 9)
    monkeypatch.setattr(maildir_account, "_SETTLING_SECONDS", -DAY)
    monkeypatch.setattr(time, "sleep", sleeps.append)
    account.wait(600)
    assert len(sleeps) == 1


@pytest.mark.parametrize(
    "go_ahead", [b"* 60 EXISTS\r\n* 0 RECENT\r\n+ Ready\r\n", b"* OK [x\r\n+\r\n* 60 EXISTS\r\n"]
)
def test_idle_survives_lines_around_its_go_ahead(proxied, go_ahead):
    proxied.follow(lambda command, relay: relay(command, go_ahead) if command == b"IDLE" else None)
    with Child("watch", proxied.name) as child:
        until(lambda: proxied.commands(b"^IDLE"))
        proxied.put(spam())
        until(lambda: len(proxied.commands(b"^IDLE")) > 1)
        assert "Moved to Junk" in child.said() and "trying again" not in child.said()
    # The first pass, one for the message, and one because the move changed the folders.
    # The first lists them again, to say which it has read.
    assert len(proxied.commands(b"^LIST")) == 4


@pytest.mark.parametrize("go_ahead", [b"* 61 EXISTS\r\n+ Ready\r\n", b"+ Ready\r\n* 61 EXISTS\r\n"])
def test_news_that_comes_with_the_go_ahead_is_not_overlooked(proxied, go_ahead):
    proxied.follow(lambda command, relay: relay(command, go_ahead) if command == b"IDLE" else None)
    with Child("watch", proxied.name) as child:
        until(lambda: len(proxied.commands(b"^LIST")) > 1, seconds=20)
        assert "trying again" not in child.said()


def test_mail_that_comes_in_the_middle_of_a_pass_does_not_wait(proxied):
    proxied.watch()
    first, late = proxied.put(spam()), [spam()]

    def script(command, _relay):
        if command.startswith(b"UID MOVE") and late:
            proxied.server.connect().append("INBOX", late.pop())

    proxied.follow(script)
    with Child("watch", proxied.name) as child:
        until(lambda: child.said().count("Moved to Junk") == 2)
    assert proxied.where(first) == proxied.where(late[0]) == ["Junk"]


def test_it_polls_where_idle_is_offered_but_refused(proxied, monkeypatch):
    monkeypatch.setattr(waiting, "_INBOX_SECONDS", 0.1)
    proxied.follow(answering(b"^IDLE", b"TAG BAD Unknown command"))
    with Child("watch", proxied.name) as child:
        until(lambda: proxied.commands(b"^IDLE"))
        proxied.put(spam())
        until(lambda: "Moved to Junk" in child.said(), seconds=20)
        assert "trying again" not in child.said()
