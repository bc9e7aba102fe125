"""spamnb allow and spamnb block."""

import json
import os
import subprocess
from pathlib import Path

import pytest

import spamnb as api
from spamnb.classify import locate_rules
from tests.conftest import SPAMNB
from tests.samples import mail, maildir
from tests.serve.running import HAM, serving
from tests.test_senders import letter, note, passed
from tests.watch.boxes import Child, Local, run, unique

FAILED = "Authentication-Results: mx.example.net; dmarc=fail header.from=bank.example\n"


def ruled(raw):
    """The verdict, if a rule gave it."""
    with api.open() as model:
        result = model.classify(raw)
    return result.rule and result.verdict


def learn(label, folder, messages):
    maildir(folder, messages)
    run("update", f"--{label}", folder)


@pytest.fixture
def file():
    (path := Path(locate_rules().path)).parent.mkdir(parents=True)
    return path


@pytest.mark.parametrize(
    ("typed", "listed"),
    [
        ("Kim+Shop@Example.ORG", "kim+shop@example.org"),
        ('"Kim, Lee" <o\'kim@example.org>', "o'kim@example.org"),
        ("mailto:a#b@example.org", "a#b@example.org"),
        ("김@예시.한국", "김@xn--vv4b11d.xn--3e0b707e"),
        *((form, "example.org") for form in ("@example.org", "*@example.org", "*.Example.org.")),
    ],
)
def test_senders_are_added_listed_and_removed(own_model, typed, listed):
    raw = note(listed if "@" in listed else f"news@mail.{listed}")
    run("block", typed), run("block", typed)
    assert (run("block").out, run("allow").out, ruled(raw)) == (f"{listed}\n", "", "spam")
    run("allow", listed)
    assert (run("block").out, run("allow").out, ruled(raw)) == ("", f"{listed}\n", "ham")
    assert "not on the block list" in run("block", "--remove", typed, status=os.EX_USAGE).err
    run("allow", "--remove", typed)
    assert not ruled(raw)


@pytest.mark.parametrize(
    "typed", ["com", "co.kr", "", "a b", "a@b.org, c@d.org", "a@*.org", 'x"\nspam']
)
def test_what_is_not_one_sender_is_refused(typed, file):
    run("block", typed, status=os.EX_USAGE)
    assert not file.exists()


@pytest.mark.parametrize("policy", ["cost", "order", "conditions", "prevalence"])
def test_the_narrower_entry_wins(own_model, file, policy):
    file.write_text(f"settle by {policy}\n")
    run("allow", "example.org", "kim@shop.example.org")
    run("block", "shop.example.org", "lee@example.org")
    senders = "kim@example.org", "lee@example.org", "ads@shop.example.org", "kim@shop.example.org"
    assert [ruled(note(sender)) for sender in senders] == ["ham", "spam", "spam", "ham"]
    assert not ruled(note("kim@badexample.org"))


def test_the_users_own_rules_stay_and_a_broken_file_is_not_touched(file):
    own = '# 내 규칙\nblock a.org: spam if from "a.org" and attachments > 0\n'
    file.write_bytes(own.replace("\n", "\r\n").encode("utf-16"))
    run("block", "b.org"), run("block", "b.org", "--remove")
    assert file.read_text() == own
    file.write_text("spam if\n")
    assert "line 1" in run("block", "b.org", status=os.EX_CONFIG).err
    assert file.read_text() == "spam if\n"


def test_no_entry_is_lost_when_commands_run_at_once():
    children = [Child("block", f"{number}@example.org") for number in range(8)]
    for child in children:
        with child:
            assert child.wait().status == 0
    assert len(run("block").out.split()) == 8


@pytest.mark.parametrize("label", ["ham", "spam"])
@pytest.mark.parametrize("allowed", ["bank.example", "desk@bank.example"])
def test_an_allowed_sender_must_be_authenticated_as_before(own_model, tmp_path, label, allowed):
    sender, signed = "desk@bank.example", passed("bank.example")
    learn(label, tmp_path / "mail", [note(sender, signed, number=n) for n in range(3)])
    run("allow", allowed)
    assert ruled(letter(sender, signed)) == "ham"
    for above, below in [("", ""), (passed("evil.example"), ""), ("", signed), (FAILED, "")]:
        assert not ruled(letter(sender, above, below))
    assert not ruled(letter(f'"{sender}" <a@evil.example>', passed("evil.example")))


def test_a_sender_of_whom_nothing_is_known_only_must_not_fail(own_model):
    run("allow", "bank.example")
    assert ruled(letter("desk@bank.example")) == "ham"
    assert not ruled(letter("desk@bank.example", FAILED))


def test_accounts_that_share_a_model_each_have_their_servers_believed(own_model, tmp_path):
    sender, signed = "desk@bank.example", passed("bank.example")
    learn("ham", tmp_path / "mail", [note(sender, "", signed, number=n) for n in range(20)])
    elsewhere = [
        note("kim@example.com", number=n).replace(b"mx.example.net", b"mx.other.example")
        for n in range(20)
    ]
    learn("ham", tmp_path / "other", elsewhere)
    run("allow", sender)
    assert ruled(letter(sender, "", signed)) == "ham"
    assert not ruled(
        letter(sender, "", signed).replace(b"by mx.example.net", b"by mx.other.example")
    )


def test_a_block_holds_at_once_in_every_way_of_filtering(own_model, spamnb, tmp_path):
    def verdicts():
        shim = subprocess.run([SPAMNB.with_name("spamnb-bogofilter")], input=HAM)
        return [
            b"X-Spamnb-Status: spam" in spamnb("classify", "--filter", input=HAM).stdout,
            json.loads(spamnb("classify", "--json", "-", input=HAM).stdout)["verdict"] == "spam",
            server.verdict(HAM) == "spam",
            model.classify(HAM).verdict == "spam",
            shim.returncode == 0,
        ]

    sender = json.loads(spamnb("classify", "--json", "-", input=HAM).stdout)["from"]
    with api.open() as model, serving("--model", own_model, "--socket", tmp_path / "s") as server:
        assert not any(verdicts())
        run("block", sender)
        assert all(verdicts())
        Path(locate_rules().path).write_text("broken\n")
        assert model.classify(HAM).verdict == "spam"


def test_blocking_the_sender_of_most_kept_mail_does_not_stop_watch(tmp_path):
    box = Local(tmp_path / "Maildir")
    for number in range(20):
        box.put(unique(mail(f"News {number}")), flags=["\\Seen"], age=10**6)
    box.watch()
    run("block", "sender@example.com")
    new = [box.put(unique(mail(f"More news {number}"))) for number in range(12)]
    box.watch()
    assert [box.where(each) for each in new] == [["Junk"]] * 12
