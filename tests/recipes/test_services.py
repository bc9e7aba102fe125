"""The crontab line and the systemd units. Their commands are run; cron and systemd are not."""

import json
import re
import shlex

import pytest

from tests.serve.running import HAM, SPAM, running


def unit(home, name):
    if name.startswith("exim"):
        paths = {
            "/usr/local/bin/spamnb": home.spamnb,
            "/run/spamnb": home.path,
            "/var/lib/spamnb": home.model.parent,
        }
    else:
        paths = {"%h": home.path} | ({"%t": home.path} if name.endswith("/spamnb.service") else {})
    return home.install(name, paths)


def command_of(file):
    return shlex.split(re.search("^ExecStart=(.*)", file.read_text(), re.MULTILINE)[1])


@pytest.mark.parametrize("scheduler", ["cron", "systemd"])
def test_the_nightly_job_learns_both_folders_in_silence(home, spamnb, scheduler):
    if scheduler == "cron":
        line = home.install("cron/crontab").read_text().splitlines()[-1]
        command = ["sh", "-c", line.split(maxsplit=5)[5]]
    else:
        command = command_of(unit(home, "systemd/spamnb-update.service"))
    for part in ("cur", "new", "tmp"):
        (home.path / "Maildir/.Junk" / part).mkdir(parents=True)
    (home.path / "Maildir/cur/1:2,S").write_bytes(HAM)
    (home.path / "Maildir/.Junk/cur/2:2,S").write_bytes(SPAM)

    before = json.loads(spamnb("status", "--json").stdout)["messages"]
    done = home.run(*command)
    after = json.loads(spamnb("status", "--json").stdout)["messages"]
    assert done.stdout + done.stderr == b""
    assert after == {label: count + 1 for label, count in before.items()}


@pytest.mark.parametrize("name", ["systemd/spamnb.service", "exim/spamnb.service"])
def test_the_service_is_valid_and_its_command_serves(home, program, name):
    file = unit(home, name)
    assert home.run(program("systemd-analyze"), "verify", file).stderr == b""
    with running(home.command(*command_of(file))) as server:
        assert server.address == str(home.path / "spamnb.sock")
        assert server.verdict(SPAM) == "spam"


def test_the_timer_is_valid(home, program):
    files = unit(home, "systemd/spamnb-update.service"), home.install("systemd/spamnb-update.timer")
    assert home.run(program("systemd-analyze"), "verify", *files).stderr == b""


@pytest.mark.parametrize(
    ("names", "cause"), [([], b"doveadm was not found"), (["../ann"], b"such a name")]
)
def test_a_sweep_of_dovecot_says_what_stops_it(spamnb, tmp_path, names, cause):
    bare = {"PATH": str(tmp_path)}
    assert cause in spamnb("sweep-dovecot", "--users", tmp_path, *names, status=69, env=bare).stderr
    assert not any(tmp_path.iterdir())
