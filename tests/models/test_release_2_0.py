"""Tables with classes that spamnb 2.0.0 wrote still give its answers, without their ledgers.

`release-2.0/` has a table of each kind, trained on the letters of tests/sorting/conftest.py, and
some cases with what 2.0.0 answered. They are never regenerated.
"""

import gzip
import json
from pathlib import Path

import pytest

from spamnb.models.base import Case
from spamnb.models.kinds import KINDS
from spamnb.store.table import Table

FIXTURES = Path(__file__).with_name("release-2.0")


@pytest.mark.parametrize("is_reformatted", [False, True])
@pytest.mark.parametrize("form", ["", "-classic"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_answers_stay(kind, form, is_reformatted, tmp_path):
    text, answers = (
        gzip.decompress((FIXTURES / f"{kind}{form}.{ending}.gz").read_bytes())
        for ending in ("json", "answers")
    )
    if is_reformatted:
        text = json.dumps(json.loads(text), indent=2, sort_keys=True).encode()
    (tmp_path / "model.json").write_bytes(text)
    with Table(str(tmp_path / "model.json")) as table:
        assert table.classes == {"ham": 12, "Receipts": 13, "소식지": 14, "spam": 15}
        # The first cases are looked up in the file, and the later ones in the whole model.
        for answer in json.loads(answers) * 3:
            case = Case(answer["tokens"].encode(), answer["attributes"])
            verdict = table.sort(case, table.classifier_for(case).judge(case), True)
            assert (verdict.label, verdict.sorting.is_sure) == (answer["verdict"], answer["sure"])
            assert verdict.log_odds == pytest.approx(answer["log_odds"], rel=1e-12)
            expected = pytest.approx(answer["probabilities"], rel=1e-9, abs=1e-300)
            assert verdict.sorting.probabilities == expected
