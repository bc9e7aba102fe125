"""Every folder says something: kept mail, Sent and the trash."""

import json

import pytest

from spamnb.sources.imap.names import Names
from tests.samples import sample
from tests.test_senders import letter, note, passed, sent
from tests.watch.boxes import DAY, OLD, Local, counts, ham, lesson, run, spam
from tests.watch.conftest import on
from tests.watch.test_servers import special

pytestmark = pytest.mark.usefixtures("either_ledger")

READ = ["\\Seen"]


def sweep(box, *options):
    return run("update", "--account", box.name, *options)


either = pytest.mark.parametrize("follow", [Local.watch, sweep])


def old(box, raw, folder, flags=READ):
    box.create(folder)
    return Local.put(box, raw, folder, flags, age=DAY)


@either
def test_each_folder_is_read_as_what_it_is_and_is_named(empty, follow):
    folders = "Other", "Lists.Chess", "&vPStANVo-", "Sent", "Drafts", "Junk.2019", "Phishing", "Tax"
    mail = [old(empty, raw, name) for raw, name in zip(sample("ham")[OLD:], folders, strict=False)]
    said = follow(empty.fill(), "--skip", "Tax").out
    assert list(map(lesson, mail)) == [*["ham"] * 3, "sent", *[None] * 4]
    assert counts() == {"ham": OLD + 3, "spam": OLD}
    uses = dict(line.strip().split(": ", 1) for line in said.splitlines() if line.startswith("  "))
    assert set(uses["good mail"].split(", ")) == {
        "INBOX",
        "Archive",
        "Other",
        "Lists.Chess",
        "보관함",
    }
    assert set(uses["not read"].split(", ")) == set(folders[4:])
    assert (uses["spam"], uses["whom you write to"]) == ("Junk", "Sent")


def test_a_folder_to_skip_must_be_there(empty):
    assert "no folder Tacks" in empty.watch("--skip", "Tacks", status=66).err


def test_other_peoples_folders_are_left_out():
    names = b"INBOX", b"INBOX.Work", b"user.ann", b"user.ann.Junk", b"Board"
    found = Names([([], b".", it) for it in names], {"INBOX.": True, "user.": False, "": False})
    assert [name for name, role in found.roles.items() if role] == ["INBOX", "INBOX.Work"]


def test_a_real_shared_folder_is_left_out(serve, tmp_path):
    shared = "namespace team {\ntype = public\nprefix = Team/\nseparator = /\n"
    shared += "location = maildir:~/team\n}\nnamespace {\ninbox = yes\nseparator = /\n}\n"
    box = serve(shared).fill()
    box.client.create_folder("Team/News")
    theirs = box.put(ham(), "Team/News", READ)
    assert "not read: Team/News" in box.watch().out and lesson(theirs) is None


@either
def test_all_mail_is_ham_less_what_was_sent_whatever_its_name(serve, follow):
    boxes = special("[Gmail]/Alles", "All") + special("[Gmail]/Raus", "Sent")
    box = serve(f"namespace {{\ninbox = yes\nseparator = /\n{boxes}}}\n").fill()
    archived, own = (old(box, raw, "[Gmail].Alles") for raw in (ham(), sent("lee@marsh.example")))
    old(box, own, "[Gmail].Raus")
    draft = box.put(sent("ann@far.example", "q2"), "[Gmail]/Alles", ["\\Draft", "\\Seen"])
    follow(box)
    assert [lesson(each) for each in (archived, own, draft)] == ["ham", "sent", None]
    # Sent may show a message only at the next pass.
    late = box.put(sent("bo@far.example", "q3"), "[Gmail]/Alles", READ)
    follow(box)
    box.put(late, "[Gmail]/Raus", READ)
    follow(box)
    assert lesson(late) == "sent" and counts()["ham"] == OLD + 1


def test_a_reply_to_what_was_just_sent_stays(box):
    box.create("Sent")
    box.put(sent("lee@marsh.example") + b"x" * 2**20, "Sent", READ)
    reply, other = box.put(letter("lee@marsh.example")), box.put(letter("x@evil.example"))
    box.watch()
    assert (box.where(reply), box.where(other)) == (["INBOX"], ["Junk"])


@on("maildir")
def test_the_first_run_is_shared_among_folders_and_senders(empty):
    busy = [note(f"u{n}@far.example", below="List-Id: <go.example>\n", number=n) for n in range(90)]
    letters = [note(f"p{n}@near.example", number=n) for n in range(10)]
    for number, raw in enumerate(letters[:5] + busy):
        empty.put(raw, "INBOX", READ, age=200 * DAY - number)
    for raw in letters[5:]:
        empty.put(raw, "Other", READ, age=300 * DAY)
    empty.watch("--newest", 40)
    assert counts()["ham"] == 40 and all(map(lesson, letters))
    empty.watch("--newest", 40)
    assert counts()["ham"] == 40
    empty.watch("--newest", 60)
    assert counts()["ham"] == 60


@either
def test_what_was_deleted_unopened_teaches_spam_from_the_first_run(empty, follow):
    for raw in sample("ham"):
        old(empty, raw, "INBOX")
    for raw in sample("spam")[:100]:
        old(empty, raw, "Trash", [])
    opened = old(empty, sample("spam")[100], "Trash")
    follow(empty)
    assert lesson(opened) is None and counts() == {"ham": 164, "spam": 100}
    assert run("classify", "--json", empty.source("Trash")).out.count('"verdict": "spam"') > 50


@either
def test_what_cannot_be_told_is_left_for_review_and_can_come_back(box, follow):
    text = "Your code is 1234. It is good for ten minutes."
    code = letter("id@shop.example", passed("shop.example"), text=text, subject="Subject: Code")
    box.put(code, "Trash")
    follow(box)
    found = map(json.loads, run("review", "--json", "--account", box.name).out.splitlines())
    [why] = [each["why"] for each in found if each["subject"] == "Code"]
    assert why.startswith("deleted unopened")
    again = box.put(code.replace(b"1234", b"5678"))
    box.watch()
    assert box.where(again) == ["INBOX"]
    box.move(code, "Trash", "INBOX")
    follow(box)
    assert lesson(code) == "ham"


@on("maildir")
def test_named_folders_learn_no_spam_from_the_trash(empty):
    deleted = empty.fill().put(spam(), "Trash")
    run("update", "--ham", empty.source("INBOX"), "--spam", empty.source("Junk"))
    assert lesson(deleted) is None


def test_a_move_of_unopened_mail_may_be_the_providers(box):
    unopened, opened = box.put(ham()), box.put(ham(), flags=READ)
    box.watch()
    for raw in (unopened, opened):
        box.move(raw, "INBOX", "Junk")
    box.watch()
    assert (lesson(unopened), lesson(opened)) == ("spam", "spam!")


@on("maildir")
@either
def test_junk_that_is_renamed_is_not_rescued(empty, follow):
    follow(empty.fill())
    empty.path("Junk").rename(empty.path("Evidence"))
    for _ in range(2):
        follow(empty)
        assert counts() == {"ham": OLD, "spam": OLD}


@on("maildir")
def test_a_sweep_of_a_watched_account_keeps_to_its_folders(empty):
    empty.fill(junk="Other").watch("--junk", "Other")
    sweep(empty)
    assert counts() == {"ham": OLD, "spam": OLD}


@on("maildir")
def test_train_reads_an_account_and_files_nothing(empty):
    empty.fill().put(spam(), "Trash")
    own, new = old(empty, sent("lee@marsh.example"), "Sent"), empty.put(spam())
    run("train", "--account", empty.name)
    assert (lesson(own), empty.where(new), counts()["spam"]) == ("sent", ["INBOX"], OLD + 1)
