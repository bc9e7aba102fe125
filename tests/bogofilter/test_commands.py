"""What is ours to decide: bulk answers, what registering teaches, and refusals."""

import os
import select
import shutil
import subprocess
import syslog
import tempfile
from pathlib import Path

import pytest

from spamnb.bogofilter import _run
from spamnb.bogofilter.options import Call
from tests.bogofilter.calls import HAM, OURS, SPAM, call, counts, mbox
from tests.samples import NEW, json_lines, mail, maildir, sample


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setenv("SPAMNB_MODEL", str(tmp_path / "model.json"))
    return tmp_path / "model.json"


def test_each_name_is_answered_before_the_next_is_read(own_model, tmp_path):
    odd = tmp_path / os.fsdecode("편지 1".encode() + b"\xff")
    odd.write_bytes(mbox(SPAM, SPAM))
    (tmp_path / "empty").touch()
    names = [odd, tmp_path / "absent", tmp_path / "empty", NEW / "korean-ham.eml"]
    with subprocess.Popen([OURS, "-T", "-b"], stdin=-1, stdout=-1, stderr=-1, bufsize=0) as process:
        for name, letter in zip(names, "SUUH", strict=True):
            process.stdin.write(bytes(name) + b"\n")
            assert select.select([process.stdout], [], [], 60)[0]
            answer = process.stdout.read(4096)
            assert answer.rsplit(b" ", 2)[:2] == [bytes(name), letter.encode()]
            assert answer.count(b"\n") == 1
        assert b"absent" in process.communicate()[1]
    assert process.returncode == 3


def test_names_that_end_in_nul_are_refused(own_model):
    assert b"one name a line" in call("-Tb", input=b"a\0b\0", status=3).stderr


def test_a_closed_stream_is_not_mistaken_for_the_model(own_model):
    assert call("-T", status=2, preexec_fn=lambda: os.close(0)).stdout == b"U 0.5\n"
    call("-pe", input=HAM, status=3, preexec_fn=lambda: os.close(1))


def test_the_scores_are_those_of_classify(own_model, spamnb):
    mailbox = mbox(*sample("ham") * 3, *sample("spam") * 3)
    theirs = json_lines(spamnb("classify", "--json", "/dev/stdin", input=mailbox))
    ours = [float(line) for line in call("-TTM", input=mailbox).stdout.split()]
    assert ours == pytest.approx([each["probability"] for each in theirs], abs=1e-4)


@pytest.mark.parametrize("options", ["-v", "-p"])
def test_the_users_rules_decide_even_with_no_model(options, tmp_path, monkeypatch):
    (tmp_path / "rules").write_text('spam if subject contains "prize"\n')
    monkeypatch.setenv("SPAMNB_RULES", str(tmp_path / "rules"))
    assert call(options, input=mail("hello", "prize")).stdout.startswith(b"X-Bogosity: Spam")
    call(options, input=mail("hello"), status=3)


@pytest.mark.parametrize("options", ["-v", "-p"])
def test_a_sites_model_serves_someone_with_none(options, sample_model, monkeypatch):
    monkeypatch.setenv("SPAMNB_BASE", str(sample_model))
    assert call(options, input=SPAM).stdout.startswith(b"X-Bogosity: Spam")


def test_one_message_is_the_owners_word_and_a_mailbox_is_not(table):
    one, two, three = sample("ham")[:3]
    call("-s", input=mbox(one))
    call("-s", input=mbox(two, three))
    call("-n", input=mbox(one, two, HAM))
    assert counts(table) == (2, 2)
    call("-Sn", input=mbox(one, three))
    assert counts(table) == (4, 0)


def test_many_named_files_are_bulk(table, tmp_path):
    files = maildir(tmp_path / "inbox", sample("ham")[:25])
    call("-s", "-I", files[0])
    call("-n", "-b", input=b"\n".join(map(bytes, files)))
    assert counts(table) == (24, 1)
    call("-Sn", "-B", tmp_path / "inbox")
    assert counts(table) == (25, 0)


def test_unregistering_touches_only_the_label_that_it_names(table):
    for options, message, expected in [
        ("-s", SPAM, (0, 1)),
        ("-s", SPAM, (0, 1)),
        ("-n", HAM, (1, 1)),
        ("-S", HAM, (1, 1)),
        ("-N", b"X-Bogosity: Ham\n" + HAM, (0, 1)),
        ("-Sn", SPAM, (1, 0)),
        ("-Ns", SPAM, (0, 1)),
    ]:
        call(options, input=message)
        assert counts(table) == expected


def test_a_mailbox_can_be_corrected_in_two_steps(table):
    mailbox = mbox(*sample("ham")[:3])
    for options, expected in (("-s", (0, 3)), ("-S", (0, 0)), ("-n", (3, 0))):
        call(options, input=mailbox)
        assert counts(table) == expected


def test_its_own_verdicts_teach_it_nothing(own_model, spamnb, tmp_path):
    before = {file: file.read_bytes() for file in own_model.parent.iterdir()}
    call("-u", input=HAM, status=1)
    filed = call("-uep", input=SPAM).stdout
    assert {file: file.read_bytes() for file in own_model.parent.iterdir()} == before
    maildir(tmp_path / "Junk", [filed], flags="")
    assert b"Held back: 1" in spamnb("update", "--spam", tmp_path / "Junk").stdout


@pytest.mark.parametrize("options", ["-n", "-T", "-sM"])
def test_a_word_list_is_refused(options, own_model, program, tmp_path):
    subprocess.run([program("bogofilter"), "-C", "-d", tmp_path, "-s"], input=SPAM, check=True)
    dump = subprocess.check_output([program("bogoutil"), "-d", tmp_path / "wordlist.db"])
    before = counts(own_model)
    for content in ((tmp_path / "wordlist.db").read_bytes(), dump):
        done = call(options, input=content, status=3)
        assert (done.stdout, b"train from your folders" in done.stderr) == (b"", True)
    assert counts(own_model) == before


@pytest.mark.parametrize(
    "options", ["-R", "-Q", "-H", "-vv", "-o 0.9", "-m0.1", "-c p", "--robx=1", "--spam-cutoff 1"]
)
def test_what_cannot_be_honoured_is_named(options):
    given = Call(options.split())
    assert f"cannot honour {options[:2]}" in given.problem
    assert not given.has("p")


def test_the_log_has_bogofilters_lines(table, monkeypatch):
    lines = []
    monkeypatch.setattr(syslog, "openlog", lambda *_: None)
    monkeypatch.setattr(syslog, "syslog", lambda _, text: lines.append(text))
    for options in ("-ln", "-l"):
        _run(Call([options, "-I", str(NEW / "english-ham.eml")]))
    assert lines[0].startswith("register-n, ")
    assert lines[1].startswith("X-Bogosity: Unsure, spamicity=0.500000")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act for another user")
def test_root_works_as_the_user_who_owns_the_model(readable_by_all):
    # Other users cannot enter pytest's own folders.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        home, secret = Path(folder, "home"), Path(folder, "secret")
        secret.write_bytes(SPAM)
        secret.chmod(0o600)
        home.mkdir()
        shutil.chown(home, 4321, 4321)
        call("-d", home, "-n", input=HAM)
        call("-d", home, "-s", input=mbox(*sample("spam")[:2]))
        call("-d", home, "-pe", "-O", home / "out", input=HAM)
        assert {file.stat().st_uid for file in home.iterdir()} == {4321}
        for options in ("-s", "-T", "-p"):
            done = call("-d", home, options, "-I", secret, status=3)
            assert (done.stdout, b"Permission denied" in done.stderr) == (b"", True)
