import json
import random

import numpy as np
import pytest
from sklearn import datasets, metrics, naive_bayes
from sklearn.feature_extraction.text import CountVectorizer

from spamnb.models.base import Case, Settings
from spamnb.models.calibration import probabilities
from spamnb.models.fitting import fit
from spamnb.models.sorter_fitting import add_sorter, calibrate
from spamnb.store.rendering import render
from spamnb.store.table import Provenance, Table


def write(path, rows):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


def shares(spamnb, names, *arguments):
    lines = map(json.loads, spamnb("classify", "--json", *arguments).stdout.splitlines())
    return np.array([[line["probabilities"][str(name)] for name in names] for line in lines])


@pytest.mark.parametrize("names", [["a", "b", "spam"], ["v", "w", "x", "y", "z"]])
@pytest.mark.parametrize("kind", ["multinomial", "bernoulli"])
def test_classic_texts_equal_scikit_learn(spamnb, tmp_path, kind, names):
    chance = random.Random(1)
    words = [a + b + "o" for a in "bcdfgh" for b in "aeiou"]
    labels = [names[at % len(names)] for at in range(50)] + names[:1] * 10
    texts = [" ".join(chance.choices(words[3 * names.index(c) :][:18], k=9)) for c in labels]
    tests = [" ".join(chance.choices([*words, "unknown"], k=7)) for _ in range(20)]
    sheet = write(tmp_path / "a.csv", [("label", "text"), *zip(labels, texts, strict=True)])
    spamnb("train", "--classes", "--labelled", sheet, "--classic", "--kind", kind)
    counter = CountVectorizer()
    theirs = naive_bayes.MultinomialNB() if kind == "multinomial" else naive_bayes.BernoulliNB()
    expected = theirs.fit(counter.fit_transform(texts), labels).predict_proba(
        counter.transform(tests)
    )
    found = shares(spamnb, names, "--lines", write(tmp_path / "t.txt", zip(tests)))
    assert np.abs(found - expected).max() < 1e-9


@pytest.mark.parametrize("load", [datasets.load_iris, datasets.load_wine])
@pytest.mark.parametrize("kind", ["gaussian", "categorical"])
def test_classic_tables_equal_scikit_learn(spamnb, tmp_path, kind, load):
    values, labels = load(return_X_y=True)
    cells, theirs = values.tolist(), naive_bayes.GaussianNB()
    if kind == "categorical":
        values = (values[:, :, None] > np.quantile(values, [0.3, 0.7], axis=0).T).sum(2)
        cells, theirs = np.array(["low", "middle", "high"])[values], naive_bayes.CategoricalNB()
    sheet = write(tmp_path / "a.csv", ([*row, c] for row, c in zip(cells, labels, strict=True)))
    spamnb("train", "--classes", "--table", sheet, "--classic", "--kind", kind)
    found = shares(spamnb, range(3), "--table", write(tmp_path / "t.csv", cells))
    assert np.abs(found - theirs.fit(values, labels).predict_proba(values)).max() < 1e-9


@pytest.fixture
def iris(tmp_path):
    data = datasets.load_iris()
    rows = ([*row, data.target_names[c]] for row, c in zip(data.data, data.target, strict=True))
    return write(tmp_path / "iris.csv", [("a", "b", "c", "d", "species"), *rows])


def test_every_kind_tells_the_irises_apart(spamnb, iris):
    done = spamnb("eval", "--classes", "--table", iris, "--kind=all", "--folds=3", "--json")
    accuracy = {kind: each["accuracy"] for kind, each in json.loads(done.stdout)["kinds"].items()}
    assert len(accuracy) == 5
    assert min(accuracy.values()) > 0.88, accuracy


@pytest.mark.parametrize("kind", ["rules", "associative"])
def test_a_rule_names_its_class(spamnb, iris, tmp_path, kind):
    model = tmp_path / "m.json"
    spamnb("train", "--classes", "--table", iris, "--kind", kind, "--model", model)
    assert b"setosa if " in spamnb("rules", "mine", "--model", model).stdout
    assert b"setosa if " in spamnb("rules", "mine", "--classes", "--table", iris).stdout
    rules = json.loads(model.read_text())["sorting"]["parameters"]["setosa"]["rules"]
    assert {rule["then"] for rule in rules} <= {"setosa", "not setosa"}
    assert shares(spamnb, ["setosa"], "--table", iris, "--model", model)[:50].min() > 0.5


def test_each_class_has_its_network(spamnb, iris):
    spamnb("train", "--classes", "--table", iris)
    edges = json.loads(spamnb("network", "--json").stdout)["dependencies"]
    assert {edge["class"] for edge in edges} == {"setosa", "versicolor", "virginica"}
    assert shares(spamnb, ["setosa"], "--table", iris)[:50].min() > 0.5


def test_the_figures_of_eval_equal_scikit_learn(spamnb, iris, tmp_path):
    scores, report = tmp_path / "scores", tmp_path / "report.html"
    iris.write_text(iris.read_text().replace("setosa", "<i>setosa"))
    options = "--kind=gaussian", "--json", "--scores", scores, "--report", report
    found = json.loads(spamnb("eval", "--classes", "--table", iris, *options).stdout)
    lines = list(map(json.loads, scores.read_text().splitlines()))
    truth, called = [line["label"] for line in lines], [line["class"] for line in lines]
    matrix = [list(row.values()) for row in found["confusion"].values()]
    assert matrix == metrics.confusion_matrix(truth, called).tolist()
    macro = metrics.precision_recall_fscore_support(truth, called, average="macro")[:3]
    assert list(found["macro"].values()) == pytest.approx(macro)
    assert "&lt;i&gt;setosa" in report.read_text()
    assert "<i>" not in report.read_text()


def test_calibration_finds_the_slope_and_trusts_only_a_good_record():
    chance, held_out = random.Random(0), []
    for _ in range(3000):
        scores = {name: chance.gauss(0, 12) for name in "abc"}
        [truth] = chance.choices("abc", list(probabilities(scores, 0.25).values()))
        held_out.append((truth, scores))
    assert calibrate(held_out)[0] == pytest.approx(0.25, rel=0.1)
    clean = [(name, {"a": 0.0, "b": 0.0, "c": 0.0, name: 9.0}) for name in "abc" * 300]
    _, sure_above = calibrate(clean + [("a", {"a": 0.0, "b": 0.0, "c": 9.0})] * 20)
    assert set(sure_above) == {"a", "b"}


def stored(path, classes):
    cases = [Case(b"all\nown%d\nnumber%d\n" % (n % classes, n), {}) for n in range(200)]
    # Names that JSON escapes, and so many that a row is longer than any of ham and spam.
    names = [f'a "long\\ name}}, {n % classes}' for n in range(200)]
    classifier, standings = fit(cases, ["ham"] * 200, Settings())
    add_sorter(classifier, standings, names, [0] * 200, lambda some: [cases[at] for at in some])
    path.write_bytes(b"".join(render(classifier, Provenance("", 1, "", 1))))
    return cases, classifier.sorter


def test_the_file_grows_with_the_counts_and_gives_them_all_back(tmp_path):
    few, many = tmp_path / "few.json", tmp_path / "many.json"
    stored(few, 4)
    cases, sorter = stored(many, 100)
    with Table(str(few)) as small, Table(str(many)) as table:
        assert len(table.parts[1].rows) < 3 * len(small.parts[1].rows)
        for case in cases:
            for again in (table.resume(case.tokens), table.resume()):
                assert again.sorter.model.scores(case) == sorter.model.scores(case)
