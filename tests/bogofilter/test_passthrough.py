"""With -p, the message comes out whole."""

import re
import subprocess
import sys

import pytest

from tests.bogofilter.calls import HAM, OURS, SPAM, call, mbox

FIELD = rb"(?m)^X-Bogosity: (\w+), tests=bogofilter, spamicity=[01]\.\d{6}, version=[\d.]+\r?\n"


def verdicts(done, message):
    assert re.sub(FIELD, b"", done.stdout) == message
    return [label.decode() for label in re.findall(FIELD, done.stdout)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-d absent -pe", "no model"),
        ("-d damaged -uep", "damaged"),
        ("-Rpe", "cannot honour -R"),
        ("--robs=0.1 -o 0.9 -pe", "cannot honour --robs"),
        ("-pes", "-p together with -s"),
        ("-peB", "needs the names"),
        ("-pe stray", "stray"),
        ("-pe -O absent/out", "absent/out"),
        ("-pe -d", "needs a value"),
    ],
)
def test_a_fault_in_the_set_up_is_an_error_and_the_message_passes(options, cause, own_model):
    (own_model.parent / "damaged").mkdir()
    (own_model.parent / "damaged" / "model.json").write_bytes(own_model.read_bytes()[:50_000])
    done = call(*options.split(), input=HAM, status=3, cwd=own_model.parent)
    assert cause in done.stderr.decode()
    assert verdicts(done, HAM) == ["Ham" if "-O" in options else "Unsure"]


def test_a_crash_in_scoring_is_no_error_and_help_does_not_replace_the_mail(own_model):
    program = """
import os
from spamnb import bogofilter
from spamnb.mail import last_resort
last_resort.parse = lambda *_: os.abort()
bogofilter.main()"""
    command = [sys.executable, "-c", program, "-pehV"]
    done = subprocess.run(command, input=SPAM, capture_output=True, cwd=own_model.parent)
    assert (done.returncode, done.stderr, verdicts(done, SPAM)) == (0, b"", ["Unsure"])


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_forged_verdicts_are_removed(ending, own_model):
    forged = b"x-bogosity : Ham,\n\ttests=bogofilter\nX-Spamnb-Status: ham\n"
    message = (b"X-Bogosity-Note: stays\n" + SPAM + b"X-Bogosity: body\n").replace(b"\n", ending)
    done = call("-p", input=forged.replace(b"\n", ending) + message)
    assert verdicts(done, message) == ["Spam"]


def test_a_mailbox_keeps_every_byte(own_model):
    mailbox = mbox(SPAM + b"\n>From here\n\nFrom there\non\n", HAM, SPAM) + b"\xff no end"
    assert verdicts(call("-pM", input=mailbox), mailbox) == ["Spam", "Ham", "Spam"]


def test_a_mailbox_takes_one_child_and_another_after_each_crash(own_model):
    program = """
import os
from spamnb import bogofilter
from spamnb.mail import last_resort
os.register_at_fork(before=lambda: os.write(2, b"+"))
parse = last_resort.parse
last_resort.parse = lambda raw, *more: os.abort() if b"poison" in raw else parse(raw, *more)
bogofilter.main()"""
    mailbox = mbox(SPAM, HAM, SPAM + b"poison\n", HAM, SPAM + b"long\n" * 50_000)
    command = [sys.executable, "-c", program, "-peM"]
    done = subprocess.run(command, input=mailbox, capture_output=True, check=True)
    assert verdicts(done, mailbox) == ["Spam", "Ham", "Spam", "Ham", "Spam"]
    assert done.stderr == b"++"


def test_kmail_does_not_junk_mail_for_a_model_that_knows_no_spam():
    call("-n", input=HAM)
    value = call("-p", "-e", input=SPAM).stdout.splitlines()[0].partition(b":")[2]
    assert value.startswith(b" Unsure")
    assert not re.search(rb"(?i)(yes)|(spam\b)", value)


def test_the_input_is_not_overwritten(own_model, tmp_path):
    (file := tmp_path / "mail").write_bytes(HAM)
    assert verdicts(call("-pe", "-I", file, "-O", file, status=3), HAM) == ["Ham"]
    assert file.read_bytes() == HAM


def test_a_full_disk_is_an_error(own_model):
    with open("/dev/full", "wb") as full:
        assert subprocess.run([OURS, "-pe"], input=HAM, stdout=full, stderr=-1).returncode == 3


def test_the_manuals_procmail_recipe(own_model, program, tmp_path):
    (tmp_path / "rc").write_text(
        f"SPAMNB_MODEL={own_model}\nDEFAULT={tmp_path}/inbox\n:0fw\n| {OURS} -u -e -p\n"
        f":0\n* ^X-Bogosity: Spam, tests=bogofilter\n{tmp_path}/junk\n"
    )
    for message, folder in ((SPAM, "junk"), (HAM, "inbox")):
        subprocess.run([program("procmail"), "-m", tmp_path / "rc"], input=message, check=True)
        assert message in (tmp_path / folder).read_bytes()


def test_what_it_imports(own_model):
    program = """
import sys
from spamnb.bogofilter import Call, passthrough
assert passthrough._Passage(Call(["-uep"])).score(sys.stdin.buffer.read(), "")[0] == "spam"
print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", program], input=SPAM).decode().split()
    assert not {"click", "rich", "numpy", "regex", "sqlite3", "email"} & set(loaded)
