"""From an address to a service, and back to nothing."""

import email
import email.policy
import os
import re
import shlex
import stat
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from benchmarks.dovecot import PASSWORD, USER
from spamnb import remembered
from spamnb.setup import records as stored
from tests.samples import mail, sample
from tests.setup.network import autoconfig
from tests.setup.terminal import converse
from tests.watch.boxes import (
    DAY,
    OLD,
    Local,
    counts,
    ham,
    korean_spam,
    lesson,
    logged,
    run,
    spam,
    unique,
    until,
)

PASSWORD_IS, DIGEST, SERVICE = r"Password for .*: ", r"once a week\? ", r"as a service\? "
SUSPECTS, IN_A_FILE = r"one key each\? ", r"Write it to .*\? \[y/N\]"


def files_at_home():
    return sorted(str(it.relative_to(Path.home())) for it in Path.home().rglob("*") if it.is_file())


def unit():
    return Path.home() / ".config/systemd/user/spamnb-accounts.service"


@contextmanager
def as_systemd_would():
    """With only the unit's own variables, and those that a user's manager has."""
    text = unit().read_text()
    settings = (shlex.split(line)[0].split("=", 1) for line in re.findall("Environment=(.*)", text))
    usual = {name: os.environ.get(name, "") for name in ("HOME", "DBUS_SESSION_BUS_ADDRESS")}
    command = shlex.split(re.search("ExecStart=(.*)", text)[1])
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=usual | dict(settings), cwd="/", **pipes) as service:
        try:
            yield service
        finally:
            service.terminate()
            said = service.communicate(timeout=30)[0]
    assert (service.returncode, said) == (0, b"")


@pytest.fixture
def box(serve, monkeypatch):
    box = serve().fill()
    monkeypatch.delenv("SPAMNB_IMAP_PASSWORD")
    return box


def test_two_accounts_from_their_addresses_to_nothing_left(
    serve, web, secrets_held, managers, program, tmp_path, monkeypatch
):
    home, work = serve().fill(), serve().fill()
    monkeypatch.delenv("SPAMNB_IMAP_PASSWORD")
    certificates = web.certificate, home.server.certificate, work.server.certificate
    (tmp_path / "all.pem").write_text("".join(each.read_text() for each in certificates))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "all.pem"))
    for domain, each in (("example.org", home), ("example.net", work)):
        page = autoconfig(("127.0.0.1", each.server.port, "SSL", "%EMAILLOCALPART%@example.org"))
        web.pages[f"https://autoconfig.{domain}/mail/config-v1.1.xml"] = page
    missed = home.put(spam(), flags=["\\Seen"], age=DAY)
    send_it, keep_it = (r"token to 127.0.0.1\? \[y/N\]", "y"), (r"system's keyring\? ", "")

    said = converse(
        ["setup", "kim@example.org"],
        *(send_it, (PASSWORD_IS, "mistyped"), ("refused the password.*\n" + PASSWORD_IS, PASSWORD)),
        *(keep_it, (SUSPECTS, ""), (DIGEST, ""), (SERVICE, "")),
        keys=lambda shown: "s" if email.message_from_bytes(missed)["Subject"] in shown else "k",
    )
    assert PASSWORD not in said and "Expect about" in said and "providers empty Junk" in said
    assert home.where(missed) == ["Junk"] and lesson(missed) == "spam!"
    assert "systemctl --user enable spamnb-accounts.service" in managers.read_text()
    said = converse(
        ["setup", "kim@example.net"],
        *(send_it, (PASSWORD_IS, PASSWORD), (r"Share a model with kim@example.org\? ", "n")),
        *(keep_it, (SUSPECTS, "n"), (DIGEST, "n")),
    )
    assert "shares with no other account" in said
    assert managers.read_text().count("restart") == 2 and secrets_held() == [PASSWORD] * 2
    assert not any(PASSWORD.encode() in (Path.home() / it).read_bytes() for it in files_at_home())
    checked = subprocess.run([program("systemd-analyze"), "verify", unit()], capture_output=True)
    assert (checked.returncode, checked.stderr) == (0, b"")

    with as_systemd_would():
        first, good, second = home.put(spam()), work.put(ham()), work.put(korean_spam())
        until(lambda: home.where(first) == work.where(second) == ["Junk"])
        assert work.where(good) == ["INBOX"]

        run("block", email.message_from_bytes(good)["From"])
        blocked = work.put(ham())
        until(lambda: work.where(blocked) == ["Junk"])

        until(lambda: [move["state"] for move in logged()] == ["done"] * 3)
        assert len({move["number"] for move in logged()}) == 3
        [number] = (
            it["number"] for it in logged() if it["account"] == work.name and not it["rule"]
        )
        assert re.search(rf"(?s)kim@example.net\n number .* {number} ", converse(["moves"]))
        assert "spam" in converse(["moves", "--explain", "--message", number])
        assert "Put back 1 of 1" in converse(["moves", "--put-back", "--message", number])
        assert work.where(second) == ["INBOX"] and work.where(blocked) == ["Junk"]

        converse(["digest", "--deliver"])
        later = home.put(spam())
        until(lambda: home.where(later) == ["Junk"])
        [(folder, raw)] = (it[:2] for it in home.everything() if b"Spam digest" in it[1])
        text = email.message_from_bytes(raw, policy=email.policy.default).get_body(["plain"])
        assert folder == "INBOX" and "1 was moved" in text.get_content() and not lesson(raw)

    before = home.contents(), work.contents()
    converse(["setup", "--remove", "kim@example.net"], (r"Delete the model .*\[y/N\]", "y"))
    assert unit().exists() and secrets_held() == [PASSWORD]
    converse(["setup", "--remove", "kim@example.org"], ("the model", "y"), ("your lists", "y"))
    assert "disable --now" in managers.read_text()
    assert files_at_home() == secrets_held() == [] and before == (home.contents(), work.contents())


def test_yes_stores_no_secret_and_starts_nothing(serve, managers):
    box = serve().fill()
    before = box.everything()
    said = run("setup", box.name, "--yes").out
    assert counts() == {"ham": OLD, "spam": OLD} and box.everything() == before
    [known] = remembered.accounts()
    assert known == remembered.Remembered(box.name, box.name, known.model)
    assert not managers.read_text() and not unit().exists() and "No password is stored" in said
    assert not any(PASSWORD.encode() in (Path.home() / it).read_bytes() for it in files_at_home())
    assert "no password" in run("service", "install", status=os.EX_CONFIG).err
    message = box.put(spam())
    run("watch", "--once")
    assert box.where(message) == ["Junk"]
    assert "The model stays" in run("setup", "--remove", USER, "--yes").out
    assert counts()["ham"] == OLD and not remembered.accounts()


def test_with_no_keyring_it_asks_before_it_writes_a_private_file(box):
    first = (PASSWORD_IS, PASSWORD)
    rest = (SUSPECTS, "n"), (DIGEST, "n")
    assert "No password is stored" in converse(["setup", box.name], first, (IN_A_FILE, ""), *rest)
    assert not [name for name in files_at_home() if "password" in name]
    converse(["setup", box.name], first, (IN_A_FILE, "y"), *rest, (SERVICE, "y"))
    [file] = (Path.home() / name for name in files_at_home() if "password" in name)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with as_systemd_would():
        message = box.put(spam())
        until(lambda: box.where(message) == ["Junk"])

    box.server.stop()
    box.server.set_password("changed")
    box.server.start()
    converse(["setup", box.name], (PASSWORD_IS, "changed"), (IN_A_FILE, "y"), *rest)
    assert file.read_text() == "changed\n"
    converse(["setup", "--remove", box.name], ("Delete the model", "y"))
    assert files_at_home() == []


def test_a_command_is_remembered_in_place_of_the_password(box, tmp_path):
    (tmp_path / "vault").write_text(PASSWORD)
    wrong = (PASSWORD_IS, ""), ("The command", "false")
    right = (PASSWORD_IS, ""), ("The command", f"cat {tmp_path}/vault")
    converse(["setup", box.name], *wrong, *right, (SUSPECTS, "n"), (DIGEST, "n"), (SERVICE, "n"))
    assert remembered.find(box.name).commands == {"password": f"cat {tmp_path}/vault"}
    run("watch", "--once")


def test_three_wrong_passwords_leave_nothing_behind(box):
    converse(["setup", box.name], *[(PASSWORD_IS, "wrong")] * 3, status=os.EX_NOPERM)
    assert files_at_home() == []


def test_no_secret_goes_to_a_host_that_was_not_agreed_to(serve, web):
    box = serve()
    page = autoconfig(("127.0.0.1", box.server.port, "SSL", USER))
    web.pages["https://autoconfig.example.org/mail/config-v1.1.xml"] = page
    os.environ["SSL_CERT_FILE"] = str(web.certificate)
    log = (box.server.root / "log").read_text().count("user=<kim")
    said = converse(["setup", USER, "--yes"], status=os.EX_NOINPUT)
    assert f"spamnb setup {box.name}" in said
    converse(["setup", USER], ("token to", ""), ("HOST:PORT", ""), status=os.EX_NOINPUT)
    assert (box.server.root / "log").read_text().count("user=<kim") == log and not files_at_home()


def test_a_server_can_be_named_in_place_of_the_one_found(box, web):
    page = autoconfig(("elsewhere.example", 993, "SSL", USER))
    web.pages["https://autoconfig.example.org/mail/config-v1.1.xml"] = page
    both = web.certificate.read_text() + box.server.certificate.read_text()
    (trusted := web.certificate.with_name("both.pem")).write_text(both)
    os.environ["SSL_CERT_FILE"] = str(trusted)
    server = ("token to", "n"), ("HOST:PORT", f"127.0.0.1:{box.server.port}"), ("user name", "")
    rest = (IN_A_FILE, "n"), (SUSPECTS, "n"), (DIGEST, "n")
    converse(["setup", USER], *server, (PASSWORD_IS, PASSWORD), *rest)
    assert remembered.find(USER).account == box.name


@pytest.mark.parametrize(
    ("address", "told", "asked"),
    [
        ("kim@Gmail.com", "apppasswords", "Password for kim@gmail.com"),
        ("kim@naver.com", "switch IMAP on", "Password for kim "),
        ("kim@hanmail.net", "imap.daum.net", "Password for kim "),
        ("kim@outlook.com", "oama authorize microsoft kim@outlook.com", "oama access kim@outlook"),
    ],
)
def test_it_says_what_a_provider_needs_before_it_connects(address, told, asked):
    assert told in converse(["setup", address], (asked, "\x03"), status=130)


def test_with_no_spam_at_all_it_shows_mail_from_strangers(tmp_path):
    box = Local(tmp_path / "Maildir")
    for part in ("cur", "new", "tmp"):
        (box.path("Junk") / part).rmdir()
    for number in range(30):
        box.put(unique(mail(f"See you at {number}")), flags=["\\Seen"], age=9 * DAY)
    unopened = box.put(sample("spam")[0], age=9 * DAY)
    deleted = box.put(sample("spam")[1], "Trash", ["\\Seen"], age=9 * DAY)
    rest = (DIGEST, "n"), (SERVICE, "n")
    said = converse(["setup", box.name], (SUSPECTS, "y"), *rest, keys=lambda _: "s")
    assert "Settled 2 of 2" in said and lesson(unopened) == lesson(deleted) == "spam!"
    assert (box.where(unopened), box.where(deleted)) == (["Junk"], ["Trash"])
    run("watch", "--once")
    assert counts() == {"ham": 30, "spam": 2}


def test_an_empty_account_can_be_set_up(tmp_path):
    box = Local(tmp_path / "Maildir")
    assert "moves nothing until" in converse(["setup", box.name], (DIGEST, ""), (SERVICE, "n"))
    assert "0 new messages" in run("digest").out


@pytest.mark.parametrize(
    "name", ["kim", "@example.org", "kim@", "a b@example.org", "kim@exa mple.org"]
)
def test_what_is_no_address_is_refused(name):
    assert "give an address" in run("setup", name, "--yes", status=os.EX_USAGE).err


def test_it_needs_a_terminal_or_yes(spamnb):
    assert b"--yes" in spamnb("setup", "kim@example.org", status=os.EX_USAGE).stderr
    assert b"not set up" in spamnb("setup", "--remove", "-y", USER, status=os.EX_NOINPUT).stderr


def test_a_password_that_cannot_be_taken_from_the_keyring_is_not_left_in_silence(tmp_path):
    stored.remember(USER, account=Local(tmp_path / "Maildir").name, keyring=True)
    assert "keyring" in run("setup", "--remove", USER, "-y", status=os.EX_UNAVAILABLE).err
    converse(["setup", "--remove", USER], ("leave the password there", "y"))
    assert not remembered.accounts()
