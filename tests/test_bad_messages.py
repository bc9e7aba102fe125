"""No command is stopped by a message that makes it raise, crash, hang or swell."""

import json
import os
import subprocess
import time

import pytest

from spamnb.store import queue
from spamnb.store.location import locate
from tests.conftest import SPAMNB
from tests.poison import FAULTS, IN_THE_BODY, IN_THE_HEADER, poison
from tests.samples import INPUTS, json_lines, maildir, sample, without_history
from tests.serve.running import HAM, SPAM
from tests.watch.boxes import Local, lesson, unique

MAIL = [HAM, IN_THE_BODY, IN_THE_HEADER, SPAM]


@pytest.fixture
def folder(own_model, tmp_path, monkeypatch, request):
    poison(getattr(request, "param", "crashes"), tmp_path, monkeypatch)
    maildir(tmp_path / "mail", MAIL)
    return tmp_path / "mail"


every_fault = pytest.mark.parametrize("folder", FAULTS, indirect=True)


@every_fault
def test_classify(folder, spamnb):
    done = spamnb("classify", "--json", folder)
    good, by_header, unread, bad = json_lines(done)
    assert (good["verdict"], bad["verdict"], unread["verdict"]) == ("ham", "spam", "unsure")
    assert by_header["reason"] == "judged in part: " + unread["reason"]
    assert by_header["log_odds"] > 0 and by_header["subject"] == "You have won a prize"
    assert unread["source"] in done.stderr.decode()


@every_fault
def test_a_sweep(folder, spamnb):
    assert b"left out " + bytes(folder / "cur/00002") in spamnb("update", "--spam", folder).stderr
    assert [lesson(raw) for raw in MAIL] == ["spam", "spam", None, "spam"]


def test_the_other_commands(folder, spamnb, own_model, tmp_path):
    (tmp_path / "rules").write_text('spam if subject contains "a prize"\n')
    maildir(tmp_path / "ham", sample("ham")[:20])
    given = "--ham", tmp_path / "ham", "--spam", folder
    for command in (
        ["review", *given],
        ["tokens", folder],
        ["rules", "test", "--rules", tmp_path / "rules", *given],
        ["eval", "--model", own_model, *given],
        ["train", *given],
    ):
        done = spamnb(*command)
        assert done.stdout and b"00002" in done.stderr and b"00001" not in done.stderr
    assert without_history(own_model)["messages"] == {"ham": 20, "spam": 3}


def test_bogofilters_command_line(folder):
    names = b"".join(b"%s\n" % file for file in sorted(folder.glob("cur/*")))
    command = [SPAMNB.with_name("spamnb-bogofilter"), "-T", "-b"]
    lines = subprocess.run(command, input=names, capture_output=True).stdout.splitlines()
    assert [lines[n].split()[1] for n in (0, 2, 3)] == [b"H", b"U", b"S"]
    assert float(lines[1].split()[2]) > 0.5


@every_fault
def test_the_queue(folder, spamnb):
    for raw in MAIL:
        queue.put(locate(), "spam", "ann", raw)
    done = spamnb("update", "--queue")
    assert [lesson(raw) for raw in MAIL] == ["spam!", "spam!", None, "spam!"]
    facts = json.loads(spamnb("status", "--json", "--check").stdout)["queue"]
    [aside] = facts["set_aside"]
    assert aside in done.stderr.decode() and queue.message_in(aside) == IN_THE_HEADER
    assert facts["waiting"] == 0


def test_a_jammed_queue_fails_the_check(own_model, spamnb):
    queue.put(locate(), "spam", "ann", SPAM)
    spamnb("status", "--check")
    os.utime(queue.waiting(locate())[0], (time.time() - 600,) * 2)
    assert b"stuck in its queue" in spamnb("status", "--check", status=os.EX_UNAVAILABLE).stderr


@every_fault
def test_watch(folder, spamnb, tmp_path):
    (tmp_path / "rules").write_text('spam if subject contains "a prize"\n')
    box = Local(tmp_path / "Maildir")
    old = box.put(unique(IN_THE_BODY), "Junk", ["\\Seen"])
    spamnb("watch", box.name, "--once")
    new = [box.put(unique(raw)) for raw in MAIL]
    done = spamnb("watch", box.name, "--once", "--rules", tmp_path / "rules")
    assert [box.where(raw) for raw in new] == [["INBOX"], ["Junk"], ["INBOX"], ["Junk"]]
    assert lesson(old) == "spam" and b"cannot judge" in done.stderr
    assert spamnb("watch", box.name, "--once").stderr == b""


def test_a_huge_number_in_css_is_judged_whole_and_can_be_learned(own_model, spamnb):
    message = INPUTS / "css-digits.eml"
    [verdict] = json_lines(spamnb("classify", "--json", message))
    assert verdict["verdict"] in ("ham", "unsure", "spam") and not verdict.get("reason")
    assert spamnb("update", "--spam", message).stderr == b""
    assert lesson(message.read_bytes()) == "spam!"
