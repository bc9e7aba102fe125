"""Dovecot's own delivery agent and IMAP server, on pipes, with no daemon."""

import base64
import imaplib
import json
import re
import shlex

import pytest

from tests.recipes import sieve_names
from tests.serve.running import HAM, KOREAN_SPAM, SPAM

SCRIPTS = ("filter.sieve", "learn.sieve")


def on_the_wire(name):
    """A folder's name as IMAP writes it."""

    def shifted(run):
        code = base64.b64encode(run[0].encode("utf-16-be"), b"+,")
        return "&" + code.decode().rstrip("=") + "-"

    return '"' + re.sub("[^ -~]+", shifted, name) + '"'


@pytest.fixture
def settings(home, program):
    for script in SCRIPTS:
        home.install(f"dovecot/{script}")
    (home.path / "bin").mkdir()
    (home.path / "bin/spamnb").symlink_to(home.spamnb)
    ours = home.install("dovecot/95-spamnb.conf", {"/etc/dovecot/spamnb": home.path})
    main = home.path / "dovecot.conf"
    main.write_text(
        f"base_dir = {home.path}/run\nlog_path = /dev/stderr\nstats_writer_socket_path =\n"
        "ssl = no\nhostname = example.org\npostmaster_address = postmaster@example.org\n"
        f"mail_location = maildir:{home.path}/Maildir\n!include {ours}\n"
    )
    assert home.run(program("sievec"), "-c", main, home.path).stderr == b""
    return main


@pytest.fixture
def deliver(home, settings, program):
    agent = program("/usr/lib/dovecot/dovecot-lda")
    return lambda message: home.run(agent, "-c", settings, input=message)


@pytest.fixture
def move(home, settings, program):
    """Move the one message of a folder, as a mail reader would."""
    command = shlex.join(home.command(program("/usr/lib/dovecot/imap"), "-c", settings))

    def run(source, target):
        with imaplib.IMAP4_stream(command) as imap:
            imap.create(target)
            assert imap.select(source) == ("OK", [b"1"])
            assert imap.xatom("MOVE", "1", target)[0] == "OK"

    return run


@pytest.fixture
def gained(spamnb):
    """The ham and spam learned since the test began."""

    def count():
        spamnb("update", "--queue")
        return json.loads(spamnb("status", "--json").stdout)["messages"]

    before = count()
    return lambda: tuple(now - before[label] for label, now in sorted(count().items()))


def test_delivery_sorts_mail_and_leaves_it_unchanged(home, deliver):
    deliver(b"X-Spamnb-Status: spam forged\n" + HAM)
    deliver(KOREAN_SPAM)
    [inbox], [junk] = home.mail(), home.mail(".Junk")
    assert inbox.startswith(b"X-Spamnb-Status: ham ") and inbox.partition(b"\n")[2] == HAM
    assert junk.startswith(b"X-Spamnb-Status: spam ") and junk.partition(b"\n")[2] == KOREAN_SPAM


def test_the_users_own_script_still_runs_and_sees_the_verdict(home, deliver):
    (home.path / ".dovecot.sieve").write_text(
        'require ["fileinto", "mailbox"];\n'
        'if header :matches "X-Spamnb-Status" "ham *" { fileinto :create "Good"; }\n'
    )
    deliver(HAM)
    assert (len(home.mail()), len(home.mail(".Good"))) == (0, 1)


@pytest.mark.parametrize("missing", ["model", "spamnb"])
def test_delivery_loses_nothing(home, deliver, missing):
    getattr(home, missing).unlink()
    deliver(SPAM)
    [message] = home.mail()
    assert message.endswith(SPAM)


def test_moves_into_and_out_of_junk_teach(home, deliver, move, gained):
    deliver(HAM)
    move("INBOX", "Junk")
    assert gained() == (0, 1)
    move("Junk", "Archive")
    assert gained() == (1, 0)
    assert [message.endswith(HAM) for message in home.mail(".Archive")] == [True]


@pytest.mark.parametrize(
    "trash",
    [
        "Trash",
        "Deleted Items",
        "휴지통",
        "Papierkorb",
        "Éléments supprimés",
        "Удаленные",
        "垃圾桶",
        "INBOX.Corbeille",
        "Papierkorb.2025",
        "Mail.Kosz",
        "Нежелательная почта.2025",
        "Old spam",
    ],
)
def test_a_move_from_junk_to_trash_teaches_nothing(home, deliver, move, gained, trash):
    deliver(SPAM)
    move("Junk", on_the_wire(trash))
    assert (home.mail(".Junk"), gained()) == ([], (0, 0))


@pytest.mark.parametrize("junk", ["BULK", "垃圾箱", "INBOX.Courrier indésirable"])
def test_junk_may_have_another_name(deliver, move, gained, junk):
    deliver(HAM)
    move("INBOX", on_the_wire(junk))
    assert gained() == (0, 1)
    move(on_the_wire(junk), "INBOX")
    assert gained() == (1, 0)


@pytest.mark.parametrize("folder", ["INBOX", "Robin", "Архив"])
def test_a_move_from_junk_to_any_other_folder_teaches_ham(deliver, move, gained, folder):
    deliver(SPAM)
    move("Junk", on_the_wire(folder))
    assert gained() == (1, 0)


def test_the_recipe_has_the_folder_names_that_spamnb_knows():
    script = sieve_names.SCRIPT.read_text()
    assert script == sieve_names.renewed(script), "run python -m tests.recipes.sieve_names"
