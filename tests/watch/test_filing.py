"""What watch moves, what it leaves alone, and how it is told to put things back."""

import os
from datetime import date
from pathlib import Path

import pytest

from tests.samples import mail
from tests.watch.boxes import (
    DAY,
    OLD,
    days_later,
    ham,
    korean_spam,
    lesson,
    logged,
    run,
    spam,
    unique,
)
from tests.watch.conftest import on
from tests.wrappers import report_safe


def vague():
    return unique(mail("qzx wvk", subject="zzk"))


def test_the_first_run_learns_says_what_to_expect_and_moves_nothing(empty):
    old = empty.fill().put(spam())
    archived = empty.put(ham(), "Archive", ["\\Seen"], age=DAY)
    before = empty.everything()
    said = empty.watch().out
    assert f"{OLD + 2} ham and {OLD} spam" in said and "of spam caught" in said
    assert empty.watch().out == ""
    assert empty.everything() == before and empty.where(old) == ["INBOX"]
    assert lesson(archived) == "ham"


@on("imap", "no-move", "maildir")
def test_new_spam_is_moved_whole_and_nothing_else_is_touched(box):
    good, unsure = box.put(ham()), box.put(vague())
    unread, flagged = box.put(spam()), box.put(korean_spam(), flags=["\\Seen", "\\Flagged"])
    marked = box.put(spam(), flags=["\\Deleted"])
    before = box.contents()
    box.watch()
    assert box.contents() == before
    assert [box.where(each) for each in (unread, flagged)] == [["Junk"]] * 2
    assert [box.where(each) for each in (good, unsure, marked)] == [["INBOX"]] * 3
    _, last = logged()
    assert "<vip@daebak.example>" in last["from"] and last["subject"].startswith("(광고)")
    assert last["probability"] > 0.9 and last["folder"] == "Junk"


@on("imap", "no-move", "maildir")
def test_identical_messages_stay_as_many(box):
    twin = spam()
    for _ in range(3):
        box.put(twin)
    box.watch()
    assert box.where(twin) == ["Junk"] * 3


@on("neither")
def test_a_server_that_cannot_move_safely_moves_nothing(box):
    box.put(spam())
    before = box.everything()
    assert "neither MOVE nor UIDPLUS" in box.watch(status=os.EX_TEMPFAIL).err
    assert box.everything() == before and logged() == []


def test_old_mail_that_turns_up_in_the_inbox_is_moved_only_when_asked(empty):
    lying, elsewhere = empty.fill().put(spam(), age=DAY), empty.put(korean_spam(), "Other", age=DAY)
    empty.watch("--skip", "Other")
    empty.move(elsewhere, "Other", "INBOX")
    empty.watch()
    assert empty.where(lying) == empty.where(elsewhere) == ["INBOX"]
    empty.watch("--backlog")
    assert empty.where(lying) == empty.where(elsewhere) == ["Junk"]
    assert lesson(lying) == "spam" and len(logged()) == 2


@pytest.mark.usefixtures("either_ledger")
def test_a_dry_run_changes_nothing_anywhere(empty):
    def files():
        return {p: p.is_file() and p.read_bytes() for p in Path.home().rglob("*")}

    assert "of spam caught" in empty.fill().watch("--dry-run").out
    assert files() == {}
    empty.watch()
    new = empty.put(spam())
    empty.put(vague())
    before = files(), empty.everything()
    said = run("watch", empty.name, "--dry-run", "--unsure", "Maybe").out
    assert "Would move to Junk" in said and "Would move to Maybe" in said
    assert (files(), empty.everything()) == before and not empty.path("Maybe").exists()
    empty.watch()
    assert empty.where(new) == ["Junk"]


def test_unsure_mail_has_a_folder_from_which_the_owner_sorts_it(box):
    one, other = box.put(vague(), flags=["\\Seen"]), box.put(vague(), flags=["\\Seen"])
    box.watch("--unsure", "Maybe")
    assert box.where(one) == ["Maybe"] and lesson(one) is None
    box.move(one, "Maybe", "Junk")
    box.move(other, "Maybe", "INBOX")
    box.watch("--unsure", "Maybe")
    assert (lesson(one), lesson(other), box.where(other)) == ("spam!", "ham!", ["INBOX"])


def test_day_one_with_no_junk_folder_and_no_mail(empty, tmp_path):
    if hasattr(empty, "client"):
        empty.client.delete_folder("Junk")
    else:
        empty.path("Junk").rename(tmp_path / "gone")
    assert "until it has learned both" in empty.watch().out
    first = empty.put(spam())
    empty.watch("--unsure", "Maybe")
    assert empty.where(first) == ["INBOX"]
    (tmp_path / "rules").write_text('zzk: spam if subject contains "zzk"\n')
    ruled = empty.put(vague())
    assert "Created the folder Junk" in empty.watch("--rules", tmp_path / "rules").out
    assert empty.where(ruled) == ["Junk"] and "zzk" in logged()[0]["rule"]


@on("maildir")
def test_what_the_owner_called_ham_by_another_command_stays(box):
    wanted = box.put(spam())
    run("update", "--ham", *box.path("INBOX").glob("new/*"))
    box.watch()
    assert box.where(wanted) == ["INBOX"] and lesson(wanted) == "ham!"


@on("imap", "no-move", "maildir")
@pytest.mark.usefixtures("either_ledger")
def test_a_run_or_a_day_is_put_back_for_good(box):
    first, thrown = box.put(spam(), flags=["\\Flagged"]), box.put(spam())
    box.watch()
    second = box.put(korean_spam())
    number = box.watch().out.split()[-1]
    box.move(thrown, "Junk", "Trash")
    before = box.contents()
    assert "Put back 1 of 1" in run("moves", "--put-back", number).out
    assert (box.where(first), box.where(second)) == (["Junk"], ["INBOX"])
    assert "Put back 2 of 3" in run("moves", "--put-back", date.today()).out
    box.flag(second, "INBOX", "\\Seen")
    box.watch("--backlog")
    box.flag(second, "INBOX")
    assert [box.where(each) for each in (first, second, thrown)] == [
        ["INBOX"],
        ["INBOX"],
        ["Trash"],
    ]
    assert box.contents() == before and lesson(second) is None
    assert sorted(line["state"] for line in logged("today")) == ["done", "put back", "put back"]
    assert logged("yesterday") == []


@on("maildir")
def test_a_subject_cannot_steer_the_terminal(box):
    box.put(spam().replace(b"Subject: ", b"Subject: =?utf-8?q?=1B[2J=09?= \xff", 1))
    for said in (box.watch().out, run("moves").out):
        assert "\\x1b[2J" in said and "\x1b" not in said


def test_what_is_put_back_teaches_nothing_until_the_owner_acts(box):
    kept, archived, junked = (box.put(spam(), flags=["\\Seen"]) for _ in range(3))
    box.watch()
    before = [lesson(each) for each in (kept, archived, junked)]
    run("moves", "--put-back", "today")
    box.watch("--newest", 9999, prepare=days_later(4))
    run("update", "--ham", box.source("INBOX"), "--spam", box.source("Junk"))
    assert [lesson(each) for each in (kept, archived, junked)] == before
    box.move(archived, "INBOX", "Archive")
    box.move(junked, "INBOX", "Junk")
    box.watch()
    assert (lesson(archived), lesson(junked)) == ("ham", "spam!")
    box.flag(kept, "INBOX", "\\Seen", "$NotJunk")
    box.watch()
    assert lesson(kept) == "ham!"


@on("maildir")
@pytest.mark.usefixtures("either_ledger")
def test_a_purge_reaches_the_log(box, tmp_path):
    private = box.put(spam().replace(b"Subject: ", b"Subject: xyzzy ", 1))
    box.put(spam())
    box.watch()
    (tmp_path / "it").write_bytes(private)
    run("update", "--forget", tmp_path / "it", "--purge")
    box.watch(prepare=days_later(4))
    assert len(logged()) == 1 and lesson(private) is None
    assert not any(b"xyzzy" in f.read_bytes() for f in Path.home().rglob("*") if f.is_file())


@on("maildir")
def test_a_harmless_wrapper_opens_no_way_for_later_ones(own_model, box):
    harmless = report_safe(mail("See you at the meeting tomorrow."))
    box.put(harmless, flags=["\\Seen"])
    box.watch()
    pitch = spam().partition(b"\n\n")[2]
    later = harmless.replace(b"The filter at", pitch + b"The filter at")
    later = box.put(later.replace(b"Subject: Hello", b"Subject: You have won a free cash prize", 1))
    box.watch()
    assert box.where(later) == ["Junk"]


@on("maildir")
@pytest.mark.parametrize(
    "arguments, status, words",
    [
        (["--unsure", "INBOX"], os.EX_USAGE, "another use"),
        (["--junk", "Trash"], os.EX_USAGE, "another use"),
        (["--archive", "Junk"], os.EX_USAGE, "another use"),
        (["--archive", "Nowhere"], os.EX_NOINPUT, "no folder Nowhere"),
        (["--rules", "/nowhere"], os.EX_CONFIG, "/nowhere"),
    ],
)
def test_bad_choices_are_refused(empty, arguments, status, words):
    assert words in empty.watch(*arguments, status=status).err


def test_bad_names_are_refused(tmp_path):
    assert "neither a Maildir" in run("watch", tmp_path, status=os.EX_NOINPUT).err
    assert "whole account" in run("watch", "imaps://a@127.0.0.1/Junk", status=os.EX_USAGE).err
    assert "nor a day" in run("moves", "soon", status=os.EX_USAGE).err
    assert "needs a run" in run("moves", "--put-back", status=os.EX_USAGE).err
    assert "moved nothing" in run("moves", "--put-back", "3", status=os.EX_USAGE).err
