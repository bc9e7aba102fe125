"""What the owner did, told from where mail merely lies."""

import random
import shutil
from pathlib import Path

import pytest

from spamnb.cli.update import report
from spamnb.learn import catch_up
from spamnb.mail.stamp import STATUS, stamp
from spamnb.sources.given import MOST_NAMED
from tests.samples import mail, maildir, sample

HAM, SPAM = sample("ham"), sample("spam")
ONE = mail("an unmistakable xylophone")


def move(file, folder):
    return file.rename(folder / "cur" / file.name)


def stamped(verdict, *messages):
    return [stamp(raw, [(STATUS, f"{verdict} probability=0.5")]) for raw in messages]


def test_what_is_named_is_vouched_for_and_bulk_is_not(learner, sweep):
    learner.update(ham=HAM[20 : 21 + MOST_NAMED], spam=[ONE])
    assert [learner.held(raw) for raw in (HAM[0], HAM[20], ONE)] == [
        ("ham", False),
        ("ham", False),
        ("spam", True),
    ]


def test_naming_what_is_known_vouches_for_it_once(learner, sweep):
    assert learner.update(ham=[HAM[0]]).plan.summary() == "confirmed 1"
    assert (learner.held(HAM[0]), learner.counts) == (("ham", True), (20, 20))
    assert not learner.update(ham=[HAM[0]]).plan.steps
    learner.undo()
    assert learner.held(HAM[0]) == ("ham", False)


def test_doubts_are_kept_and_told_until_the_owner_settles_them(
    learner, inbox, junk, monkeypatch, capsys
):
    def doubting_all_ham(cases, labels, settings, grounds, sent, fit=catch_up.fit):
        classifier, standings = fit(cases, labels, settings, grounds, sent)
        return classifier, [
            standing._replace(is_doubted=label == "ham" and not its.is_vouched)
            for standing, label, its in zip(standings, labels, grounds, strict=True)
        ]

    monkeypatch.setattr(catch_up, "fit", doubting_all_ham)
    report(learner.train(ham=[inbox, ONE], spam=[junk]), "spamnb review", quiet=False)
    said = capsys.readouterr().out
    assert "Doubted: 20 ham and 0 spam" in said
    assert "spamnb review" in said
    assert learner.update(ham=[HAM[0]]).doubted == {"ham": 19, "spam": 0}


def test_a_whole_folder_relabelled_is_no_move(learner, sweep, junk):
    learner.update(ham=[junk])
    assert learner.held(SPAM[0]) == ("ham", False)


@pytest.mark.parametrize("commands", ["one", "ham first", "spam first"])
def test_each_move_is_the_owners_word(commands, learner, sweep, inbox, junk):
    given = {"one": [{"ham": [inbox], "spam": [junk]}], "ham first": [{"ham": [inbox]}]}
    given["ham first"].append({"spam": [junk]})
    given["spam first"] = given["ham first"][::-1]
    [file] = maildir(inbox, [ONE])
    sweep()
    for folder, label in [(junk, "spam"), (inbox, "ham"), (junk, "spam")]:
        file = move(file, folder)
        for sources in given[commands]:
            learner.update(**sources)
        assert learner.held(ONE) == (label, True)


def test_what_was_held_back_and_then_rescued_does_not_wait(learner, sweep, inbox, junk):
    [file] = maildir(junk, stamped("spam", ONE), flags="")
    assert sweep().held_back == 1
    assert not learner.held(ONE)
    move(file, inbox)
    assert sweep().held_back == 0
    assert learner.held(ONE) == ("ham", True)


@pytest.mark.parametrize("verdict", ["spam", "ham", "unsure"])
def test_the_header_shows_a_move_where_delivery_files_by_it(verdict, learner, sweep, inbox, junk):
    maildir(inbox, stamped("ham", *HAM[20:30]))
    maildir(junk, stamped("spam", *SPAM[20:25]), flags="")
    sweep()
    folder, label = (inbox, "ham") if verdict == "spam" else (junk, "spam")
    maildir(folder, stamped(verdict, ONE), flags="")
    sweep()
    assert (learner.held(ONE), learner.held(HAM[20])) == ((label, True), ("ham", False))


@pytest.mark.parametrize("delivery", ["does not stamp", "does not file", "is flooded"])
def test_elsewhere_it_shows_nothing(delivery, learner, sweep, inbox, junk):
    if delivery == "does not file":
        maildir(inbox, stamped("ham", *HAM[20:40]) + stamped("spam", *SPAM[20:30]))
        maildir(junk, stamped("spam", *SPAM[30:35]))
    else:
        maildir(inbox, HAM[20:30])
        sweep()
    if delivery == "is flooded":
        maildir(inbox, stamped("ham", *(mail(f"filler {n}") for n in range(250))))
        maildir(junk, stamped("spam", *SPAM[20:40]))
    maildir(inbox, stamped("spam", ONE))
    sweep()
    assert learner.held(ONE) == ("ham", False)


@pytest.mark.parametrize("is_swept_first", [False, True])
@pytest.mark.parametrize("word", ["spam", "forget", "purge"])
def test_a_correction_stands(word, is_swept_first, learner, sweep, inbox, tmp_path, wait_days):
    [file] = maildir(inbox, [ONE])
    if is_swept_first:
        sweep()
    learner.update(**{"spam" if word == "spam" else "forget": [file]}, purge=word == "purge")
    expected = ("spam", True) if word == "spam" else None

    def stands(folder):
        outcome = learner.update(ham=[folder], spam=[folder / ".Junk"])
        return learner.held(ONE) == expected and not any(s.is_fault for s in outcome.skipped)

    assert stands(inbox)
    (inbox / "cur").rename(tmp_path / "away")
    (inbox / "cur").mkdir()
    assert stands(inbox)
    (tmp_path / "away").replace(inbox / "cur")
    assert stands(inbox)
    for start in (20, 40):
        wait_days(40)
        learner.update(spam=SPAM[start : start + 20])
    elsewhere = inbox.rename(tmp_path / "elsewhere")
    assert stands(elsewhere)
    maildir(tmp_path / "copies", [ONE])
    learner.update(ham=[tmp_path / "copies"])
    learner.update(ham=[ONE, *HAM[:MOST_NAMED]])
    assert stands(elsewhere)

    file = move(elsewhere / "cur" / file.name, elsewhere / ".Junk")
    for label in ("spam", "ham"):
        learner.update(ham=[elsewhere], spam=[elsewhere / ".Junk"])
        assert learner.held(ONE) == (label, True)
        file = move(file, elsewhere)


@pytest.mark.parametrize("seed", range(4))
def test_whatever_the_owner_did_last_holds(seed, learner, sweep, inbox, tmp_path):
    generator = random.Random(seed)
    labels = dict.fromkeys(HAM[:3], "ham")
    for night in range(30):
        folders = {"ham": inbox, "spam": inbox / ".Junk"}
        number = generator.randrange(3)
        [file] = inbox.glob(f"**/{number:05}.Maildir:*")
        act = generator.choice(["ham", "spam", "forget", "move", "move", "empty", "new path"])
        if act == "move":
            label = "spam" if file.parent.parent == inbox else "ham"
            move(file, folders[label])
            labels[HAM[number]] = label
        elif act == "empty":
            file.rename(tmp_path / "away")
            learner.update(ham=[inbox], spam=[folders["spam"]])
            (tmp_path / "away").rename(file)
        elif act != "new path":
            learner.update(**{act: [file]})
            labels[HAM[number]] = None if act == "forget" else act
        if act == "new path" or generator.random() < 0.1:
            inbox = inbox.rename(tmp_path / f"path {night}")
        learner.update(ham=[inbox], spam=[inbox / ".Junk"])
        assert {raw: (learner.held(raw) or [None])[0] for raw in labels} == labels


def test_so_it_does_against_a_copy_beside_the_one_that_was_moved(learner, sweep, inbox, junk):
    [file] = maildir(inbox, [ONE])
    sweep()
    file = move(file, junk)
    sweep()
    maildir(inbox / ".Archive", [ONE])
    learner.update(ham=[inbox / ".Archive"])
    assert learner.held(ONE) == ("spam", True)
    file.unlink()
    learner.update(ham=[inbox, inbox / ".Archive"], spam=[junk])
    assert learner.held(ONE) == ("spam", True)


def test_a_move_wins_even_if_no_sweep_saw_where_it_was_named(learner, sweep, inbox, junk):
    [file] = maildir(inbox, [ONE])
    learner.update(ham=[file])
    move(file, junk)
    sweep()
    assert learner.held(ONE) == ("spam", True)


def test_a_purge_outlasts_an_undo_but_not_the_owners_word(learner, sweep, inbox):
    maildir(inbox, [ONE])
    learner.update(forget=[ONE], purge=True)
    learner.undo()
    sweep()
    assert not learner.held(ONE)
    learner.update(ham=[ONE])
    assert learner.held(ONE) == ("ham", True)


def test_train_keeps_the_owners_word_where_it_agrees(learner, sweep, inbox, junk):
    learner.update(ham=[HAM[0], SPAM[0]])
    plan = learner.train(ham=[inbox], spam=[junk]).plan
    assert (learner.held(HAM[0]), learner.held(SPAM[0])) == (("ham", True), ("spam", False))
    assert +plan.unchanged == {"learned as given, against an earlier correction": 1}


@pytest.mark.parametrize("way", ["folder", "flag", "deletion"])
def test_spam_that_is_thrown_out_stops_being_ham(way, learner, inbox, junk):
    maildir(junk, SPAM[20:100])
    maildir(inbox / ".Trash", [])
    good = maildir(inbox, HAM[20:100])[:5]
    bad = maildir(inbox, SPAM[100:106])
    learner.train(ham=[inbox], spam=[junk])
    learner.update(ham=[bad[0]])
    for file in good + bad:
        if way == "folder":
            move(file, inbox / ".Trash")
        else:
            file.rename(f"{file}T") if way == "flag" else file.unlink()
    learner.update(ham=[inbox], spam=[junk])
    kept = [raw for raw in SPAM[100:106] if learner.held(raw)]
    assert kept == (SPAM[100:106] if way == "deletion" else SPAM[100:101])
    assert sum(bool(learner.held(raw)) for raw in HAM[20:25]) >= 4
    assert learner.counts[1] == 100


def test_an_inbox_thrown_out_whole_is_remembered(learner, sweep, inbox):
    shutil.move(inbox / "cur", inbox / "all")
    maildir(inbox, [])
    maildir(inbox / ".Trash", [])
    (inbox / "all").replace(inbox / ".Trash" / "cur")
    sweep()
    assert learner.counts[0] >= 17


def add_to_mbox(path, *messages):
    with path.open("ab") as file:
        file.writelines(b"From - Tue Mar 03 10:00:00 2026\n" + raw + b"\n" for raw in messages)


def test_thunderbird_keeps_what_was_moved_and_the_move_wins(learner, tmp_path):
    boxes = {"ham": tmp_path / "INBOX", "spam": tmp_path / "Junk"}
    sources = {label: [box] for label, box in boxes.items()}
    for box, messages in zip(boxes.values(), ([*HAM[:9], ONE, SPAM[0]], SPAM[:9]), strict=True):
        add_to_mbox(box, *messages)
        Path(f"{box}.msf").touch()
    assert not learner.train(**sources).skipped
    assert learner.held(SPAM[0]) == ("spam", False)
    for label in ("spam", "ham", "spam"):
        add_to_mbox(boxes[label], ONE)
        for _ in range(2):
            assert not learner.update(**sources).skipped
            assert (learner.held(ONE), learner.held(SPAM[0])) == ((label, True), ("spam", False))
