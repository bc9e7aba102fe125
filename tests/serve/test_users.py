"""A model for each user, who may be whom, and the log."""

import json
import os
import pwd
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.serve.running import HAM, KOREAN_SPAM, SPAM, request, serving

AS_HAM = ("Message-class: ham", "Set: local")


def verdict(server, user, message=SPAM):
    reply = server.send(request("SYMBOLS", message, f"User: {user}"))
    return reply.rpartition(b"SPAMNB_")[2].decode().lower()


def rescue(server, user):
    return server.send(request("TELL", SPAM, f"User: {user}", *AS_HAM))


@pytest.fixture
def users(tmp_path):
    (tmp_path / "users").mkdir()
    return tmp_path / "users"


def test_a_lesson_is_for_its_user_alone(serve, users, model, spamnb):
    site, server = model.read_bytes(), serve("--users", users)
    assert verdict(server, "ann@example.org") == "spam"
    for user in ("Ann@Example.org", "민수"):
        assert b"DidSet" in rescue(server, user)
    names = ("ann@example.org", "민수", "ann", "bob")
    assert [verdict(server, user) for user in names] == ["ham", "ham", "spam", "spam"]
    assert verdict(server, "민수", KOREAN_SPAM) == "spam"
    assert model.read_bytes() == site
    assert sorted(os.listdir(users)) == ["ann@example.org", "민수"]
    spamnb("undo", "--model", users / "민수" / "model.json")
    assert verdict(server, "민수") == "spam"


def test_queued_lessons_are_one_run_that_names_its_teacher(serve, users, spamnb):
    server, model = serve("--users", users, "--queue"), users / "ann" / "model.json"
    for raw in (SPAM, KOREAN_SPAM):
        assert b"DidSet" in server.send(request("TELL", raw, "User: ann", *AS_HAM))
    assert " changed=queued " in server.wait_for("learned")
    deadline = time.monotonic() + 60
    while list(users.glob("ann/*.queue/*.ham")) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert verdict(server, "ann") == "ham"
    [run] = json.loads(spamnb("status", "--json", "--model", model).stdout)["runs"]
    assert run["teacher"] == f"{pwd.getpwuid(os.getuid()).pw_name} through serve"


def test_a_name_that_is_not_valid_is_filtered_and_cannot_teach(serve, users):
    server = serve("--users", users)
    for name in ("..", ".", "../model", "/tmp", "a/b", ".hidden", "-x", "a b", "a\0", "a" * 255):
        assert verdict(server, name) == "spam"
        assert rescue(server, name).startswith(b"SPAMD/1.0 77 ")
    assert not os.listdir(users)


def test_links_are_not_followed(serve, users, contrary):
    (users / "ann").symlink_to(contrary.parent)
    (users / "bob").mkdir()
    (users / "bob" / "model.json").symlink_to(contrary)
    before, server = sorted(contrary.parent.iterdir()), serve("--users", users)
    for user in ("ann", "bob"):
        assert verdict(server, user) == "spam"
        assert b"link" in rescue(server, user)
    assert sorted(contrary.parent.iterdir()) == before


def test_a_personal_model_and_the_sites_each_work_without_the_other(serve, users, model):
    shutil.copytree(model.parent, users / "ann")
    (users / "bob").mkdir()
    (users / "bob" / "model.json").write_text("{")
    server = serve("--users", users)
    assert verdict(server, "bob") == "spam"
    model.unlink()
    assert [verdict(server, user) for user in ("ann", "cy")] == ["spam", "unsure"]


def test_one_model_above_a_base(serve, trained, model):
    shutil.rmtree(model.parent)
    server = serve("--base", trained)
    assert server.verdict(SPAM) == "spam"
    rescue(server, "anyone")
    assert [server.verdict(raw) for raw in (SPAM, KOREAN_SPAM)] == ["ham", "spam"]


def test_tcp_is_believed_only_on_request(serve, users):
    options = ("--users", users, "--listen", "127.0.0.1:0", "--allow-tell")
    wary, trusting = serve(*options), serve(*options, "--allow-any-user")
    assert rescue(wary, "ann").startswith(b"SPAMD/1.0 77 ")
    assert b"DidSet" in rescue(trusting, "ann")
    assert [verdict(server, "ann") for server in (wary, trusting)] == ["spam", "ham"]


def test_a_worker_keeps_only_a_few_models_open(serve, users, spamnb, tmp_path):
    (tmp_path / "m.eml").write_bytes(SPAM)
    spamnb("update", "--model", tmp_path / "one" / "model.json", "--ham", tmp_path / "m.eml")
    for number in range(150):
        (users / f"u{number}").mkdir()
        shutil.copy(tmp_path / "one" / "model.json", users / f"u{number}")
    few = "import resource\nresource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))"
    server = serve("--users", users, prelude=few)
    assert {verdict(server, f"u{number}") for number in range(150)} == {"ham"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can run spamc as other users")
def test_an_account_is_only_itself_unless_trusted(program, trained, readable_by_all):
    def spamc(account, *options):
        entry = pwd.getpwnam(account)
        command = [program("spamc"), "-F", "/dev/null", "-x", "-U", folder / "s", *options]
        ids = {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": []}
        return subprocess.run(command, input=SPAM, capture_output=True, **ids).stdout

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        home = folder / "home"
        (home / "users").mkdir(parents=True)
        home.chmod(0o700)
        site = Path(shutil.copy(trained, home))
        for path in (home, home / "users", site):
            os.chown(path, 4321, 4321)
        options = ("--users", home / "users", "--base", site, "--trust", "mail")
        with serving("--socket", folder / "s", *options) as server:
            assert b"X-Spam-Flag: YES" in spamc("nobody")
            assert b"successfully" in spamc("nobody", "-L", "ham")
            assert server.wait_for("learned").split()[-2] == "by=nobody"
            assert spamc("nobody", "-y") == b"SPAMNB_HAM"
            assert spamc("daemon", "-y") == b"SPAMNB_SPAM"
            assert b"SPAMNB" not in spamc("daemon", "-y", "-u", "nobody")
            assert b"successfully" not in spamc("daemon", "-L", "spam", "-u", "nobody")
            assert spamc("mail", "-y", "-u", "nobody") == b"SPAMNB_HAM"
        assert [path.stat().st_uid for path in (home / "users").iterdir()] == [4321]


def test_each_message_is_logged_in_one_line_of_fields(serve, users):
    server = serve("--users", users)
    messages = {
        b"Message-ID:\n <a@b>\n" + HAM: "<a@b>",
        b'message-id: <\x1b[2J"\xff;verdict=spam> more\n' + HAM: "<%1B[2J%22%FF%3Bverdict%3Dspam>",
        b"Subject: Lunch\n\nMessage-ID: <in@the.body>\n": "-",
    }
    for raw, identifier in messages.items():
        label = verdict(server, "ann", raw)
        start = re.escape(f"spamnb: result user=ann message-id={identifier} verdict={label}")
        assert re.fullmatch(start + r" score=-?\d+\.\d ms=\d+\n", server.wait_for("result"))


def test_a_log_that_nobody_reads_holds_up_no_mail(serve):
    server = serve()
    raw = b"Message-ID: " + b"=" * 200 + b"\n" + HAM
    assert {server.verdict(raw) for _ in range(200)} == {"ham"}
