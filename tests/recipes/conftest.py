"""A home with a Maildir, a model and spamnb, in which to run the files of contrib/."""

import base64
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import absent
from tests.serve.running import ROOT, train

NOBODY = 65534


class Home:
    def __init__(self, path, as_user):
        self.path, self._as_user = path, as_user
        self.spamnb = path / ".local/bin/spamnb"
        self.model = path / ".local/share/spamnb/model.json"

    def install(self, name, paths=()):
        """Copy a file of contrib/ here, with other paths in it."""
        text = (ROOT / "contrib" / name).read_text()
        for old, new in dict(paths).items():
            assert old in text
            text = text.replace(old, str(new))
        copy = self.path / Path(name).name
        copy.write_text(text)
        copy.chmod(0o644 if copy.suffix in (".service", ".timer") else 0o600)
        return copy

    def command(self, *words):
        """As an ordinary user, with as bare an environment as mail programs get."""
        environment = [f"HOME={self.path}", "USER=kim", "PATH=/usr/bin:/bin"]
        return [*self._as_user, "env", "-i", *environment, *map(str, words)]

    def run(self, *words, input=b"", status=0):
        done = subprocess.run(
            self.command(*words), input=input, capture_output=True, cwd=self.path, timeout=60
        )
        assert done.returncode == status, (done.stdout + done.stderr).decode()
        return done

    def mail(self, folder=""):
        files = (self.path / "Maildir" / folder).glob("[nc][eu][wr]/*")
        return [file.read_bytes() for file in sorted(files)]


@pytest.fixture(scope="session")
def uid():
    return os.geteuid() or NOBODY


@pytest.fixture(scope="session")
def as_user(program):
    """Dovecot and getmail refuse to be root. In a user namespace root looks like an ordinary user,
    and can still read a Python or a checkout that lies in its home."""
    if os.geteuid():
        return []
    prefix = [program("unshare"), "--user", f"--map-user={NOBODY}", f"--map-group={NOBODY}"]
    if subprocess.run([*prefix, "true"]).returncode:
        absent("needs an ordinary user, or user namespaces")
    return prefix


@pytest.fixture(scope="session")
def trained(spamnb, tmp_path_factory):
    return train(spamnb, tmp_path_factory.mktemp("trained") / "model.json")


@pytest.fixture
def home(trained, as_user):
    home = Home(Path(os.environ["HOME"]), as_user)
    shutil.copytree(trained.parent, home.model.parent)
    for part in ("cur", "new", "tmp"):
        (home.path / "Maildir" / part).mkdir(parents=True)
    # Mail programs reset HOME, and must never lead a test to the developer's own model.
    here, real = shlex.quote(str(home.path)), Path(sys.executable).with_name("spamnb")
    home.spamnb.parent.mkdir(parents=True)
    home.spamnb.write_text(
        f'#!/bin/sh\n[ "$HOME" = {here} ] && exec {shlex.quote(str(real))} "$@"\n'
    )
    home.spamnb.chmod(0o700)
    return home


@pytest.fixture(scope="session")
def key(program):
    """A private DKIM key, and its DNS record."""

    def openssl(*arguments, input=b""):
        command = [program("openssl"), *arguments]
        return subprocess.run(command, input=input, capture_output=True, check=True).stdout

    private = openssl("genrsa", "2048")
    public = openssl("rsa", "-pubout", "-outform", "DER", input=private)
    return private, b"v=DKIM1; k=rsa; p=" + base64.b64encode(public)
