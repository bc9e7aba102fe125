"""The queue and the refit that nobody waits for, with real processes."""

import os
import signal
import stat
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from spamnb.learn import catch_up, spawn_learner
from spamnb.learn.queued import learn_queue
from spamnb.models.base import Settings
from spamnb.store import files, queue
from spamnb.store.days import corrections_by_day
from spamnb.store.ledger import open_ledger
from spamnb.store.table import Table
from tests.samples import mail, sample

HAM, SPAM = sample("ham"), sample("spam")


def eventually(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def background_learners(learner):
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            words = file.read_bytes().split(b"\0")
            if bytes(learner.path) in words:
                found += [int(file.parent.name)] * (b"spamnb.learn.background" in words)
    return found


def last_refit(learner):
    with Table(str(learner.path)) as table:
        return table.provenance.refit


@pytest.mark.skipif(sys.platform != "linux", reason="finds the learner in /proc")
def test_after_its_learner_is_killed_a_bulk_move_is_learned_with_the_next_message(learner, spamnb):
    learner.train(ham=HAM[:20], spam=SPAM[:20])
    before = learner.path.read_bytes()
    with queue.taking(learner.location):
        for raw in SPAM[20:23]:
            done = spamnb("update", "--queue", "--spam", "-", "--model", learner.path, input=raw)
            assert done.stdout + done.stderr == b""
        folder = Path(f"{learner.path}.queue")
        assert {stat.S_IMODE(p.stat().st_mode) & 0o77 for p in (folder, *folder.iterdir())} == {0}
        for process in eventually(lambda: background_learners(learner)):
            os.kill(process, signal.SIGKILL)
        eventually(lambda: not background_learners(learner))
    assert len(queue.waiting(learner.location)) == 3
    spamnb("update", "--queue", "--spam", "-", "--model", learner.path, input=SPAM[23])
    eventually(lambda: not queue.waiting(learner.location) and not background_learners(learner))
    assert learner.counts == (20, 24)
    learner.undo()
    assert learner.path.read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="finds the children in /proc")
def test_a_caller_that_lives_on_is_left_no_child_to_wait_for(learner):
    children = Path("/proc/thread-self/children")
    before = set(children.read_text().split())
    queue.put(learner.location, "spam", "ann", SPAM[0])
    spawn_learner.send(learner.location)
    assert set(children.read_text().split()) <= before
    eventually(lambda: not queue.waiting(learner.location) and not background_learners(learner))
    assert learner.counts == (0, 1)


def test_the_last_move_wins_and_a_later_lesson_comes_after_it(learner, monkeypatch):
    learner.train(ham=HAM[:20], spam=SPAM[:20])
    for step, label in enumerate(["spam", "ham", "spam", "ham"]):
        monkeypatch.setattr(time, "time_ns", lambda step=step: 10**18 - step)
        queue.put(learner.location, label, "ann", HAM[30])
    queue.put(learner.location, "spam", "bo", HAM[31])
    queue.put(learner.location, "spam", "bo", b"\0" * 99)
    outcome = learner.update(ham=[HAM[31]], teacher="cy")
    assert learner.held(HAM[30]) == learner.held(HAM[31]) == ("ham", True)
    assert [run.teacher for run in learner.runs()[:2]] == ["cy", "ann, bo"]
    assert len(outcome.skipped) == 1
    assert not queue.waiting(learner.location)
    with open_ledger(learner.location) as ledger:
        assert sum(day["ham"] for day in corrections_by_day(ledger, 0).values()) == 2
        assert not corrections_by_day(ledger, time.time() + 1)


@pytest.mark.parametrize("removed", range(3))
def test_what_a_crash_leaves_in_the_queue_changes_nothing(removed, learner, monkeypatch):
    learner.train(ham=HAM[:20], spam=SPAM[:20])
    for label, raw in (("spam", HAM[30]), ("spam", SPAM[30]), ("ham", HAM[30])):
        queue.put(learner.location, label, "ann", raw)
    with monkeypatch.context() as patch:
        patch.setattr(queue, "remove", lambda at, paths, it=queue.remove: it(at, paths[:removed]))
        learn_queue(learner.location)
    learn_queue(learner.location)
    assert (learner.counts, len(learner.runs())) == ((21, 21), 2)


def test_queueing_loads_nothing_heavy_and_refuses_what_it_cannot_queue(learner, spamnb):
    command = ["update", "--queue", "--spam", "-", "--model", learner.path]
    with queue.next_learner_lock(learner.location):
        loaded = spamnb(*command, input=SPAM[0], env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert b"spamnb.store.queue" in loaded
    assert not [name for name in (b"click", b"sqlite3", b"spamnb.mail") if name in loaded]
    assert b"no message" in spamnb(*command, status=65).stderr
    assert b"--queue takes" in spamnb(*command, "--dry-run", status=64).stderr
    assert b"Learned 1 spam" in spamnb("update", "--queue", "--model", learner.path).stdout


@pytest.fixture
def large(learner, monkeypatch):
    monkeypatch.setattr(catch_up, "_SMALL", 0)
    learner.train(ham=HAM[:20], spam=SPAM[:10])
    return learner


def test_lessons_go_on_beside_a_refit_and_after_its_death(large, other):
    program = (
        "import sys; from spamnb.learn import catch_up; from spamnb.cli import run; "
        "catch_up.fit = lambda *_: (print(flush=True), input()); run(sys.argv[1:])"
    )
    command = [sys.executable, "-c", program, "update", "--ham-loss=1%", "--model", large.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as refit:
        assert refit.stdout.readline()
        large.update(spam=[SPAM[10]])
        assert (large.counts, last_refit(large)) == ((20, 11), 1)
        refit.kill()
    large.update(spam=[SPAM[11]])
    assert large.counts == (20, 12)
    eventually(lambda: last_refit(large) == 4 and not files.is_being_refitted(large.location))
    other.train(Settings(ham_loss=0.01), ham=HAM[:20], spam=SPAM[:12])
    assert large.table == other.table


def test_a_lesson_that_comes_during_a_refit_is_in_its_table(large, monkeypatch):
    def fit_and_be_overtaken(*arguments, fit=catch_up.fit):
        monkeypatch.setattr(catch_up, "fit", fit)
        large.update(spam=[mail("a latecomer")])
        return fit(*arguments)

    monkeypatch.setattr(catch_up, "fit", fit_and_be_overtaken)
    monkeypatch.setattr(spawn_learner, "send", lambda _: None)
    large.update(forget=[HAM[0]])
    assert (large.counts, last_refit(large)) == ((19, 11), 2)
    assert "latecomer" in large.path.read_text()
