"""Daemons and cron jobs start programs with their streams closed."""

import os
import subprocess

import pytest

from tests.conftest import SPAMNB
from tests.samples import NEW, without_history

MESSAGE = NEW / "english-spam.eml"


def status_with(redirection, *arguments):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", SPAMNB, *arguments]
    return subprocess.run(command, capture_output=True)


@pytest.mark.parametrize("redirection", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_an_update_needs_no_streams(redirection, own_model):
    before = without_history(own_model)["messages"]["spam"]
    assert status_with(redirection, "update", "--spam", MESSAGE).returncode == 0
    assert without_history(own_model)["messages"]["spam"] == before + 1


@pytest.mark.parametrize(
    "command",
    [["status"], ["repair"], ["undo"], ["classify", MESSAGE], ["tokens", MESSAGE], ["-h"]],
)
def test_nor_does_any_other_command(command, own_model):
    assert status_with("<&- >&- 2>&-", *command).returncode == 0


@pytest.mark.parametrize("redirection", ["2>&-", "2</dev/null"])
def test_a_complaint_that_cannot_be_made_changes_nothing(redirection, own_model):
    done = status_with(redirection, "classify", "missing.eml")
    assert (done.returncode, done.stdout) == (66, b"")


def test_nor_does_one_to_a_reader_who_has_gone(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as gone:
        # Creating a model is remarked on.
        assert subprocess.run([SPAMNB, "update", "--spam", MESSAGE], stderr=gone).returncode == 0
