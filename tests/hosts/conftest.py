import itertools
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests import postgres
from tests.hosts.hosts import Host
from tests.samples import BOTH


@pytest.fixture
def database(cluster):
    """An empty one: its name and its URL."""
    return cluster.new_database()


@pytest.fixture
def url(database):
    return database[1]


@pytest.fixture
def own_cluster(cluster, tmp_path, spamnb):
    """One that a test may stop, with a site's model in it."""
    with postgres.running() as started:
        spamnb("train", *BOTH, "--model", tmp_path / "site.json", "--ledger", started.url)
        yield started


@pytest.fixture
def start(own_cluster, program):
    """Starts one more host."""
    program("spamc")
    # The path of a socket has to be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, ExitStack() as hosts:
        folders = (Path(folder, str(number)) for number in itertools.count())
        yield lambda *options: hosts.enter_context(Host(next(folders), own_cluster.url, *options))
