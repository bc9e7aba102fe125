"""Commands that are given no account, and so take all that are remembered."""

import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from spamnb import remembered
from spamnb.setup import records
from spamnb.store.account_locks import is_running
from spamnb.store.location import locate
from tests.watch.boxes import (
    DAY,
    Child,
    Local,
    counts,
    korean_spam,
    logged,
    run,
    spam,
    stopped,
    until,
)


@pytest.fixture
def boxes(tmp_path):
    boxes = [Local(tmp_path / name).fill() for name in ("home", "work")]
    for box in boxes:
        run("setup", box.name, "--yes")
    return boxes


def children_of(child):
    return Path(f"/proc/{child.pid}/task/{child.pid}/children").read_text().split()


def test_they_share_a_model_unless_told_otherwise(boxes, tmp_path):
    assert {each.model for each in remembered.accounts()} == {locate().table}
    other = Local(tmp_path / "other").fill()
    assert "no other account" in run("setup", other.name, "-y", "--model", tmp_path / "own").out
    messages = [box.put(spam()) for box in (*boxes, other)]
    said = run("watch", "--once").out
    moves = logged()
    assert len({it["number"] for it in moves}) == len({it["run"] for it in moves}) == 3
    assert f"spamnb status --model {tmp_path}/own" in run("status").out
    assert "--model" in run("update", "--account", other.name, status=os.EX_USAGE).err
    for command in re.findall("To put these back: spamnb (.*)", said):
        assert "1 of 1" in run(*shlex.split(command)).out
    assert [box.where(it) for box, it in zip((*boxes, other), messages, strict=True)] == [
        ["INBOX"]
    ] * 3


def test_accounts_that_fail_or_hang_hold_up_no_other(boxes, serve):
    (refusing := serve()).watch()
    records.remember("refused", account=refusing.name, password_command="echo wrong")
    records.remember("gone", account="/no/such/maildir")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"imaps://kim@127.0.0.1:{silent.getsockname()[1]}"
        records.remember("silent", account=url, password_command="echo x")
        with Child("watch") as child:
            until(lambda: "refused: 127.0.0.1 refused" in child.said() and "gone: " in child.said())
            for box in boxes:
                message = box.put(spam())
                until(lambda box=box, message=message: box.where(message) == ["Junk"])
            assert "Filing has stopped in refused" in run("digest", boxes[0].name).out
            os.kill(child.pid, signal.SIGTERM)
            assert child.wait().status == 0
    assert (refusing.server.root / "log").read_text().count("auth failed") == 1


def test_one_pass_gives_the_status_of_the_account_that_failed(boxes):
    records.remember("gone", account="/no/such/maildir")
    message = boxes[1].put(spam())
    assert "gone: " in run("watch", "--once", status=os.EX_NOINPUT).err
    assert boxes[1].where(message) == ["Junk"]


def test_a_watcher_that_is_killed_comes_back_but_none_outlives_the_command(boxes, monkeypatch):
    monkeypatch.setattr("spamnb.watch.side_by_side.RESTART_SECONDS", 0)
    with Child("watch") as child:
        until(lambda: child.said().count("Watching") == 2)
        os.kill(int(children_of(child)[0]), signal.SIGKILL)
        until(lambda: child.said().count("Watching") == 3)
    until(lambda: not any(is_running(locate(), box.name) for box in boxes))


def test_ctrl_c_stops_them_all_for_good(boxes):
    with Child("watch") as child:
        until(lambda: child.said().count("Watching") == 2)
        os.kill(child.pid, signal.SIGINT)
        assert child.wait().status == 130
    assert stopped() == [None, None]


def test_one_secret_is_not_sent_to_every_account(boxes):
    assert "name the one" in run("watch", "--password-command", "true", status=os.EX_USAGE).err


def test_review_and_digest_take_them_all(boxes):
    for box, raw in zip(boxes, (spam(), korean_spam()), strict=True):
        box.put(raw, "Archive", ["\\Seen"], age=DAY)
    sources = [json.loads(line)["source"] for line in run("review", "--json").out.splitlines()]
    assert all(any(it.startswith(f"{box.name}/.Archive") for it in sources) for box in boxes)
    assert run("digest").out.count("In the last 7 days") == 2


def test_the_file_holds_the_options_of_watch_and_keeps_what_the_user_wrote(boxes):
    file, (box, _) = Path(remembered.file()), boxes
    text = file.read_text().replace(
        "model =", 'Junk = "Other"  # mine\nskip = "Archive"\nmodel =', 1
    )
    file.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    run("setup", box.name, "--yes")
    assert 'Junk = "Other"  # mine' in file.read_text()
    first, before = box.put(spam()), counts()["ham"]
    box.put(b"Subject: skipped\n\nHello\n", "Archive", ["\\Seen"])
    run("watch", "--once")
    second = box.put(spam())
    run("watch", box.name, "--once", "--junk", "Junk")
    assert (box.where(first), box.where(second)) == (["Other"], ["Junk"])
    assert counts()["ham"] <= before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[a", "line 1"),
        ('account = "x"', "heading"),
        ("[me@example.org]", "line 1"),
        ('["a"]\nmodel = "x"', "needs a line"),
        ('["a"]\naccount = "x"\npassword = "y"', "unknown key password"),
        ('["a"]\naccount = "x"\ndigest = "yes"', "true or false"),
        ('["a"]\naccount = "x"\nnewest = 0', "a number"),
        ('["a"]\naccount = "x"\nskip = [1]', "a list"),
        ("a = " + "[" * 9999, "accounts.toml"),
    ],
    ids=range(9),
)
def test_a_wrong_file_is_refused_with_its_cause_and_never_rewritten(text, cause, tmp_path):
    (file := Path(remembered.file())).parent.mkdir(parents=True)
    file.write_text(text + "\n")
    for command in (["watch"], ["setup", Local(tmp_path / "mail").name, "--yes"]):
        assert cause in run(*command, status=os.EX_CONFIG).err
    assert file.read_text() == text + "\n"


def test_a_file_that_others_may_write_is_refused(boxes):
    assert os.stat(remembered.file()).st_mode & 0o777 == 0o600
    os.chmod(remembered.file(), 0o666)
    assert "chmod 600" in run("watch", "--once", status=os.EX_CONFIG).err


def test_setup_remembers_folders_once_they_have_worked(tmp_path):
    box = Local(tmp_path / "Maildir").fill()
    box.put(b"Subject: private\n\nHello\n", "Archive", ["\\Seen"])
    run("setup", box.name, "--yes", "--skip", "Nowhere", status=os.EX_NOINPUT)
    assert not remembered.find(box.name).skip
    run("setup", box.name, "--yes", "--skip", "Archive", "--junk", "Junk", "--newest", 99)
    run("watch", "--once")
    wanted = {"skip": ("Archive",), "junk": "Junk", "newest": 99}
    assert remembered.find(box.name).watch_options == wanted and counts()["ham"] == 60


def test_mail_is_put_back_though_another_account_has_gone(boxes):
    messages = [box.put(spam()) for box in boxes]
    run("watch", "--once")
    day = date.fromtimestamp(logged()[0]["time"])
    boxes[0].root.rename(boxes[0].root.with_name("gone"))
    assert "Put back 1 of 2" in run("moves", "--put-back", day, status=os.EX_NOINPUT).out
    assert boxes[1].where(messages[1]) == ["INBOX"]


def test_a_stop_that_is_swallowed_comes_again():
    program = """if True:
        import contextlib, os, signal, time
        from spamnb.watch.side_by_side import stop_on_signals
        stop_on_signals()
        with contextlib.suppress(SystemExit):
            os.kill(os.getpid(), signal.SIGTERM)
            time.sleep(60)
        time.sleep(60)
        os._exit(1)"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_a_failed_fork_leaves_no_signal_blocked():
    program = """if True:
        import signal
        from spamnb.watch import side_by_side
        def no_fork(job):
            raise BlockingIOError
        side_by_side.fork = no_fork
        try:
            side_by_side.run_all([lambda: 0], restarts=False)
        except BlockingIOError:
            print(signal.SIGTERM in signal.pthread_sigmask(signal.SIG_BLOCK, []))"""
    assert subprocess.check_output([sys.executable, "-c", program]) == b"False\n"


def test_a_stop_waits_for_watchers_that_are_slow_to_end(tmp_path):
    program = """if True:
        import os, signal, time
        from spamnb.watch import side_by_side
        def job():
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            os.kill(os.getppid(), signal.SIGTERM)
            time.sleep(2)
            open("ended", "w").close()
            return 0
        def slow_fork(job, fork=side_by_side.fork):
            process = fork(job)
            time.sleep(0.5)  # So the stop comes before the watcher is on record.
            return process
        side_by_side.fork, side_by_side._TIDYING_SECONDS = slow_fork, 1
        side_by_side.run_all([job], restarts=False)"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert (tmp_path / "ended").exists()
