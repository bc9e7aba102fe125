"""A sweep is a pass of watch that files nothing."""

import os
import random
from pathlib import Path

import pytest

from spamnb.store.ledger import open_ledger
from spamnb.store.location import Location, locate
from tests.samples import sample
from tests.watch.boxes import DAY, Local, lesson, run, spam
from tests.watch.conftest import on

FOLDERS = "INBOX", "Archive", "Junk", "Trash", "Other", "Sent", "Drafts"
FLAGS = "\\Seen", "\\Deleted", "$Junk", "$NotJunk", "Junk", "NonJunk"


def sweep(box, *options):
    return run("update", "--account", box.name, *options)


def held(model):
    with open_ledger(Location(str(model))) as ledger:
        return {key: (it.label, it.is_vouched) for key, it in ledger.latest().items() if it.label}


def act(box, generator, places, unused):
    """One thing that an owner or a mail program does."""
    deed = generator.choice(["arrive", "move", "move", "rewrite", "copy", "flag", "flag", "delete"])
    raw, folder = place = generator.choice(places)
    target = generator.choice(FOLDERS)
    if deed == "arrive":
        # Dated before the first run, so that watch files nothing either.
        places.append((box.put(unused.pop(), target, age=DAY), target))
    elif deed == "flag":
        box.flag(raw, folder, *generator.sample(FLAGS, generator.randrange(3)))
    elif (raw, target) not in places:
        if deed == "move":
            box.move(raw, folder, target)
        elif deed != "copy":
            box.delete(raw, folder)
        if deed != "copy":
            places.remove(place)
        if deed == "rewrite":
            raw = b"Thread-Index: %d\n%s" % (generator.getrandbits(32), raw)
        if deed in ("copy", "rewrite"):
            box.put(raw, target, age=DAY)
        if deed != "delete":
            places.append((raw, target))


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", 6))))
def test_any_history_gives_both_the_same_ledger(seed, tmp_path):
    generator, box = random.Random(seed), Local(tmp_path / "Maildir").fill()
    box.create("Sent"), box.create("Drafts")
    places = [(raw, "INBOX") for raw in sample("ham")[:4]]
    places += [(raw, "Junk") for raw in sample("spam")[:4]]
    unused = [*sample("ham")[70:90], *sample("spam")[70:90]]
    generator.shuffle(unused)
    watched, swept, mixed = (tmp_path / name / "model.json" for name in "abc")
    for _ in range(12):
        box.watch("--model", watched)
        sweep(box, "--model", swept)
        generator.choice([Local.watch, sweep])(box, "--model", mixed)
        assert held(watched) == held(swept) == held(mixed)
        for _ in range(4):
            act(box, generator, places, unused)
    assert any(is_vouched for _, is_vouched in held(swept).values())


@pytest.mark.parametrize("follow", [Local.watch, sweep])
@pytest.mark.parametrize("junk, good", [("$Junk", "$NotJunk"), ("Junk", "NonJunk")])
def test_keywords_and_a_move_that_adds_a_header_are_the_owners_word(empty, follow, junk, good):
    (flagged, moved), cleared = sample("ham")[:2], sample("spam")[0]
    follow(empty.fill())
    empty.flag(flagged, "INBOX", junk)
    empty.flag(cleared, "Junk", good)
    empty.delete(moved, "INBOX")
    rewritten = empty.put(b"Thread-Index: 1\n" + moved, "Junk", ["\\Seen"])
    follow(empty)
    lessons = [lesson(raw) for raw in (flagged, cleared, rewritten, moved)]
    assert lessons == ["spam!", "ham!", "spam!", None]


@on("maildir")
def test_a_mail_programs_own_filter_does_not_speak_for_the_owner(box):
    missed = box.put(spam(), age=DAY)
    box.watch()
    box.flag(missed, "INBOX", "NonJunk")
    box.watch()
    assert lesson(missed) == "ham"


def test_watch_takes_over_from_sweeps(empty):
    rescued = sample("spam")[0]
    sweep(empty.fill())
    empty.move(rescued, "Junk", "INBOX")
    empty.watch()
    new = empty.put(spam())
    sweep(empty)
    empty.watch()
    assert (lesson(rescued), empty.where(rescued), empty.where(new)) == (
        "ham!",
        ["INBOX"],
        ["Junk"],
    )
    assert not list(Path(locate().table).parent.glob("*.watch"))
