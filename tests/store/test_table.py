import json
import random
import subprocess
import tempfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamnb.classify import Judge
from spamnb.errors import DataError
from spamnb.models.counting._counts import Counts
from spamnb.models.counting._vocabulary import Vocabulary
from spamnb.scorers import open_model
from spamnb.store import _rows
from spamnb.store._render import render_rows
from tests.models.rows import counts_by_number
from tests.samples import NEW


def scores(path, load=False):
    with Judge(open_model(str(path))) as judge:
        if load:
            judge.load()
        return [judge.judge(file.read_bytes()).verdict for file in sorted(NEW.iterdir())]


def test_it_is_ordinary_json_with_true_probabilities(sample_model):
    whole = json.loads(sample_model.read_bytes())
    assert (whole["format"], whole["classes"]) == (2, ["ham", "spam"])
    assert list(whole["table"]) == sorted(whole["table"])
    assert len(whole["table"]) == whole["parameters"]["vocabulary"]
    for column in (2, 3):
        assert sum(row[column] for row in whole["table"].values()) == pytest.approx(1, abs=1e-3)


def test_searching_equals_loading(sample_model):
    assert scores(sample_model) == scores(sample_model, load=True)


@pytest.mark.parametrize("options", [["."], ["-c", "."], ["-S", "--tab", "-a", "."]])
def test_a_table_reformatted_by_jq_scores_the_same(options, sample_model, program, tmp_path):
    done = subprocess.run([program("jq"), *options, sample_model], capture_output=True, check=True)
    (tmp_path / "jq.json").write_bytes(done.stdout)
    assert scores(tmp_path / "jq.json") == scores(sample_model)


def test_so_does_one_with_other_line_ends(sample_model, tmp_path):
    (tmp_path / "crlf.json").write_bytes(sample_model.read_bytes().replace(b"\n", b"\r\n"))
    assert scores(tmp_path / "crlf.json") == scores(sample_model)


def test_rows_out_of_order_never_give_other_scores(sample_model, tmp_path):
    lines = sample_model.read_bytes().split(b"\n")
    first = lines.index(b' "table": {') + 1
    rows = lines[first:-3]
    random.Random(0).shuffle(rows)
    (tmp_path / "shuffled.json").write_bytes(b"\n".join(lines[:first] + rows + lines[-3:]))
    with pytest.raises(DataError, match="damaged"):
        scores(tmp_path / "shuffled.json")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"[]",
        lambda data: data[:300],
        lambda data: data[: len(data) // 2],
        lambda data: data[:-4],
        lambda data: data[:5000] + bytes(len(data) - 6000) + data[-1000:],
        lambda data: data.replace(b'"kind": "multinomial"', b'"kind": "os"'),
        lambda data: data.replace(b'"alpha": 0.07', b'"alpha": -1'),
    ],
)
def test_damage_is_named(damage, sample_model, tmp_path):
    (tmp_path / "bad.json").write_bytes(damage(sample_model.read_bytes()))
    with pytest.raises(DataError, match=r"bad\.json is damaged"):
        scores(tmp_path / "bad.json")


names = st.text("ab :가", min_size=1, max_size=40).map(str.encode)


@given(
    st.dictionaries(names, st.integers(1, 10**6), max_size=60), st.lists(names), st.integers(0, 900)
)
def test_search_and_parse_find_what_render_wrote(table, others, padding):
    table |= {b"a" * (n % 3 * 7) + b"%d" % n: n + 1 for n in range(padding)}
    counts = Counts(Vocabulary())
    for token, count in table.items():
        counts.add(counts.vocabulary.numbers(token, True), True, count)
    text = b"".join(render_rows(counts, lambda _, count: (b"%.12g" % (count / 100), b"0")))
    assert list(json.loads(b"{%s}" % text)) == [token.decode() for token in sorted(table)]

    wanted = [*list(table)[::3], *others]
    with tempfile.TemporaryFile(buffering=0) as file:
        file.write(text)
        searched = _rows.search(file.fileno(), 0, len(text), b"\n".join(wanted), 100)
    pieces = [text[at : at + padding + 1] for at in range(0, len(text), padding + 1)]
    for found in (searched, _rows.parse(pieces, 100, 0)):
        numbers = found.vocabulary.numbers(b"\n".join(wanted), False)
        rows = counts_by_number(found)
        assert [rows.get(n, (0, 0)) for n in numbers] == [(0, table.get(t, 0)) for t in wanted]
