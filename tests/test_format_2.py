"""Once a release has written tests/format-2, never regenerate it: every version must open it."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from spamnb.store.database import connect
from spamnb.store.ledger import Ledger
from spamnb.store.location import Location
from tests.samples import json_lines, maildir, without_history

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


@pytest.fixture
def account(tmp_path, monkeypatch):
    """A model that 2.0 has watched a Maildir with. It moved three, and one was rescued."""
    root = shutil.copytree(FIXTURE.parent / "watch/format-2", tmp_path / "copy").resolve()
    monkeypatch.setenv("SPAMNB_MODEL", str(root / "model.json"))
    with closing(sqlite3.connect(root / "model.json.watch")) as notes, notes:
        for table in ("accounts", "folders"):
            query = f"UPDATE {table} SET name = CAST(replace(name, '/tmp/ann', ?) AS BLOB)"
            notes.execute(query, (str(root),))
    return root / "Maildir"


def test_the_notes_of_watch_keep_their_log_and_what_was_rescued(account, spamnb):
    def places():
        return sorted(account.glob("**/cur/*"))

    notes = account.with_name("model.json.watch")
    before, where = notes.read_bytes(), places()
    log = json_lines(spamnb("moves", "--json"))
    assert [move["state"] for move in log] == ["done", "done", "put back"]
    assert json.loads(spamnb("status", "--json").stdout)["accounts"][0]["moved"] == 3
    assert notes.read_bytes() == before
    spamnb("watch", account, "--once", "--backlog", "--rules", account.with_name("rules"))
    assert not notes.exists()
    assert places() == where and json_lines(spamnb("moves", "--json")) == log
    with connect(Location(str(account.with_name("model.json")))) as database:
        assert [word.label for word in Ledger(database).vouched()] == ["ham"]
    assert b"Put back 1 of 2" in spamnb("moves", "--put-back", 1).stdout
