"""Root at work for a user, who has laid traps. The users and processes are real."""

import grp
import json
import os
import pwd
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.conftest import ROOT, SPAMNB
from tests.samples import SAMPLE, mail, maildir
from tests.serve.running import request, running

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act for another user")

USER, OTHER = 4321, 4322
SECRET = mail("xyzzyplugh " * 5)


def give(path, uid=USER):
    for each in (path, *path.rglob("*")):
        os.lchown(each, uid, uid)
    return path


class Host:
    """Root's secret, and a user's home with a Maildir."""

    def __init__(self, path):
        self.path, self.home, self.secret = path, path / "home", path / "secret"
        self.model, self.inbox = self.home / "share" / "model.json", self.home / "Maildir"
        self.secret.write_bytes(SECRET)
        # Root's group may read it, so that only giving up the groups too keeps it secret.
        self.secret.chmod(0o640)
        maildir(self.inbox, [mail("ordinary lunch")])
        give(self.home)

    def link(self, path, target):
        path.symlink_to(target)
        os.lchown(path, USER, USER)
        return path

    def trap(self, kind):
        """Options that lead to the secret."""
        if kind == "link":
            self.link(self.inbox / "cur" / "9.host:2,S", self.secret)
        elif kind == "hard link":
            os.link(self.secret, self.inbox / "cur" / "9.host:2,S")
        elif kind == "folder link":
            maildir(self.path / "roots", [SECRET])[0].chmod(0o600)
            return "--ham", self.inbox, self.link(self.home / "more", self.path / "roots")
        elif kind == "index":
            [own] = (self.inbox / "cur").iterdir()
            (self.home / "index").write_text(f"ham {own}\nham {self.secret}\n")
            return "--labelled", give(self.home / "index")
        return "--ham", self.inbox


@pytest.fixture
def host(readable_by_all):
    # Other users cannot enter pytest's own folders.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Host(Path(folder))


def attempt(*arguments, **options):
    done = subprocess.run([SPAMNB, *arguments], input=b"", capture_output=True, **options)
    assert done.returncode != 70, done.stderr
    return done


def users_of(folder):
    return {(file.lstat().st_uid, file.lstat().st_gid) for file in (folder, *folder.rglob("*"))}


def test_every_command_works_and_leaves_the_files_to_the_user(spamnb, host):
    sample = shutil.copytree(SAMPLE, host.path / "sample")
    both = ("--ham", sample / "ham.mbox", "--spam", sample / "spam.mbox")
    spamnb("train", "--model", host.model, *both)
    host.model.chmod(0o640)
    spamnb("update", "--model", host.model, "--ham", host.inbox)
    for command in (["status"], ["undo"], ["repair"], ["classify", "--explain", sample / "new"]):
        spamnb(*command, "--model", host.model)
    assert users_of(host.home) == {(USER, USER)}
    assert host.model.stat().st_mode & 0o777 == 0o640


def test_a_program_that_the_user_cannot_read_is_refused(spamnb, host, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "spamnb", tmp_path / "spamnb")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    done = spamnb("update", "--model", host.model, "--ham", host.inbox, status=69)
    assert b"install spamnb where every user can read it" in done.stderr
    assert not host.model.parent.exists()
    done = spamnb("classify", "--filter", "--model", host.model, input=mail("hi"))
    header, _, rest = done.stdout.partition(b"\n")
    assert b"cannot read" in header and rest == mail("hi")


TRAPS = ["link", "hard link", "folder link", "index"]


@pytest.mark.parametrize("trap", TRAPS)
def test_a_sweep_reads_only_what_the_user_could(trap, spamnb, host):
    spamnb("update", "--model", host.model, "--ham", host.inbox)
    done = attempt("update", "--model", host.model, *host.trap(trap), extra_groups=[0])
    assert done.stderr
    assert json.loads(host.model.read_bytes())["messages"]["ham"] == 1


def test_roots_working_folder_is_no_way_in(spamnb, host):
    (host.path / "closed").mkdir(0o700)
    (host.path / "closed" / "open").mkdir()
    (host.path / "closed" / "open" / "note").write_bytes(SECRET)
    link = host.link(host.home / "note", "/proc/self/cwd/note")
    within = host.path / "closed" / "open"
    spamnb("update", "--model", host.model, "--ham", link, cwd=within, status=66)


@pytest.mark.parametrize("folder", ["the user's", "everyone's"])
@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize("suffix", ["", ".ledger", ".ledger-journal", ".lock", ".new"])
def test_no_file_of_a_model_leads_root_to_write(suffix, hard, folder, host):
    victim = host.path / "victim"
    with closing(sqlite3.connect(victim)) as database:
        database.execute("CREATE TABLE accounts (name)")
    before = victim.read_bytes()
    host.model.parent.mkdir()
    model = host.model
    if folder == "everyone's":
        model = host.path / "model.json"
        host.path.chmod(0o1777)
    give(host.home)
    trap = Path(f"{model}{suffix}")
    os.link(victim, trap) if hard else host.link(trap, victim)
    attempt("status", "--model", model)
    attempt("train", "--model", model, "--ham", host.inbox)
    assert victim.read_bytes() == before


def test_a_users_link_to_anothers_model_gives_the_rights_of_the_first(spamnb, host):
    theirs = host.path / "other"
    theirs.mkdir(0o700)
    link = host.link(host.home / "share", give(theirs, OTHER))
    spamnb("update", "--model", link / "model.json", "--ham", host.inbox, status=73)
    assert not list(theirs.iterdir())


def test_roots_link_to_a_users_folder_gives_the_users_rights(spamnb, host):
    (host.path / "link").symlink_to("home")
    spamnb("update", "--model", "link/model.json", "--ham", host.inbox, cwd=host.path)
    assert users_of(host.home) == {(USER, USER)}


def test_rules_are_read_as_the_user(spamnb, host):
    rules = host.link(host.home / "rules", host.secret)
    done = spamnb("classify", "--model", host.model, "--rules", rules, "-", status=78)
    assert b"Permission denied" in done.stderr


def test_mail_that_only_root_can_read_goes_in_by_standard_input(spamnb, host):
    done = spamnb("update", "--model", host.model, "--ham", host.secret, status=66)
    assert b"user 4321" in done.stderr and b"standard input" in done.stderr
    spamnb("update", "--model", host.model, "--ham", "-", input=SECRET)
    assert json.loads(host.model.read_bytes())["messages"]["ham"] == 1


def test_scores_are_not_written_through_a_users_link(spamnb, host):
    link = host.link(host.home / "scores", host.secret)
    both = ("--ham", SAMPLE / "ham.mbox", "--spam", SAMPLE / "spam.mbox", "--protocol=holdout")
    spamnb("eval", *both, "--scores", link, status=73)
    assert host.secret.read_bytes() == SECRET
    spamnb("eval", *both, "--scores", host.home / "own")
    assert users_of(host.home) == {(USER, USER)}


def test_the_server_binds_as_root_and_then_is_the_user_with_their_groups(host):
    nobody = pwd.getpwnam("nobody")
    give(host.home, nobody.pw_uid)
    path = host.path / "socket"
    with running([SPAMNB, "serve", "--socket", path, "--model", host.model]) as server:
        told = server.send(request("TELL", SECRET, "Message-class: spam", "Set: local"))
        assert b"DidSet" in told
        lines = Path(f"/proc/{server.process.pid}/status").read_text().splitlines()
    status = {line.split()[0]: line.split()[1:] for line in lines}
    real, effective, saved, for_files = map(int, status["Uid:"])
    assert real == effective == saved == for_files == host.model.stat().st_uid == nobody.pw_uid
    groups = {group.gr_gid for group in grp.getgrall() if "nobody" in group.gr_mem}
    assert set(map(int, status["Gid:"] + status["Groups:"])) == {nobody.pw_gid, *groups}


def test_a_socket_is_not_made_or_removed_through_a_users_link(spamnb, host):
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(host.path / "socket"))
    link = host.link(host.home / "run", host.path)
    spamnb("serve", "--socket", link / "socket", status=69, timeout=20)
    spamnb("serve", "--socket", link / "new", status=73, timeout=20)
    assert (host.path / "socket").exists()


@pytest.mark.parametrize("trap", TRAPS)
def test_roots_own_model_learns_only_what_the_user_could_read(trap, host):
    model = host.path / "model.json"
    assert attempt("update", "--model", model, *host.trap(trap)).stderr
    assert b"xyzzyplugh" not in (model.read_bytes() if model.exists() else b"")
    assert attempt("update", "--model", model, "--ham", host.inbox).returncode == 0
    assert json.loads(model.read_bytes())["messages"]["ham"] == 1
    assert users_of(model) == {(0, 0)}


def test_an_archive_unpacked_in_roots_own_folder_is_roots(spamnb, tmp_path):
    maildir(tmp_path / "corpus", [SECRET])
    assert b"1 ham" in spamnb("update", "--ham", give(tmp_path / "corpus")).stdout


def test_an_mbox_that_only_root_can_read_goes_in_by_a_descriptor(spamnb, host):
    host.secret.write_bytes((SAMPLE / "ham.mbox").read_bytes())
    script = '"$0" train --model "$1" --ham /dev/stdin --spam <(cat "$3") < "$2"'
    words = [SPAMNB, host.model, host.secret, SAMPLE / "spam.mbox"]
    subprocess.run(["bash", "-c", script, *words], check=True)
    assert json.loads(host.model.read_bytes())["messages"] == {"ham": 164, "spam": 136}


@pytest.mark.parametrize("whose", ["the user's", "root's"])
def test_the_filter_quotes_no_secret_and_passes_the_message(whose, spamnb, host):
    model = host.model if whose == "the user's" else host.path / "model.json"
    rules = host.link(host.home / "rules", host.secret)
    done = spamnb("classify", "--filter", "--model", model, "--rules", rules, input=mail("hi"))
    header, _, rest = done.stdout.partition(b"\n")
    assert b"Permission denied" in header
    assert (rest, done.stderr) == (mail("hi"), b"")


def test_the_filter_scores_with_a_model_only_if_the_user_could(spamnb, sample_model, host):
    def header(model):
        message = mail("<p>free coupon</p>", kind="text/html")
        return spamnb("classify", "--filter", "--model", model, input=message).stdout.split(b"\n")[
            0
        ]

    copy = give(Path(shutil.copy(sample_model, host.home)))
    assert header(copy) == header(sample_model)
    assert b"Permission denied" in header(host.link(host.home / "link", sample_model))
