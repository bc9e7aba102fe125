import os
import plistlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.setup.test_setup import unit
from tests.watch.boxes import Child, Local, run, spam, stopped, until


@pytest.fixture
def box(tmp_path):
    box = Local(tmp_path / "Maildir").fill()
    run("setup", box.name, "--yes")
    return box


def test_it_needs_an_account():
    assert "spamnb setup" in run("service", "install", status=os.EX_USAGE).err
    assert "No service" in run("service", "remove").out


def test_odd_paths_survive_in_the_unit_and_no_password_is_in_it(box, program, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", '/a b/100%/"우편"\\\n$x')
    monkeypatch.setenv("SPAMNB_IMAP_PASSWORD", "sesame")
    run("service", "install")
    assert "sesame" not in unit().read_text()
    command = [program("systemd-analyze"), "verify", unit()]
    shown = subprocess.run(command, capture_output=True, env={"SYSTEMD_LOG_LEVEL": "debug"})
    assert 'SSL_CERT_FILE=/a b/100%/"우편"\\\n$x' in shown.stdout.decode()


def test_after_removal_no_watcher_is_expected(box, managers):
    run("service", "install")
    with Child("watch") as child:
        until(lambda: "Watching" in child.said())
    assert stopped() != [None]
    run("service", "remove")
    assert stopped() == [None]
    assert not unit().exists() and managers.read_text().endswith("daemon-reload\n")


def test_with_no_manager_it_gives_a_line_for_cron_that_works(box, managers):
    managers.with_name("systemctl").write_text("#!/bin/sh\necho no bus >&2; exit 1\n")
    done = run("service", "install", status=os.EX_UNAVAILABLE)
    assert "no bus" in done.err
    message, line = box.put(spam()), re.search(r"\*/5 \* \* \* \* (.*)", done.out)[1]
    subprocess.run(line, shell=True, check=True, env={"HOME": os.environ["HOME"]})
    assert box.where(message) == ["Junk"]
    run("service", "remove")
    assert not unit().exists()


def test_on_macos_it_is_a_launchd_agent(box, managers):
    def on_macos():
        sys.platform = "darwin"

    run("service", "install", prepare=on_macos)
    [file] = Path.home().glob("Library/LaunchAgents/*.plist")
    agent, message = plistlib.loads(file.read_bytes()), box.put(spam())
    assert f"launchctl bootstrap gui/{os.getuid()} {file}" in managers.read_text()
    environment = agent["EnvironmentVariables"] | {"HOME": os.environ["HOME"]}
    subprocess.run([*agent["ProgramArguments"], "--once"], check=True, env=environment)
    assert box.where(message) == ["Junk"]
    run("service", "remove", prepare=on_macos)
    assert not file.exists() and managers.read_text().endswith(f"/{agent['Label']}\n")
