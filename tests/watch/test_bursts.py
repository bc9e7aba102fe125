"""A model gone wrong stops the filing. No sender can."""

import os

import pytest

from tests.samples import BOTH, sample
from tests.watch.boxes import DAY, ham, korean_spam, logged, run, spam, unique
from tests.watch.conftest import on


@pytest.fixture
def wrong(tmp_path):
    """Options with which nearly everything is spam."""
    (tmp_path / "rules").write_text('spam if header "from" contains "@"\n')
    return "--rules", tmp_path / "rules"


def test_no_flood_of_spam_stops_it(box):
    for size in (25, 8, 8, 8):
        for _ in range(size):
            box.put(spam())
        box.watch()
    assert len(logged()) == 49


@on("maildir")
def test_nor_does_mail_that_a_sender_planted_beforehand(box, tmp_path):
    for _ in range(30):
        box.put(b"X-Planted: 1\n" + ham(), flags=["\\Seen"])
    box.watch()
    (tmp_path / "rules").write_text('spam if header "x-planted" contains "1"\n')
    for _ in range(20):
        box.put(spam())
    box.watch("--rules", tmp_path / "rules")
    assert len(logged()) == 20


def test_a_wrong_rule_stops_it_until_that_is_mended(own_model, box, wrong):
    good, bad = [box.put(ham()) for _ in range(12)], box.put(spam())
    assert "13 messages wait" in box.watch(*wrong, status=os.EX_TEMPFAIL).err
    assert logged() == []
    assert "filing has stopped" in run("status", "--check", status=os.EX_UNAVAILABLE).err
    box.watch()
    assert (box.where(good[0]), box.where(bad), len(logged())) == (["INBOX"], ["Junk"], 1)
    run("status", "--check")


@on("maildir")
def test_so_does_a_wrong_model(empty):
    for raw in sample("ham")[:20]:
        empty.put(unique(raw), age=DAY)
    run("train", *BOTH)
    empty.watch()
    run("update", "--spam", *empty.path("INBOX").glob("new/*"))
    for raw in sample("ham")[:20]:
        empty.put(unique(raw))
    assert "stopped moving mail" in empty.watch(status=os.EX_TEMPFAIL).err
    run("undo")
    empty.watch()
    assert logged() == []


@on("imap")
def test_it_is_noticed_though_mail_comes_a_few_at_a_time(box, wrong):
    for status in (0, 0, os.EX_TEMPFAIL):
        for _ in range(4):
            box.put(ham())
        box.watch(*wrong, status=status)
    assert len(logged()) == 8


@pytest.mark.parametrize("answer, place", [("move", "Junk"), ("leave", "INBOX")])
@on("maildir")
def test_the_owner_can_overrule_it(box, wrong, answer, place):
    burst = [box.put(spam()) for _ in range(30)]
    assert "30 messages wait" in box.watch(*wrong, status=os.EX_TEMPFAIL).err
    burst.append(box.put(spam()))
    assert "31 messages wait" in box.watch(*wrong, status=os.EX_TEMPFAIL).err
    box.watch(*wrong, "--burst", answer)
    assert box.where(burst[0]) == box.where(burst[-1]) == [place]
    later = box.put(korean_spam())
    box.watch(*wrong)
    assert box.where(later) == ["Junk"]
