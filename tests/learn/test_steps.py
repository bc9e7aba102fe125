"""Learning in little memory gives what learning with everything at hand would."""

import json
import random

import pytest

from spamnb.learn import catch_up, steps
from spamnb.learn.recovery import repair
from spamnb.models.base import Settings
from spamnb.models.counting import spill
from spamnb.store.ledger import open_ledger
from spamnb.store.rendering import render
from spamnb.store.table import Table
from tests.samples import mail, maildir, sample

HAM, SPAM = sample("ham"), sample("spam")
EDGES = [mail("!", subject=""), mail("힣힣 힣", subject="힣")]


def counts(table):
    return {token: row[:2] for token, row in table["table"].items()}


@pytest.mark.parametrize("classic", [False, True])
@pytest.mark.parametrize("kind", ["multinomial", "bernoulli"])
def test_spliced_rows_are_those_of_the_whole_table(kind, classic, learner, monkeypatch):
    monkeypatch.setattr(catch_up, "refit_is_due", lambda *_: False)
    learner.train(Settings(kind, classic), ham=HAM[:15], spam=SPAM[:15])
    with Table(str(learner.path)) as table:
        whole, made = table.resume(), table.provenance
    generator = random.Random(0)
    for raw in generator.choices([*EDGES, HAM[0], HAM[20], SPAM[20]], k=10):
        learner.update(**{generator.choice(["ham", "spam"]): [raw]})
    with open_ledger(learner.location) as ledger:
        known = ledger.known(1)
        for change in ledger.changes(1):
            [case] = ledger.cases([change])
            if before := known.get(change.identity):
                whole.unlearn(case, before.label, before.standing, before.grounds)
            assert whole.learn(case, change.label, change.grounds) == change.standing
            known[change.identity] = change
        assert ledger.count_known() == whole.messages
    expected, found = json.loads(b"".join(render(whole, made))), learner.table
    assert list(counts(found).items()) == list(counts(expected).items())
    assert found["parameters"] == expected["parameters"]
    assert found.get("senders") == expected.get("senders")
    for token in filter(None, case.tokens.decode().split("\n")):
        assert found["table"].get(token) == expected["table"].get(token)

    stepped = learner.path.read_bytes()
    monkeypatch.setattr(steps, "_BATCH_BYTES", 1)
    repair(learner.location)
    assert learner.path.read_bytes() == stepped


@pytest.mark.parametrize("settings", [Settings(), Settings(classic=True, top_tokens=50)])
def test_a_refit_that_overflows_memory_gives_the_same(settings, learner, other, monkeypatch):
    learner.train(settings, ham=HAM[:20], spam=SPAM[:20])
    monkeypatch.setattr(spill, "_HELD", 1000)
    other.train(settings, ham=HAM[:20], spam=SPAM[:20])
    assert learner.table == other.table


@pytest.mark.parametrize("new_ledger", ["sqlite"], indirect=True)
def test_a_lesson_asks_no_more_of_a_larger_ledger(learner, other, monkeypatch, wait_days):
    def instructions(model, size):
        texts = {c: [mail(f"{c} {n}") for n in range(size)] for c in ("ham", "spam")}
        for label, messages in texts.items():
            dated = [
                b"Date: 1 Jan %d 10:00 +0000\n" % (2020 - n % 50) + m
                for n, m in enumerate(messages)
            ]
            maildir(model.folder / label, dated)
        model.train(Settings(keep_at_least=1), **{c: [model.folder / c] for c in texts})
        wait_days(731)
        model.update(spam=[SPAM[0]])
        taken = []
        with monkeypatch.context() as patch:
            patch.setattr(catch_up, "refit_is_due", lambda *_: False)
            model.update(spam=[SPAM[1]])

            def counting(self, database):
                self.database = database
                database.set_progress_handler(lambda: taken.append(1), 1)

            patch.setattr(catch_up.Ledger, "__init__", counting)
            assert "aged out 1" in model.update(spam=[SPAM[2]]).plan.summary()
        return len(taken)

    # A scan takes at least three for each message.
    assert instructions(other, 500) - instructions(learner, 100) < 3 * 800


def test_a_nightly_sweep_is_quiet_about_a_copy_in_both_folders(learner, inbox, junk, spamnb):
    maildir(junk, HAM[:1])
    command = ["update", "--ham", inbox, "--spam", junk, "--model", learner.path]
    assert b"both ham and spam" in spamnb(*command).stderr
    done = spamnb(*command, "--quiet")
    assert done.stdout + done.stderr == b""
