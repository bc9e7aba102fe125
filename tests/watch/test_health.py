"""watch keeps going, and status says when it does not."""

import json
import os
import signal
from pathlib import Path

import pytest

from spamnb.errors import UnavailableError
from spamnb.sources.account import BusyError
from spamnb.sources.mailboxes.maildir_account import MaildirAccount
from spamnb.watch import watcher
from tests.samples import mail
from tests.watch.boxes import Child, days_later, run, spam, unique, until
from tests.watch.conftest import on

# A model of the account alone would be too small to pass the check.
pytestmark = pytest.mark.usefixtures("own_model")


def account(**more):
    [facts] = json.loads(run("status", "--json", status=None, **more).out)["accounts"]
    return facts


def complaint(**more):
    return run("status", "--check", status=os.EX_UNAVAILABLE, **more).err


def test_status_shows_the_account_its_last_pass_and_its_moves(box):
    before = account()["last_good_pass"]
    box.put(spam())
    box.watch()
    facts = account()
    assert facts["last_good_pass"] > before
    assert (facts["moved"], facts["stopped"], facts["running"]) == (1, None, False)
    assert account(prepare=days_later(8))["moved_this_week"] == 0
    said = run("status", "--check").out
    assert facts["account"] in said and "moved 1 in the last week" in said


@on("maildir")
@pytest.mark.parametrize(
    "blow, fails_now, fails_later",
    [(signal.SIGKILL, True, True), (signal.SIGTERM, False, True), (signal.SIGINT, False, False)],
)
def test_a_watcher_that_has_gone_is_missed_unless_its_owner_ended_it(
    box, blow, fails_now, fails_later
):
    def take_ctrl_c():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    with Child("watch", box.name, prepare=take_ctrl_c) as child:
        until(lambda: "Watching" in child.said())
        assert account()["running"] and run("status", "--check")
        assert "finished no pass" in complaint(prepare=days_later(1))
        os.kill(child.pid, blow)
        child.wait()
    box.watch()
    for fails, days in ((fails_now, 0), (fails_later, 1)):
        done = run("status", "--check", status=None, prepare=days_later(days))
        assert (bool(done.status), "not running" in done.err) == (fails, fails)
    run("watch", box.name, "--retire")
    run("status", "--check", prepare=days_later(1))


@on("imap")
def test_a_pass_that_fails_is_reported_until_one_works(box):
    box.watch("--password-command", "echo wrong", status=os.EX_NOPERM)
    assert "refused the password" in complaint()
    box.watch()
    run("status", "--check")


@on("neither")
def test_so_is_spam_that_cannot_be_moved(box):
    box.put(spam())
    box.watch(status=os.EX_TEMPFAIL)
    assert "stuck in the inbox (1)" in complaint()
    assert "neither MOVE nor UIDPLUS" in account()["troubles"][0]


@on("imap")
def test_an_account_that_was_only_mistyped_is_not_expected(box):
    run("watch", box.name.replace("kim", "kmi"), status=os.EX_NOPERM)
    assert account()["account"] == box.name and run("status", "--check")


@on("maildir")
def test_even_the_first_pass_is_retried_as_slowly_as_the_server_asks(empty):
    def prepare():
        errors = [UnavailableError("down"), BusyError("throttled", 77), KeyError("secret")]
        folders = MaildirAccount.folders

        def failing(self):
            if errors:
                raise errors.pop(0)
            return folders(self)

        MaildirAccount.folders = failing
        sleep = watcher.time.sleep
        watcher.time.sleep = lambda seconds: sleep(min(seconds, 0.1))

    with Child("watch", empty.fill().name, prepare=prepare) as child:
        until(lambda: "Watching" in child.said())
        said = child.said()
    assert "down; trying again in 1 s" in said and "throttled; trying again in 77 s" in said
    assert "internal error: KeyError; trying again in 4 s" in said and "Folders" in said


@on("maildir")
def test_a_bad_line_in_the_rules_leaves_the_last_sound_ones_in_use(box):
    rules = Path.home() / ".config/spamnb/rules"
    rules.parent.mkdir(parents=True)
    rules.write_text('spam if subject contains "zzk"\n')
    box.watch()
    rules.write_text('spam if subject contains "qqj"\nspam iff\n')
    old, new = (box.put(unique(mail("qzx", subject=word))) for word in ("zzk", "qqj"))
    plain = box.put(spam())
    assert "line 2" in box.watch(status=os.EX_TEMPFAIL).err
    assert [box.where(raw) for raw in (old, new, plain)] == [["Junk"], ["INBOX"], ["Junk"]]
    rules.write_text('spam if subject contains "qqj"\n')
    later = box.put(unique(mail("qzx", subject="qqj")))
    box.watch()
    assert box.where(later) == ["Junk"]
