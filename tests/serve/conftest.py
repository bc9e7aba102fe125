import shutil
from contextlib import ExitStack

import pytest

from tests.serve.running import serving, train


@pytest.fixture(scope="session")
def trained(spamnb, tmp_path_factory):
    return train(spamnb, tmp_path_factory.mktemp("trained") / "model.json")


@pytest.fixture(scope="session")
def contrary(spamnb, tmp_path_factory):
    """A model that has it all backwards."""
    return train(spamnb, tmp_path_factory.mktemp("contrary") / "m.json", "spam.mbox", "ham.mbox")


@pytest.fixture
def model(trained, tmp_path):
    return shutil.copytree(trained.parent, tmp_path / "model") / trained.name


@pytest.fixture(scope="module")
def server(trained, tmp_path_factory):
    """Shared, so for tests that change nothing."""
    folder = tmp_path_factory.mktemp("server")
    (folder / "rules").touch()
    with serving("--socket", folder / "s", "--model", trained, "--rules", folder / "rules") as one:
        yield one


@pytest.fixture
def serve(model, tmp_path):
    """Start a server of the test's own, on `model`."""
    with ExitStack() as stack:

        def start(*arguments, prelude=""):
            where = () if "--listen" in arguments else ("--socket", tmp_path / "s")
            return stack.enter_context(
                serving(*where, "--model", model, *arguments, prelude=prelude)
            )

        yield start
