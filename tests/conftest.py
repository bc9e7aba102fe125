"""Fixtures for the installed command, the public corpora and real mail programs."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests import postgres
from tests.samples import BOTH

ROOT = Path(__file__).resolve().parent.parent
ARCHIVES = ROOT.parent / "shared" / "corpora"
SPAMNB = Path(sys.executable).with_name("spamnb")

# For the commands that tests start.
os.environ["PYTHONWARNINGS"] = "error::DeprecationWarning"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def absent(reason):
    """Skip the test, except in CI, where everything must be there."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep every test away from the real user's model, rules and keyring."""
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    for name in ("SPAMNB_MODEL", "SPAMNB_BASE", "SPAMNB_RULES", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.delenv("SPAMNB_LEDGER", raising=False)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")


@pytest.fixture(scope="session")
def spamnb():
    """Run the installed command; `status` is the exit status that it must give."""

    def run(*arguments, input=b"", status=0, **options):
        command = [SPAMNB, *map(str, arguments)]
        done = subprocess.run(command, input=input, capture_output=True, **options)
        assert b"Traceback" not in done.stderr, done.stderr.decode()
        assert done.returncode == status, done.stderr.decode()
        return done

    return run


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """Unpack a public corpus by name, once, and give its folder."""
    folder = tmp_path_factory.mktemp("corpora")

    def unpack(name):
        archive = ARCHIVES / f"{name}.tar.xz"
        if not archive.exists():
            fetched = ROOT / "corpora" / "public" / name
            return fetched if fetched.exists() else absent(f"needs the {name} corpus")
        if not (folder / name).exists():
            with tarfile.open(archive) as opened:
                opened.extractall(folder, filter="data")
        return folder / name

    return unpack


@pytest.fixture(scope="session")
def program():
    """Give the path of a program such as procmail."""

    def find(name):
        path = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
        return path or absent(f"needs {name}")

    return find


@pytest.fixture(scope="session")
def cluster():
    """A running PostgreSQL, which tests share."""
    if not postgres.programs():
        absent("needs PostgreSQL")
    with postgres.running() as started:
        yield started


@pytest.fixture(params=["sqlite", "postgres"])
def new_ledger(request):
    """Gives what --ledger takes for one more model: nothing, or else a URL."""
    if request.param == "sqlite":
        return lambda: None
    url = request.getfixturevalue("cluster").url
    return lambda: f"{url}#{os.urandom(8).hex()}"


@pytest.fixture
def either_ledger(new_ledger, monkeypatch):
    """Runs a test twice: as it is, and with all that it does shared through PostgreSQL."""
    monkeypatch.setenv("SPAMNB_LEDGER", new_ledger() or "")


@pytest.fixture(scope="session")
def readable_copies():
    """Variables that lead to copies of Python and spamnb, if other users cannot read them."""

    def is_closed(path):
        return not all(each.stat().st_mode & 0o001 for each in (path, *path.parents))

    library, packages = (Path(sysconfig.get_path(name)) for name in ("stdlib", "platlib"))
    variables = {}
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        if is_closed(library):
            unused = shutil.ignore_patterns("site-packages", "test", "config-*", "*.opt-?.pyc")
            shutil.copytree(library, folder / library.relative_to(sys.base_prefix), ignore=unused)
            # The background learner starts the interpreter anew.
            for shared in library.parent.glob("libpython*.so*"):
                shutil.copy(shared, folder)
            variables = {
                "PYTHONHOME": folder,
                "PYTHONEXECUTABLE": shutil.copy(sys.executable, folder),
                "LD_LIBRARY_PATH": folder,
                "PYTHONPATH": f"{ROOT}{os.pathsep}{packages}",
            }
        if is_closed(packages) or is_closed(ROOT):
            variables["PYTHONPATH"] = shutil.copytree(packages, f"{folder}/packages")
            shutil.copytree(ROOT / "spamnb", f"{folder}/packages/spamnb", dirs_exist_ok=True)
            variables["PYTHONSAFEPATH"] = "1"
        yield variables


@pytest.fixture
def readable_by_all(readable_copies, monkeypatch):
    """For tests in which root becomes another user, who must be able to import the program."""
    for name, value in readable_copies.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def sample_model(tmp_path_factory, spamnb):
    """A model of the sample. Tests share it, so they only read it."""
    table = tmp_path_factory.mktemp("sample-model") / "model.json"
    spamnb("train", "--model", table, *BOTH)
    return table


@pytest.fixture
def own_model(sample_model, tmp_path, monkeypatch):
    """A copy of that model, which commands use by default."""
    shutil.copytree(sample_model.parent, tmp_path / "model")
    monkeypatch.setenv("SPAMNB_MODEL", str(tmp_path / "model" / "model.json"))
    return tmp_path / "model" / "model.json"
