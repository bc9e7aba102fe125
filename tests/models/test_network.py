import math
import random
import subprocess
from xml.etree import ElementTree

import pytest
from sklearn.metrics import mutual_info_score

from spamnb.models.base import Case, Settings
from spamnb.models.tabular.network import Network

PAIRS = [(0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)]


def exclusive_or(settings, first="a"):
    cases = [Case(b"", {first: a, "b": b}) for a, b in PAIRS] * 10
    return Network.fit(cases, [a != b for a, b in PAIRS] * 10, settings)


@pytest.mark.parametrize("classic", [False, True])
def test_it_learns_what_no_attribute_tells_alone(classic):
    model = exclusive_or(Settings(classic=classic))
    assert [model.score(Case(b"", {"a": a, "b": b})) > 0 for a, b in PAIRS] == [0, 1, 1, 0]
    assert model.dependencies() == [("a", "b", pytest.approx(1))]


def test_classic_tables_have_the_laplace_correction():
    evidence = exclusive_or(Settings(classic=True)).evidence(Case(b"", {"a": 0.0, "b": 1.0}))
    assert evidence[-1] == ("b > 0.5, given a <= 0.5", pytest.approx(math.log(11)))


def test_a_child_stands_alone_when_its_parent_is_missing():
    evidence = exclusive_or(Settings()).evidence(Case(b"", {"b": 1.0}))
    assert evidence == [("prior", 0), ("b > 0.5", 0)]


def test_it_recovers_a_chain_and_its_information():
    chance = random.Random(1)
    is_spam = [index % 3 == 0 for index in range(900)]
    rows = []
    for _ in is_spam:
        rows.append({"a": chance.choice("xyz")})
        for parent, child in ("ab", "bc", "cd"):
            rows[-1][child] = rows[-1][parent] if chance.random() < 0.7 else chance.choice("xyz")
    edges = Network.fit([Case(b"", row) for row in rows], is_spam, Settings()).dependencies()
    assert sorted("".join(sorted(edge[:2])) for edge in edges) == ["ab", "bc", "cd"]
    for parent, child, information in edges:
        nats = 0
        for label in (False, True):
            some = [row for row, spam in zip(rows, is_spam, strict=True) if spam == label]
            columns = [row[parent] for row in some], [row[child] for row in some]
            nats += mutual_info_score(*columns) * len(some) / len(rows)
        assert information == pytest.approx(nats / math.log(2))


def test_graphviz_draws_names_as_they_are(program):
    model = exclusive_or(Settings(), first='"]; x -> y \\N &lt; <b> 광고\n')
    drawn = subprocess.run(
        [program("dot"), "-Tsvg"], input=model.graphviz().encode(), capture_output=True, check=True
    )
    texts = [each.text for each in ElementTree.fromstring(drawn.stdout).findall(".//{*}text")]
    (edge,) = model.dependencies()
    assert sorted(texts) == sorted([edge.parent, edge.child, "1.000"])
