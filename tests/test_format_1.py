"""The first release wrote tests/format-1. Never regenerate it: every version must open it."""

import json
import shutil
from pathlib import Path

import pytest

from spamnb.models.base import Case
from spamnb.store.table import Table
from tests.samples import without_history

FIXTURE = Path(__file__).parent / "format-1"


@pytest.fixture
def table(tmp_path, monkeypatch):
    shutil.copytree(FIXTURE, tmp_path / "copy")
    monkeypatch.setenv("SPAMNB_MODEL", str(tmp_path / "copy" / "model.json"))
    return tmp_path / "copy" / "model.json"


def test_it_scores_as_it_did(table):
    expected = json.loads((FIXTURE / "expected.json").read_text())
    with Table(str(table)) as opened:
        for tokens, log_odds in expected.items():
            case = Case(tokens.encode(), {})
            assert opened.classifier_for(case).judge(case).log_odds == pytest.approx(log_odds)


def test_it_knows_its_messages_and_its_history(table, spamnb):
    assert b"Renewed 1" in spamnb("update", "--spam", FIXTURE / "last.eml").stdout
    assert b"Moved 1 to ham" in spamnb("update", "--ham", FIXTURE / "last.eml").stdout
    for ham, spam in ((6, 7), (6, 7), (6, 6)):
        spamnb("undo")
        assert without_history(table)["messages"] == {"ham": ham, "spam": spam}
