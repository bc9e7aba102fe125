"""Real processes, killed, starved and crowded. `make faults` runs these at full size."""

import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from spamnb.learn.recovery import repair
from spamnb.store.location import Location
from tests.conftest import SPAMNB
from tests.samples import BOTH, NEW, SAMPLE, json_lines, mail, without_history

ROUNDS = int(os.environ.get("FAULT_ROUNDS", "12"))
MESSAGE = NEW / "english-spam.eml"


def start_writing(command, folder):
    """Start a command, and wait until it has changed something in the model's folder."""

    def state():
        with suppress(FileNotFoundError):
            return {file: file.stat().st_mtime_ns for file in folder.iterdir()}

    before = state()
    process = subprocess.Popen([SPAMNB, *command], stdout=subprocess.DEVNULL)
    while state() == before:
        assert process.poll() is None or state() != before, "it wrote nothing"
        time.sleep(0.0005)
    return process


def test_kill_at_any_moment_leaves_the_old_model_or_the_new(spamnb, own_model, tmp_path):
    spamnb("update", "--ham", NEW / "korean-ham.eml")
    saved = shutil.copytree(own_model.parent, tmp_path / "saved")
    old = without_history(own_model)

    def restore():
        shutil.rmtree(own_model.parent)
        shutil.copytree(saved, own_model.parent)

    def kill(command, seconds):
        """A command that ends before the kill is tried again, and killed sooner."""
        for attempt in range(20):
            process = start_writing(command, own_model.parent)
            time.sleep(seconds / 2**attempt)
            process.kill()
            if process.wait() == -signal.SIGKILL:
                return
            assert process.returncode == 0
            restore()
        pytest.fail(f"no kill of {command} landed")

    trials = []
    for command in (["train", "--kind=bernoulli", *BOTH], ["update", "--spam", MESSAGE], ["undo"]):
        process, started = start_writing(command, own_model.parent), time.monotonic()
        assert process.wait() == 0
        trials.append((command, time.monotonic() - started, without_history(own_model)))
        restore()
    generator = random.Random(0)
    for number in range(ROUNDS):
        command, seconds, new = trials[number % 3]
        kill(command, seconds * generator.random())
        assert without_history(own_model) in (old, new)
        spamnb("update", "--ham", SAMPLE / "ham.mbox")
        assert without_history(own_model) in (old, new)
        assert b"behind" not in spamnb("status").stdout
        mended = own_model.read_bytes()
        repair(Location(str(own_model)))
        assert own_model.read_bytes() == mended
        restore()


def test_a_crowd_of_learners_all_count_and_readers_never_fail(spamnb, own_model, tmp_path):
    before = without_history(own_model)["messages"]["spam"]
    learners = []
    for number in range(ROUNDS):
        (tmp_path / "mail").write_bytes(mail(f"bulk move {number}"))
        with (tmp_path / "mail").open() as message:
            command = [SPAMNB, "update", "--quiet", "--spam", "-"]
            learners.append(subprocess.Popen(command, stdin=message, stderr=subprocess.PIPE))
        (tmp_path / "mail").unlink()
    while any(learner.poll() is None for learner in learners):
        assert json_lines(spamnb("classify", "--json", MESSAGE))[0]["log_odds"]
    assert {(learner.returncode, learner.communicate()[1]) for learner in learners} == {(0, b"")}
    assert without_history(own_model)["messages"]["spam"] == before + ROUNDS


def test_a_crowd_can_create_the_model(tmp_path):
    command = [SPAMNB, "update", "--model", tmp_path / "new" / "model.json", "--spam"]
    learners = [subprocess.Popen([*command, file]) for file in NEW.iterdir()]
    assert [learner.wait() for learner in learners] == [0] * 4
    assert without_history(tmp_path / "new" / "model.json")["messages"]["spam"] == 4


@pytest.mark.parametrize("room", ["for neither", "for the ledger"])
def test_with_no_room_the_old_model_stays_whole(room, spamnb, own_model):
    before = own_model.read_bytes()
    limit = 1000 if room == "for neither" else len(before) - 1000
    done = spamnb(
        *("update", "--spam", MESSAGE),
        status=73,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert done.stderr.startswith(b"spamnb: cannot write")
    assert own_model.read_bytes() == before
    assert not list(own_model.parent.glob("*.new"))
    assert b"137 spam" in spamnb("update", "--spam", MESSAGE).stdout


def test_so_it_does_in_a_read_only_folder(own_model, program):
    before = own_model.read_bytes()
    own_model.parent.chmod(0o500)
    # Root must give up its right to ignore permissions.
    prefix = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    done = subprocess.run([*prefix, SPAMNB, "update", "--spam", MESSAGE], capture_output=True)
    own_model.parent.chmod(0o700)
    assert (done.returncode, done.stderr[:20]) == (73, b"spamnb: cannot write")
    assert own_model.read_bytes() == before


@pytest.mark.parametrize(
    "fault", ["missing", "garbage", "truncated", "another model's", "older", "newer"]
)
def test_without_its_ledger_a_table_classifies_and_is_never_lost(
    fault, spamnb, own_model, tmp_path
):
    ledger = Path(f"{own_model}.ledger")
    older = ledger.read_bytes()
    spamnb("update", "--spam", MESSAGE)
    before = own_model.read_bytes()
    if fault == "missing":
        ledger.unlink()
    elif fault == "another model's":
        spamnb("update", "--model", tmp_path / "other", "--spam", MESSAGE)
        shutil.copy(tmp_path / "other.ledger", ledger)
    elif fault == "newer":
        with closing(sqlite3.connect(ledger)) as database:
            database.execute("PRAGMA user_version = 99")
    else:
        ledger.write_bytes(
            {"garbage": b"?" * 9000, "truncated": older[:20_000], "older": older}[fault]
        )
    assert b"ledger" in spamnb("update", "--ham", MESSAGE, status=65).stderr
    for command in ("undo", "repair"):
        assert b"ledger" in spamnb(command, status=66 if fault == "missing" else 65).stderr
    assert own_model.read_bytes() == before
    assert spamnb("classify", MESSAGE).stdout.startswith(b"spam")
    spamnb("train", *BOTH)
    [kept] = own_model.parent.glob("model.json.before-*")
    assert kept.read_bytes() == before


def test_a_table_from_a_newer_version_is_left_alone(spamnb, own_model):
    newer = own_model.read_bytes().replace(b'"format": 2', b'"format": 3')
    own_model.write_bytes(newer)
    for command in (["classify", MESSAGE], ["update", "--spam", MESSAGE], ["undo"], ["repair"]):
        assert b"newer spamnb" in spamnb(*command, status=65).stderr
    assert own_model.read_bytes() == newer


@pytest.mark.parametrize("fault", ["missing", "older", "reformatted"])
def test_the_next_update_mends_the_table(fault, spamnb, own_model):
    older = own_model.read_bytes()
    spamnb("update", "--spam", MESSAGE)
    spamnb("update", "--ham", NEW / "korean-ham.eml")
    expected = without_history(own_model)
    spamnb("undo")
    if fault == "missing":
        own_model.unlink()
    else:
        own_model.write_bytes(
            older if fault == "older" else json.dumps(json.loads(own_model.read_bytes())).encode()
        )
    spamnb("update", "--ham", NEW / "korean-ham.eml")
    assert without_history(own_model) == expected


def test_repair_mends_a_damaged_one(spamnb, own_model):
    whole = own_model.read_bytes()
    own_model.write_bytes(whole[:9999])
    spamnb("repair")
    assert own_model.read_bytes() == whole
