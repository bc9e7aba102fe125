import pytest

import spamnb
from tests.sorting.conftest import letter
from tests.watch.boxes import DAY, Local, lesson, logged, run, unique

pytestmark = pytest.mark.usefixtures("either_ledger")

SORT = "--sort", "Other"


def classes():
    with spamnb.open() as model:
        return model.classes


@pytest.fixture
def box(empty):
    for kind, name in (("ham", "INBOX"), ("Receipts", "Other"), ("spam", "Junk")):
        for number in range(30):
            Local.put(empty, letter(kind, number), name, ["\\Seen"], age=100 * DAY)
    empty.watch(*SORT)
    return empty


def test_only_what_is_sure_is_moved_and_it_teaches_nothing_until_read(box):
    mixed = b"Subject: order lunch\n\ninvoice dinner\n"
    mail = [letter("Receipts", 99), letter("ham", 99), letter("spam", 99), mixed]
    mail = [box.put(unique(raw)) for raw in mail]
    before = box.contents()
    box.watch(*SORT)
    assert [box.where(raw) for raw in mail] == [["Other"], ["INBOX"], ["Junk"], ["INBOX"]]
    assert box.contents() == before
    assert classes() == {"Other": 30, "ham": 30, "spam": 30}
    box.flag(mail[0], "Other", "\\Seen")
    box.watch(*SORT)
    assert (lesson(mail[0]), classes()["Other"]) == ("ham", 31)


def test_the_owners_moves_are_learned_at_once_and_stand(box):
    receipt, note = box.put(unique(letter("Receipts", 99))), box.put(unique(letter("ham", 99)))
    box.watch(*SORT)
    box.move(receipt, "Other", "INBOX")
    box.move(note, "INBOX", "Other")
    box.move(letter("Receipts", 0), "Other", "INBOX")
    box.watch(*SORT)
    box.watch(*SORT)
    assert (box.where(receipt), box.where(note)) == (["INBOX"], ["Other"])
    assert (lesson(receipt), lesson(note)) == ("ham!", "ham!")
    assert classes() == {"Other": 30, "ham": 32, "spam": 30}


def test_a_move_can_be_rehearsed_and_put_back(box):
    receipt = box.put(unique(letter("Receipts", 99)))
    assert "Would move to Other" in box.watch(*SORT, "--dry-run").out
    box.watch(*SORT)
    [move] = logged()
    run("moves", "--put-back", move["run"])
    box.watch(*SORT)
    assert box.where(receipt) == ["INBOX"]


def test_without_the_option_nothing_is_sorted(box):
    receipt = box.put(unique(letter("Receipts", 99)))
    box.watch()
    assert box.where(receipt) == ["INBOX"]
    assert "another use" in box.watch("--sort", "Junk", status=64).err
    assert "no folder" in box.watch("--sort", "Typo", status=75).err
