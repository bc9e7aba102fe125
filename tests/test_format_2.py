"""Once a release has written tests/format-2, never regenerate it: every version must open it."""

import json
import shutil
from pathlib import Path

import pytest

from spamnb.store.database import connect
from spamnb.store.ledger import Ledger
from spamnb.store.location import Location
from tests.samples import maildir, without_history

FIXTURE = Path(__file__).parent / "format-2"


@pytest.fixture
def table(tmp_path, monkeypatch):
    shutil.copytree(FIXTURE, tmp_path / "copy")
    monkeypatch.setenv("SPAMNB_MODEL", str(tmp_path / "copy" / "model.json"))
    return tmp_path / "copy" / "model.json"


def test_it_keeps_the_owners_word_and_its_history(table, spamnb, tmp_path):
    with connect(Location(str(table))) as database:
        assert [word.label for word in Ledger(database).vouched() if word.label] == ["spam"] * 2
    corrected = [FIXTURE / f"{name}.eml" for name in ("moved", "forgotten", "purged")]
    maildir(tmp_path / "inbox", [file.read_bytes() for file in corrected])
    spamnb("update", "--ham", tmp_path / "inbox")
    assert without_history(table)["messages"] == {"ham": 6, "spam": 8}
    assert b"Forgot 1" in spamnb("update", "--forget", FIXTURE / "report.eml").stdout
    for run in json.loads(spamnb("status", "--json").stdout)["runs"][:-1]:
        spamnb("undo", run["run"])
    assert without_history(table)["messages"] == {"ham": 7, "spam": 6}
