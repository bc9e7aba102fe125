import pytest

from spamnb.classify import Judge
from spamnb.errors import NoInputError
from spamnb.rules.reader import parse_rulebook
from spamnb.scorers import Missing


@pytest.fixture(scope="session")
def mail():
    """A message with these header lines above a Message-ID."""

    def write(*fields, body="Hello"):
        return "\n".join([*fields, "Message-ID: <1@example.com>", "", body, ""]).encode()

    return write


@pytest.fixture(scope="session")
def ruled():
    """The verdict of these rules on a message; None if they leave it to the model."""

    def judge(rules, raw):
        try:
            return Judge(Missing(NoInputError()), parse_rulebook(rules, "rules")).judge(raw).verdict
        except NoInputError:
            return None

    return judge


@pytest.fixture(scope="session")
def sample(pytestconfig):
    return pytestconfig.rootpath / "corpora" / "sample"


@pytest.fixture(scope="session")
def sources(sample, tmp_path_factory):
    """A part of the sample, to keep mining and drawing quick."""
    folder = tmp_path_factory.mktemp("mail")
    for name in ("ham.mbox", "spam.mbox"):
        messages = (sample / name).read_bytes().split(b"\nFrom ")
        (folder / name).write_bytes(b"\nFrom ".join(messages[:40]))
    return "--ham", folder / "ham.mbox", "--spam", folder / "spam.mbox"


@pytest.fixture(scope="session")
def model(spamnb, sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.json"
    spamnb("train", "--ham", sample / "ham.mbox", "--spam", sample / "spam.mbox", "--model", path)
    return path
