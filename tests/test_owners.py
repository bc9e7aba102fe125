"""A floor under `make bench-owners`, and what the owner of imperfect folders is shown."""

import json
import os
import random
import re
import select
import subprocess
from importlib import import_module

import pytest

from tests.conftest import ROOT, SPAMNB
from tests.samples import BOTH, json_lines, maildir, sample


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return import_module("owners")


@pytest.mark.parametrize(("owner", "least"), [("typical", 80), ("careless", 65), ("synced", 70)])
def test_it_does_not_decay(owner, least, benchmark, corpus, tmp_path):
    corpora, folders = benchmark.Corpora(corpus("enron3").parent, tmp_path), benchmark.folders
    mail = benchmark.with_headers(corpora, "enron3")[:2500]
    outcomes = folders.simulate(mail, folders.OWNERS[owner], folders.Spamnb(tmp_path), tmp_path, 7)
    lost, caught = benchmark.rates(outcomes)
    assert lost <= 0.6
    assert caught >= least


@pytest.fixture
def planted(corpus, spamnb, tmp_path):
    """An inbox of 800 with 20 spam in it, its Junk, and what train said of them."""
    folder = corpus("spamassassin")
    rows = [line.split() for line in (folder / "index").read_text().splitlines()]
    random.Random(0).shuffle(rows)
    ham, spam = (
        [(folder / path).read_bytes() for label, path in rows if label == wanted][:780]
        for wanted in ("ham", "spam")
    )
    strays = maildir(tmp_path / "inbox", spam[:20])
    maildir(tmp_path / "inbox", ham)
    maildir(tmp_path / "junk", spam[20:320])
    sources = ("--ham", tmp_path / "inbox", "--spam", tmp_path / "junk")
    return sources, set(map(str, strays)), spamnb("train", *sources).stdout.decode()


def test_review_finds_the_planted_spam(planted, spamnb):
    sources, strays, said = planted
    lines = json_lines(spamnb("review", "--json", *sources))
    assert len(strays & {line["source"] for line in lines[:25]}) >= 17
    assert lines[0].keys() >= {"verdict", "probability", "label", "why", "from", "subject"}
    assert lines[0]["why"].startswith("doubted")
    assert "@" in lines[0]["from"]

    status = json.loads(spamnb("status", "--json", "--check").stdout)
    assert status["messages"] == {"ham": 800, "spam": 300}
    assert f"Doubted: {status['doubted']['ham']} ham" in said
    assert status["doubted"]["ham"] >= 15
    assert status["held_out"]["spam_caught"] > 0.75


def test_on_a_terminal_one_key_settles_each(planted, spamnb):
    sources = planted[0]
    before = [line["source"] for line in json_lines(spamnb("review", "--json", *sources))]
    ours, theirs = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    screen = ""
    with subprocess.Popen([SPAMNB, "review", *sources], **streams) as process:
        for asked, key in enumerate("eskhq", 1):
            while screen.count("[q]uit?") < asked or select.select([ours], [], [], 0.3)[0]:
                assert select.select([ours], [], [], 60)[0], screen
                screen += os.read(ours, 2**16).decode(errors="replace")
            os.write(ours, key.encode())
        assert process.wait(60) == 0
    screen += os.read(ours, 2**16).decode(errors="replace")
    assert re.search(r"From .*Subject .*Folder +inbox.*Why +doubted.*Strongest signs", screen, re.S)
    assert "Settled 2 of" in screen

    spamnb("update", *sources)
    after = {line["source"] for line in json_lines(spamnb("review", "--json", *sources))}
    assert [source in after for source in before[:3]] == [False, True, False]
    assert json.loads(spamnb("status", "--json").stdout)["messages"] == {"ham": 799, "spam": 301}


def test_a_model_that_catches_next_to_nothing_is_not_working(spamnb, tmp_path):
    ham = sample("ham")
    maildir(tmp_path / "inbox", ham[::2])
    maildir(tmp_path / "junk", ham[1::2])
    spamnb("train", "--ham", tmp_path / "inbox", "--spam", tmp_path / "junk")
    assert b"Working       no" in spamnb("status").stdout
    assert b"next to no spam" in spamnb("status", "--check", status=69).stderr


def test_the_check_needs_a_model_that_can_learn(spamnb, own_model):
    spamnb("status", "--check")
    os.unlink(f"{own_model}.ledger")
    assert b"cannot learn" in spamnb("status", "--check", status=69).stderr


def test_eval_says_how_much_spam_would_reach_the_inbox(spamnb):
    confusion = json.loads(spamnb("eval", "--json", *BOTH).stdout)["confusion"]["spam"]
    missed = confusion["ham"] + confusion["unsure"]
    said = spamnb("eval", *BOTH).stdout.decode()
    assert f"{missed} of {sum(confusion.values())} spam would reach the inbox" in said


def test_a_model_that_began_with_an_empty_junk_folder_keeps_good_mail(corpus, spamnb, tmp_path):
    folder = corpus("spamassassin")
    rows = [line.split() for line in (folder / "index").read_text().splitlines()]
    ham, spam = (
        [folder / path for label, path in rows if label == wanted] for wanted in ("ham", "spam")
    )
    spamnb("update", "--ham", *ham[:1500])
    for start in range(0, 60, 10):
        spamnb("update", "--spam", *spam[start : start + 10])
    lost, caught = (
        [line["verdict"] for line in json_lines(spamnb("classify", "--json", *mail))].count("spam")
        for mail in (ham[-500:], spam[-200:])
    )
    assert lost <= 2
    assert caught >= 100
