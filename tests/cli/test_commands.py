import json
import os
import pty
import re
import shutil
import signal
import subprocess

import pytest

from spamnb import __version__
from spamnb.cli import COMMANDS
from tests.conftest import ROOT, SPAMNB
from tests.samples import BOTH, NEW, SAMPLE, json_lines, mail, maildir, sample, without_history

SPAM, HAM = NEW / "english-spam.eml", NEW / "korean-ham.eml"


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "160"}
    process = subprocess.Popen([SPAMNB, *arguments], stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    screen = b""
    with pytest.raises(OSError), open(ours, "rb", buffering=0) as terminal:
        while True:
            screen += terminal.read(4096)
    assert process.wait() == 0
    return screen.decode()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_examples_and_is_documented(name, spamnb):
    assert f"  spamnb {name}".encode() in spamnb(name, "--help").stdout
    assert f"spamnb {name}" in (ROOT / "docs" / "commands.md").read_text()


def test_version_and_completion(spamnb):
    assert spamnb("--version").stdout.decode() == f"spamnb {__version__}\n"
    assert b"_SPAMNB_COMPLETE" in spamnb("completion", "zsh").stdout
    asking = {
        "_SPAMNB_COMPLETE": "bash_complete",
        "COMP_WORDS": "spamnb train --cl",
        "COMP_CWORD": "2",
    }
    assert b"--classic" in spamnb(env=asking).stdout


def test_train_says_what_it_did_and_keeps_its_files_private(spamnb, tmp_path):
    (tmp_path / "empty.eml").touch()
    first = spamnb("train", "--ham", HAM, tmp_path / "empty.eml", "--spam", SPAM).stdout.decode()
    assert "Learned 1 ham and 1 spam" in first
    assert "Skipped 1: empty" in first
    assert b"Replaced a model of 1 ham and 1 spam" in spamnb("train", *BOTH).stdout
    folder = os.path.expanduser("~/.local/share/spamnb")
    assert {entry.stat().st_mode & 0o777 for entry in os.scandir(folder)} == {0o600}


def test_update_always_says_that_it_created_a_model_and_is_otherwise_quiet(spamnb):
    first = spamnb("update", "--quiet", "--ham", HAM)
    assert (first.stdout[:19], first.stderr) == (b"Created a new model", b"")
    for _ in range(2):
        done = spamnb("update", "--quiet", "--spam", "-", input=SPAM.read_bytes())
        assert (done.stdout, done.stderr) == (b"", b"")


def test_a_sweep_of_empty_maildirs_is_no_fault(spamnb, own_model, tmp_path):
    maildir(tmp_path / "Maildir", [])
    assert spamnb("update", "--quiet", "--ham", tmp_path / "Maildir").stderr == b""


def test_train_and_update_say_what_they_left_aside(spamnb, tmp_path):
    inbox = tmp_path / "Maildir"
    maildir(inbox, sample("ham")[:5])
    maildir(inbox / ".Junk", sample("spam")[:5])
    maildir(inbox / ".Junk", [b"X-Spamnb-Status: spam\n" + SPAM.read_bytes()], flags="")
    for name in (".Archive", ".Sent", ".Drafts", ".Trash", ".Trash.Old"):
        maildir(inbox / name, [])
    sources = ("--ham", inbox, "--spam", inbox / ".Junk")
    for command in ("train", "update"):
        said = spamnb(command, *sources).stdout.decode()
        assert f"Subfolders not read: {inbox}/.Archive. " in said
        assert "Held back: 1," in said
        assert "spamnb review" in said
    assert spamnb("update", "--quiet", *sources).stdout == b""


def test_settings_change_without_mail_and_can_be_undone(spamnb, own_model):
    before = without_history(own_model)
    spamnb("update", "--ham-loss", "2%")
    after = without_history(own_model)
    assert after["thresholds"]["spam"]["log_odds"] < before["thresholds"]["spam"]["log_odds"]
    assert b"Took back run 2" in spamnb("undo").stdout
    assert without_history(own_model) == before


def test_classify_in_a_pipe(spamnb, own_model):
    lines = json_lines(spamnb("classify", "--json", SPAM, HAM))
    assert [(line["source"], line["verdict"]) for line in lines] == [
        (str(SPAM), "spam"),
        (str(HAM), "ham"),
    ]
    first, *evidence = spamnb("classify", "--explain", SPAM).stdout.decode().splitlines()
    assert first == f"spam\t{lines[0]['probability']:.4f}\t{SPAM}"
    weights = [float(line.split("\t")[1]) for line in evidence]
    assert sum(weights) == pytest.approx(lines[0]["log_odds"], abs=0.1)


def test_the_table_alone_and_any_number_of_cores_give_the_same_scores(spamnb, own_model, tmp_path):
    boxes = SAMPLE / "ham.mbox", SAMPLE / "spam.mbox"
    expected = spamnb("classify", "--json", *boxes).stdout
    alone = shutil.copy(own_model, tmp_path / "alone.json")
    one_core = {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
    assert spamnb("classify", "--json", "--model", alone, *boxes, **one_core).stdout == expected
    spamnb("train", "--model", tmp_path / "one.json", *BOTH, **one_core)
    assert without_history(tmp_path / "one.json") == without_history(own_model)


def test_exit_codes_are_bogofilters(spamnb, own_model):
    for status, arguments in enumerate([[SPAM], [HAM], ["-"], ["absent"]]):
        spamnb("classify", "--exit-code", *arguments, input=b"zzyzx qqq", status=status)
    assert b"one message" in spamnb("classify", "--exit-code", SPAM, HAM, status=3).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["train", "--ham", "absent", "--spam", SPAM], 66, "absent"),
        (["train", "--ham", HAM, "--spam", "empty"], 65, "no spam in empty"),
        (["train", "--ham", "--spam", SPAM], 64, "--ham needs a path"),
        (["train"], 64, "name some mail"),
        (["train", *BOTH, "--ham-loss", "5"], 64, "write 5%"),
        (["update", "--spam", "empty"], 65, "no messages"),
        (["update", "--spam", SPAM, "absent"], 66, "absent"),
        (["update", "--forget", SPAM, "--ham", HAM], 64, "cannot be mixed"),
        (["classify", "empty"], 65, "no messages"),
        (["classify", "--model", "absent", SPAM], 66, "no model"),
        (["classify", "--model", "empty", SPAM], 65, "damaged"),
        (["update", "--model", "empty", "--spam", SPAM], 65, "damaged"),
        (["eval", "--ham", HAM], 65, "no spam"),
        (["undo", "9"], 64, "no run 9"),
        (["nonsense"], 64, "No such command"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_the_model(
    arguments, status, words, spamnb, own_model, tmp_path
):
    (tmp_path / "empty").touch()
    before = {file: file.read_bytes() for file in own_model.parent.iterdir()}
    done = spamnb(*arguments, status=status, cwd=tmp_path)
    assert re.fullmatch(f"spamnb: .*{words}.*\n", done.stderr.decode())
    assert {file: file.read_bytes() for file in own_model.parent.iterdir()} == before


def test_a_message_past_a_limit_is_learned_without_complaint(spamnb, own_model, tmp_path):
    maildir(tmp_path / "box", [mail("<p>" * 99_000, kind="text/html"), SPAM.read_bytes()])
    assert len(json_lines(spamnb("classify", "--json", tmp_path / "box"))) == 2
    assert spamnb("update", "--quiet", "--spam", tmp_path / "box").stderr == b""
    assert without_history(own_model)["messages"]["spam"] == len(sample("spam")) + 2


def test_mail_cannot_steer_the_terminal(own_model, tmp_path):
    file = tmp_path / "a\x1b]0;x\x07.eml"
    file.write_bytes(mail("text", "\x1b[2J[blink]:smile: \x9b1m\u202e"))
    screen = on_a_terminal("classify", "--explain", file)
    assert "\\x1b[2J[blink]:smile:" in screen
    assert not re.search("\x1b[^[]|\x1b\\[2J|[\x07\x9b\u202e]", screen)


def test_odd_paths_in_the_c_locale(spamnb, tmp_path):
    folder = tmp_path / os.fsdecode("받은 편지".encode() + b"\xff")
    maildir(folder, sample("ham")[:3])
    options = {"env": {"LANG": "C", "SPAMNB_MODEL": str(folder / "모델.json")}}
    spamnb("train", "--ham", folder, "--spam", SPAM, **options)
    assert len(spamnb("classify", folder, **options).stdout.splitlines()) == 3
    assert b"3 ham" in spamnb("status", **options).stdout


def test_a_closed_pipe_is_silent(own_model):
    process = subprocess.Popen([SPAMNB, "classify", *BOTH[1::2]], stdout=-1, stderr=-1)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_so_is_an_interrupt(own_model):
    command = [SPAMNB, "classify", *BOTH[1::2] * 300]
    process = subprocess.Popen(command, stdout=-1, stderr=-1, start_new_session=True)
    process.stdout.readline()
    os.killpg(process.pid, signal.SIGINT)
    assert (process.communicate()[1].strip(), process.returncode) == (b"", 130)


def test_status(spamnb, own_model):
    found = json.loads(spamnb("status", "--json").stdout)
    assert found["messages"] == {"ham": len(sample("ham")), "spam": len(sample("spam"))}
    assert (found["working"], found["chosen_by"], len(found["runs"])) == (True, "$SPAMNB_MODEL", 1)
    spamnb("update", "--forget", SAMPLE / "spam.mbox")
    assert b"learned no spam" in spamnb("status").stdout
    assert b"no model" in spamnb("status", "--model", "absent", status=66).stdout


@pytest.mark.parametrize(
    ("protocol", "tested"), [("online", 300), ("kfold", 300), ("holdout", 150), ("batches", 200)]
)
def test_eval(protocol, tested, spamnb, tmp_path):
    scores = tmp_path / "scores"
    done = spamnb("eval", *BOTH, "--protocol", protocol, "--json", "--scores", scores)
    lines = [json.loads(line) for line in scores.read_text().splitlines()]
    right = sum((line["log_odds"] > 0) == (line["label"] == "spam") for line in lines)
    assert (len(lines), json.loads(done.stdout)["accuracy"]) == (tested, right / tested)
    assert scores.stat().st_mode & 0o777 == 0o600
    assert not os.listdir(os.path.expanduser("~"))
    assert b"called unsure" in spamnb("eval", *BOTH, "--protocol", protocol).stdout


def test_a_table_of_attributes(spamnb, tmp_path):
    (tmp_path / "cases.csv").write_text("size,colour,label\n" + "1,red,yes\n9,blue,no\n" * 20)
    (tmp_path / "new.csv").write_text("colour,size\nred,1\nblue,9\n")
    assert b"20 ham and 20 spam" in spamnb("train", "--table", tmp_path / "cases.csv").stdout
    lines = json_lines(spamnb("classify", "--json", "--table", tmp_path / "new.csv"))
    assert [line["log_odds"] > 0 for line in lines] == [True, False]
    assert b"needs --table" in spamnb("classify", SPAM, status=64).stderr


def test_categories_that_look_like_numbers_stay_categories(spamnb, tmp_path):
    (tmp_path / "cases.csv").write_text("doors,label\n" + "2,yes\n4,no\nmore,no\n" * 20)
    (tmp_path / "new.csv").write_text("doors\n2\n4\n")
    spamnb("train", "--kind", "categorical", "--table", tmp_path / "cases.csv")
    lines = json_lines(spamnb("classify", "--json", "--table", tmp_path / "new.csv"))
    assert [line["log_odds"] > 0 for line in lines] == [True, False]
