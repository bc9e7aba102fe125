"""docs/mail-server.md, followed on Debian 12 and 13 with their own Postfix and Dovecot."""

import json
import os
import re
import smtplib
from pathlib import Path

import pytest

from tests.conftest import SPAMNB, absent
from tests.recipes.host import RELEASES, booted, set_up, set_up_homes, steps, wait_until
from tests.recipes.test_dovecot import on_the_wire
from tests.serve.running import HAM, KOREAN_HAM, KOREAN_SPAM, SAMPLE, SPAM

USERS = "/var/lib/spamnb/users"
SITE = [(SAMPLE / name).read_bytes() for name in ("ham.mbox", "spam.mbox")]


def follow(host, heading):
    return [host.run(block) for block in steps("mail-server.md", heading)]


def numbered(message, number):
    return b"Message-ID: <%d@example.net>\n%s\n%d\n" % (
        number,
        re.sub(rb"(?im)^message-id:.*\n", b"", message),
        number,
    )


def mail(imap, folder):
    if imap.select(on_the_wire(folder), readonly=True)[0] != "OK":
        return []
    numbers = imap.search(None, "UNDELETED")[1][0].split()
    return [imap.fetch(number, "BODY.PEEK[]")[1][0][1] for number in numbers]


def move(imap, source, target):
    imap.create(on_the_wire(target))
    imap.select(on_the_wire(source))
    assert imap.xatom("MOVE", "1:*", on_the_wire(target))[0] == "OK"


def upload(imap, folder, message, flags=r"\Seen"):
    imap.create(on_the_wire(folder))
    assert imap.append(on_the_wire(folder), flags, None, message)[0] == "OK"


def status(host, user):
    return json.loads(host.run(f"spamnb status --json --model {USERS}/{user}/model.json"))


def queued(host, user):
    return list(host.root.glob(f"{USERS[1:]}/{user}/model.json.queue/*am"))


def learned(host, user):
    wait_until(lambda: not queued(host, user))
    if not (host.root / USERS[1:] / user / "model.json").exists():
        return 0, 0
    counts = status(host, user)["messages"]
    return counts["ham"], counts["spam"]


def faults(host):
    return [line for line in host.syslog if re.search("Error|Fatal|Panic|fatal|panic", line)]


@pytest.fixture(scope="module", params=RELEASES)
def system(request):
    roots = os.environ.get("SPAMNB_TEST_ROOTS") or absent("needs $SPAMNB_TEST_ROOTS")
    if os.geteuid():
        pytest.skip("the daemons start only as root")
    return Path(roots) / request.param


@pytest.fixture(scope="module")
def host(system):
    with booted(system, SPAMNB) as host:
        set_up(host, *SITE)
        yield host


@pytest.fixture
def user(host):
    """Make an account, and log in to it. Whatever a test then does, no daemon may log an error."""
    sessions = []

    def new(name):
        host.add_user(name)
        sessions.append(host.imap(name))
        return sessions[-1]

    host.syslog.clear()
    yield new
    for session in sessions:
        session.logout()
    assert not faults(host)


def test_aliased_mail_reaches_new_users_once_and_whole_with_the_sites_verdict(host, user):
    users = user("kim"), user("lee")
    host.run("echo 'team: kim, lee' >> /etc/aliases; newaliases; postfix reload")
    host.send(b"X-Spamnb-Status: spam forged\n" + KOREAN_HAM, "team")
    host.send(b"X-Spamnb-Status: ham forged\n" + SPAM, "team")
    for imap in users:
        for folder, verdict, sent in (("INBOX", b"ham", KOREAN_HAM), ("Junk", b"spam", SPAM)):
            [got] = mail(imap, folder)
            assert re.findall(rb"X-Spamnb-Status: (\w+)", got) == [verdict]
            assert got.replace(b"\r\n", b"\n").endswith(sent)
    host.run("runuser -u kim -- test ! -r /var/lib/spamnb/model.json")


def test_mail_as_large_as_postfix_takes_is_judged_and_learned(host, user):
    imap, large = user("big"), SPAM + b"claim your free cash prize now\n" * 300_000
    host.send(large, "big")
    [got] = mail(imap, "Junk")
    assert got.replace(b"\r\n", b"\n").endswith(large)
    move(imap, "Junk", "INBOX")
    assert learned(host, "big") == (1, 0)


def test_a_rescue_wins_for_that_user_alone_and_can_be_seen_and_undone(host, user):
    ann, bob = user("ann"), user("bob")
    host.send(numbered(SPAM, 1), "ann")
    move(ann, "Junk", "INBOX")
    assert (learned(host, "ann"), learned(host, "bob")) == ((1, 0), (0, 0))
    host.send(numbered(SPAM, 2), "ann", "bob")
    assert [len(mail(imap, "Junk")) for imap in (ann, bob)] == [0, 1]

    _checks, log, shown, _undone = follow(host, "Monitoring")
    assert "user=bob message-id=<2@example.net> verdict=spam" in log
    assert re.search("user=ann message-id=<1@example.net> label=ham", log)
    assert f"{USERS}/ann/model.json" in shown
    host.send(numbered(SPAM, 3), "ann")
    assert len(mail(ann, "Junk")) == 1


def test_moves_and_uploads_teach_under_any_name_for_junk(host, user):
    imap = user("min")
    for number, folder in enumerate(["Junk", "스팸 편지함", "Нежелательная почта"]):
        upload(imap, "INBOX", numbered(HAM, number))
        move(imap, "INBOX", folder)
    upload(imap, "Spam", numbered(HAM, 3))
    assert learned(host, "min") == (0, 4)

    move(imap, "스팸 편지함", "Archive")
    move(imap, "Нежелательная почта", "휴지통")
    upload(imap, "Sent", numbered(HAM, 4))
    host.send(KOREAN_SPAM, "min")
    upload(imap, "INBOX", mail(imap, "Junk")[-1])
    assert learned(host, "min") == (2, 3)


def test_a_folder_that_is_only_flagged_as_junk_is_junk(host):
    flagged = b"namespace inbox {\n mailbox Junk {\n special_use =\n }\n"
    flagged += b" mailbox Quarantine {\n special_use = \\Junk\n auto = create\n }\n}\n"
    host.write("/etc/dovecot/local.conf", flagged)
    host.run("systemctl restart dovecot")
    host.add_user("joe")
    try:
        imap = host.imap("joe")
        host.send(SPAM, "joe")
        assert len(mail(imap, "Quarantine")) == 1
        imap.select("Quarantine")
        upload(imap, "Quarantine", HAM)
        assert learned(host, "joe") == (0, 1)
        host.run(f"spamnb sweep-dovecot --users {USERS} joe")
        move(imap, "Quarantine", "INBOX")
        assert learned(host, "joe") == (2, 0)
        imap.logout()
        assert not faults(host)
    finally:
        host.run("rm /etc/dovecot/local.conf; systemctl restart dovecot")


def test_a_move_of_many_is_one_run(host, user):
    imap = user("max")
    for number in range(30):
        upload(imap, "INBOX", numbered(SPAM, number))
    move(imap, "INBOX", "Junk")
    assert learned(host, "max") == (0, 30)
    assert len(status(host, "max")["runs"]) == 1


def test_the_nightly_job_learns_each_inbox_and_junk_and_leaves_them_unread(host, user):
    eve, _ = user("eve"), user("nomail")
    upload(eve, "INBOX", HAM)
    upload(eve, "INBOX", KOREAN_HAM, flags="")
    host.run("doveadm mailbox create -u eve Spam; doveadm save -u eve -m Spam", SPAM)
    # New and unread, so it is held back.
    host.send(numbered(HAM, 1), "eve")
    follow(host, "The nightly job")
    assert (learned(host, "eve"), learned(host, "nomail")) == ((2, 1), (0, 0))
    eve.select("INBOX", readonly=True)
    assert eve.search(None, "UNSEEN")[1] == [b"2 3"]
    assert host.run(f"find {USERS} ! -user spamnb") == ""

    said = host.run(f"spamnb sweep-dovecot --users {USERS} gone eve", status=69)
    assert "spamnb: gone: " in said and "eve: nothing new" in said
    assert len(status(host, "eve")["runs"]) == 1
    host.syslog.clear()


def test_sure_spam_is_refused_once_that_is_asked_for_and_no_mail_needs_the_server(host, user):
    ray, sue = user("ray"), user("sue")
    host.send(numbered(SPAM, 1), "sue")
    move(sue, "Junk", "INBOX")
    assert learned(host, "sue") == (1, 0)

    follow(host, "Refusing sure spam")
    with pytest.raises(smtplib.SMTPDataError, match="550"):
        host.send(numbered(SPAM, 2), "ray")
    host.send(numbered(SPAM, 2), "sue")
    host.send(HAM, "ray")
    assert (len(mail(ray, "INBOX")), mail(ray, "Junk"), len(mail(sue, "INBOX"))) == (1, [], 2)
    assert not faults(host)

    host.run("systemctl stop spamnb")
    try:
        host.send(SPAM, "ray")
        assert mail(ray, "INBOX")[1].replace(b"\r\n", b"\n").endswith(SPAM)
        move(ray, "INBOX", "Junk")
        assert len(mail(ray, "Junk")) == 2
        assert faults(host)
    finally:
        host.run("postconf smtpd_milters=; systemctl restart spamnb postfix")
        host.syslog.clear()


def test_virtual_users_of_one_account_each_have_a_model(system):
    layout = {
        "bookworm": b"mail_location = maildir:~/Maildir\n"
        b"passdb {\n driver = passwd-file\n args = /etc/dovecot/users\n}\n"
        b"userdb {\n driver = passwd-file\n args = /etc/dovecot/users\n}\n",
        "trixie": b"mail_driver = maildir\nmail_path = ~/Maildir\nmail_inbox_path =\n"
        b"passdb passwd-file {\n passwd_file_path = /etc/dovecot/users\n}\n"
        b"userdb passwd-file {\n passwd_file_path = /etc/dovecot/users\n}\n",
    }
    whole_names = b"protocol lmtp {\n auth_username_format = %s\n}\n" % (
        b"%Lu" if system.name == "bookworm" else b"%{user | lower}"
    )
    names = ["ann@example.com", "ann@example.net"]
    with booted(system, SPAMNB) as host:
        host.run("useradd -m -u 5000 vmail; : > /etc/dovecot/conf.d/auth-system.conf.ext")
        accounts = (f"{name}:{{PLAIN}}secret:5000:5000::/home/vmail/{name}::\n" for name in names)
        host.write("/etc/dovecot/users", "".join(accounts).encode())
        host.write("/etc/dovecot/local.conf", layout[system.name] + whole_names)
        host.run(
            "postconf virtual_mailbox_domains=example.com,example.net"
            " virtual_transport=lmtp:unix:private/dovecot-lmtp"
        )
        set_up(host, *SITE)
        follow(host, "Virtual users")
        host.send(SPAM, *names)
        with host.imap(names[0]) as imap:
            move(imap, "Junk", "INBOX")
        assert [learned(host, name) for name in names] == [(1, 0), (0, 0)]
        with host.imap(names[1]) as imap:
            upload(imap, "INBOX", HAM)
        follow(host, "The nightly job")
        assert [learned(host, name) for name in names] == [(1, 0), (1, 0)]
        assert not faults(host)


def test_the_recipe_with_models_in_home_folders_runs_under_the_daemons_too(system):
    with booted(system, SPAMNB) as host:
        host.add_user("kim")
        set_up_homes(host)
        host.send(SPAM, "kim")
        with host.imap("kim") as imap:
            move(imap, "INBOX", "Junk")
        model = "/home/kim/.local/share/spamnb/model.json"
        wait_until((host.root / model[1:]).exists)
        host.run(f"spamnb update --model {model} --ham {SAMPLE}/ham.mbox --spam {SAMPLE}/spam.mbox")
        host.send(KOREAN_SPAM, "kim")
        with host.imap("kim") as imap:
            assert len(mail(imap, "Junk")) == 2
        assert not faults(host)
