"""The first release wrote tests/format-1. Never regenerate it: every version must open it."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from spamnb.features.cases import recipe
from spamnb.models.base import Case, Settings
from spamnb.store import migration
from spamnb.store.database import connect
from spamnb.store.ledger import Ledger
from spamnb.store.location import Location
from spamnb.store.table import Table
from tests.conftest import SPAMNB
from tests.samples import NEW, json_lines, maildir, without_history

FIXTURE = Path(__file__).parent / "format-1"


@pytest.fixture
def table(tmp_path, monkeypatch):
    shutil.copytree(FIXTURE, tmp_path / "copy")
    monkeypatch.setenv("SPAMNB_MODEL", str(tmp_path / "copy" / "model.json"))
    return tmp_path / "copy" / "model.json"


@pytest.mark.parametrize("folder", sorted(FIXTURE.parent.glob("format-*")), ids=lambda f: f.name)
def test_every_format_scores_as_it_did(folder):
    expected = json.loads((folder / "expected.json").read_text())
    with Table(str(folder / "model.json")) as opened:
        for tokens, log_odds in expected.items():
            case = Case(tokens.encode(), {})
            assert opened.classifier_for(case).judge(case).log_odds == pytest.approx(log_odds)


def test_it_knows_its_messages_and_its_history(table, spamnb):
    assert b"Renewed 1" in spamnb("update", "--spam", FIXTURE / "last.eml").stdout
    assert b"Moved 1 to ham" in spamnb("update", "--ham", FIXTURE / "last.eml").stdout
    for ham, spam in ((6, 7), (6, 7), (6, 6)):
        spamnb("undo")
        assert without_history(table)["messages"] == {"ham": ham, "spam": spam}


def test_reading_leaves_it_as_it_is_even_if_it_cannot_be_written(table, program):
    before = {file: file.read_bytes() for file in table.parent.iterdir()}
    for file in (*before, table.parent):
        file.chmod(0o500)
    # Root must give up its right to ignore permissions.
    prefix = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    for command, words in [
        (["status"], b"learned 1 spam"),
        (["update", "--dry-run", "--ham", FIXTURE / "last.eml"], b"Moved 1 to ham"),
    ]:
        assert words in subprocess.check_output([*prefix, SPAMNB, *command])
    table.parent.chmod(0o700)
    assert {file: file.read_bytes() for file in table.parent.iterdir()} == before


def layout(database):
    names = database.execute("SELECT type, name FROM sqlite_master").fetchall()
    return {n: database.execute(f"PRAGMA {kind}_info({n})").fetchall() for kind, n in names}


def test_migration_is_all_or_nothing_and_gives_the_layout_of_a_new_ledger(table, monkeypatch):
    location = Location(str(table))
    before = Path(location.ledger).read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(migration, "_corrections", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError), connect(location, create=True):
            pass
    assert Path(location.ledger).read_bytes() == before
    with connect(location, create=True) as old, connect(Location(f"{table}.absent")) as new:
        assert layout(old) == layout(new)


@pytest.mark.parametrize(
    ("source", "label", "sightings", "is_vouched"),
    [
        ("-", "spam", [], True),
        ("spamd", "ham", [], True),
        ("missed.eml", "spam", [], True),
        ("odd.eml", None, [], True),
        ("(aged out)", None, [(1, "ham", 1, None)], False),
        ("Maildir/cur/1", "spam", [(1, "ham", 1, None)], True),
        ("Maildir/.Junk/cur/1", "spam", [(1, "ham", 1, 2), (2, "spam", 2, None)], True),
        ("Maildir/cur/1", "spam", [(1, "ham", 1, 2), (1, "spam", 2, None)], False),
        ("Maildir/cur/1", "ham", [(1, "ham", 2, None)], False),
        ("Maildir/cur/1", "ham", [], False),
    ],
)
def test_migration_recovers_the_owners_word(source, label, sightings, is_vouched, table):
    location = Location(str(table))
    with closing(sqlite3.connect(location.ledger)) as old, old:
        old.execute("UPDATE changes SET source = ?, label = ? WHERE run = 2", (source, label))
        old.executemany(
            """INSERT INTO sightings (folder, label, run, ended_by, stamp, identity)
            SELECT ?, ?, ?, ?, x'', identity FROM changes WHERE run = 2""",
            sightings,
        )
    with connect(location) as database:
        assert len(Ledger(database).vouched()) == is_vouched


def test_old_tokens_serve_until_a_sweep_renews_them_and_the_owners_word_stays(
    table, spamnb, tmp_path
):
    last = FIXTURE / "last.eml"
    spamnb("update", "--ham", NEW / "korean-ham.eml")
    spam, ham = json_lines(spamnb("classify", "--json", last, NEW / "korean-ham.eml"))
    assert spam["log_odds"] > 0 > ham["log_odds"]
    maildir(tmp_path / "inbox", [last.read_bytes()])
    assert b"Renewed 1" in spamnb("update", "--ham", tmp_path / "inbox").stdout
    with connect(Location(str(table))) as database:
        words = {(change.label, change.recipe) for change in Ledger(database).vouched()}
    assert words == {("ham", recipe(Settings())), ("spam", recipe(Settings()))}
