"""The owner's doing is the truth. Ours never is."""

import os

import pytest

from spamnb.store.location import locate
from tests.samples import NEW, sample
from tests.watch.boxes import (
    DAY,
    OLD,
    Local,
    counts,
    days_later,
    ham,
    korean_spam,
    lesson,
    run,
    spam,
)
from tests.watch.conftest import on


def test_our_own_verdicts_wait_and_are_never_the_owners_word(box):
    junked, read, unread = box.put(spam()), box.put(ham()), box.put(ham())
    box.watch()
    assert counts() == {"ham": OLD, "spam": OLD}
    box.flag(read, "INBOX", "\\Seen")
    box.watch()
    assert [lesson(each) for each in (junked, read, unread)] == [None, "ham", None]
    box.watch(prepare=days_later(4))
    assert [lesson(each) for each in (junked, read, unread)] == ["spam", "ham", "ham"]


def test_a_move_either_way_is_the_owners_word_and_a_rescue_is_final(box):
    rescued, missed, old = box.put(spam()), box.put(ham(), flags=["\\Seen"]), sample("spam")[0]
    box.watch()
    box.move(rescued, "Junk", "INBOX")
    box.move(missed, "INBOX", "Junk")
    box.move(old, "Junk", "Archive")
    box.watch()
    assert [lesson(each) for each in (rescued, missed, old)] == ["ham!", "spam!", "ham!"]
    box.move(rescued, "INBOX", "Other")
    box.watch()
    box.move(rescued, "Other", "INBOX")
    box.watch("--backlog", prepare=days_later(4))
    assert box.where(rescued) == ["INBOX"] and lesson(rescued) == "ham!"
    assert counts() == {"ham": OLD + 2, "spam": OLD}


def test_a_move_by_append_counts_even_if_it_is_seen_half_way(box):
    message = box.put(spam())
    box.watch()
    for source, target, label in (("Junk", "INBOX", "ham!"), ("INBOX", "Junk", "spam!")):
        before = lesson(message)
        # It keeps its date.
        box.put(message, target, age=DAY)
        box.watch()
        assert box.where(message) == ["INBOX", "Junk"] and lesson(message) == before
        box.flag(message, source, "\\Deleted")
        box.watch()
        assert box.where(message) == ["INBOX", "Junk"] and lesson(message) == label
        box.delete(message, source)


@on("maildir")
def test_a_second_copy_is_not_rescued_when_junk_is_emptied(box):
    message = box.put(spam())
    box.watch()
    box.put(message, age=DAY)
    box.watch()
    box.delete(message, "Junk")
    box.watch(prepare=days_later(30))
    assert box.where(message) == ["INBOX"] and lesson(message) is None


@pytest.mark.parametrize("first_goes", ["before", "meanwhile", "after"])
def test_a_second_delivery_follows_the_first_and_is_no_correction(box, first_goes):
    # Dates have whole seconds.
    message = box.put(spam(), age=-1)
    box.watch()
    if first_goes == "before":
        box.delete(message, "Junk")
        box.watch()
    box.put(message, age=-3)
    if first_goes == "meanwhile":
        box.move(message, "Junk", "Trash")
    box.watch()
    assert "INBOX" not in box.where(message)
    if first_goes == "after":
        box.delete(message, "Junk")
    box.watch()
    assert lesson(message) is None
    box.move(message, "Junk", "INBOX")
    box.watch()
    assert "INBOX" in box.where(message) and lesson(message) == "ham!"


@pytest.mark.parametrize("flags, header", [(["\\Seen"], b""), ([], b"X-TUID: abcdefghijkl\n")])
def test_a_rescue_that_loses_its_date_is_no_second_delivery(box, flags, header):
    message = box.put(spam())
    box.watch()
    copy = box.put(header + message, flags=flags, age=-3)
    box.watch()
    box.delete(message, "Junk")
    box.watch()
    assert box.where(copy) == ["INBOX"] and lesson(message) == "ham!"


def test_a_rescue_by_a_program_that_rewrites_the_message(box):
    message = box.put(spam())
    box.watch()
    box.delete(message, "Junk")
    rewritten = box.put(b"Thread-Topic: x\n" + message + b"\n\n-- \n")
    box.watch()
    assert box.where(rewritten) == ["INBOX"] and lesson(rewritten) == "ham!"


@on("imap", "no-move", "maildir")
def test_keywords_are_the_owners_word_until_a_later_move(box):
    good, bad = sample("ham")[0], sample("spam")[0]
    box.flag(good, "INBOX", "\\Seen", "$Junk")
    box.flag(bad, "Junk", "\\Seen", "$NotJunk")
    cleared = box.put(spam(), flags=["$NotJunk"])
    box.watch()
    assert (lesson(good), lesson(bad), box.where(cleared)) == ("spam!", "ham!", ["INBOX"])
    box.flag(good, "INBOX", "\\Seen", "$NotJunk")
    box.watch()
    assert lesson(good) == "ham!"
    box.move(good, "INBOX", "Junk")
    box.watch()
    assert lesson(good) == "spam!"


@on("maildir")
def test_keywords_on_old_mail_may_be_another_filters(empty):
    missed = empty.fill().put(spam(), flags=["$NotJunk"], age=DAY)
    empty.watch()
    assert lesson(missed) == "ham"


def test_only_the_newest_are_learned_but_any_old_spam_can_be_rescued(empty):
    empty.fill().watch("--newest", 20)
    assert counts() == {"ham": 20, "spam": 20}
    assert [lesson(sample("ham")[n]) for n in (0, OLD - 1)] == [None, "ham"]
    oldest = sample("spam")[0]
    empty.delete(oldest, "Junk")
    empty.put(oldest)
    empty.watch("--newest", 20)
    assert empty.where(oldest) == ["INBOX"] and lesson(oldest) == "ham!"
    empty.watch()
    assert counts() == {"ham": OLD + 1, "spam": OLD - 1}


def test_spam_that_lay_in_the_inbox_is_forgotten_in_the_trash(empty):
    missed, good = empty.fill().put(spam(), flags=["\\Seen"], age=DAY), sample("ham")[11]
    junk = sample("spam")[0]
    empty.watch()
    assert lesson(missed) == "ham"
    for raw, source in ((missed, "INBOX"), (good, "INBOX"), (junk, "Junk")):
        empty.move(raw, source, "Trash")
    empty.watch()
    assert [lesson(each) for each in (missed, good, junk)] == [None, "ham", "spam"]


def test_a_nightly_sweep_does_not_take_our_moves_for_the_owners(box):
    sweep = "update", "--ham", box.source("INBOX"), "--spam", box.source("Junk")
    early = box.put(spam())
    run(*sweep)
    assert lesson(early) == "ham"
    late = box.put(korean_spam())
    box.watch("--rules", _rule_for_all())
    assert box.where(early) == box.where(late) == ["Junk"]
    run(*sweep)
    assert (lesson(early), lesson(late)) == ("spam", None)


def _rule_for_all():
    path = os.path.expanduser("~/rules")
    with open(path, "w") as file:
        file.write('spam if header "from" contains "@"\n')
    return path


@on("maildir")
def test_a_correction_by_hand_stands(box, tmp_path):
    message = box.put(ham())
    box.watch()
    (tmp_path / "it").write_bytes(message)
    run("update", "--spam", tmp_path / "it")
    box.move(message, "INBOX", "Archive")
    box.watch(prepare=days_later(4))
    assert lesson(message) == "spam!"


@on("maildir")
def test_where_delivery_files_by_our_header_a_rescue_shows_at_once(box):
    def stamped(verdict, raw):
        return b"X-Spamnb-Status: %s\n%s" % (verdict, raw)

    for _ in range(6):
        box.put(stamped(b"ham", ham()))
        box.put(stamped(b"spam", spam()), "Junk")
    rescued = box.put(stamped(b"spam", spam()))
    box.watch()
    assert box.where(rescued) == ["INBOX"] and lesson(rescued) == "ham!"
    assert counts() == {"ham": OLD + 1, "spam": OLD}


@on("maildir")
def test_a_lost_table_is_rebuilt_and_a_lost_ledger_makes_a_first_run(box):
    rescued = box.put(spam())
    box.watch()
    box.move(rescued, "Junk", "INBOX")
    box.watch()
    for files, label in ((["table"], "ham!"), (["table", "ledger"], "ham")):
        for name in files:
            os.unlink(getattr(locate(), name))
        box.watch()
        assert counts() == {"ham": OLD + 1, "spam": OLD} and lesson(rescued) == label
        assert box.where(rescued) == ["INBOX"]


@on("maildir")
@pytest.mark.parametrize("loss", ["train", "removal"])
def test_every_account_is_learned_again_when_the_model_is_replaced(box, tmp_path, loss):
    other = Local(tmp_path / "other")
    theirs = other.put(ham(), age=DAY)
    other.watch()
    rescued, forgotten = sample("spam")[:2]
    box.move(rescued, "Junk", "INBOX")
    box.watch()
    if loss == "train":
        run("train", "--ham", NEW / "korean-ham.eml", "--spam", NEW / "korean-spam.eml")
    else:
        os.unlink(locate().table)
        os.unlink(locate().ledger)
        run("update", "--ham", NEW / "korean-ham.eml", "--spam", NEW / "korean-spam.eml")
    (tmp_path / "it").write_bytes(forgotten)
    run("update", "--forget", tmp_path / "it")
    box.watch()
    other.watch()
    word = "ham!" if loss == "train" else "ham"
    assert [lesson(raw) for raw in (rescued, forgotten, theirs)] == [word, None, "ham"]
    assert counts() == {"ham": OLD + 3, "spam": OLD - 1}
    assert box.watch().out == ""
