"""A lesson in a class takes a step, and the classes are fitted anew only when that is due."""

import json

import pytest

import spamnb as api
from spamnb.models.kinds import KINDS
from spamnb.models.sorter_fitting import sorter_is_due
from tests.sorting.conftest import WORDS, letter

STEPPING = ("multinomial", "bernoulli", "gaussian")


@pytest.fixture
def train(spamnb, folders, tmp_path, monkeypatch):
    def with_options(*options):
        given = [word for kind, folder in folders.items() for word in ("--class", kind, folder)]
        spamnb("train", *given, *options)
        return tmp_path / "model.json"

    monkeypatch.setenv("SPAMNB_MODEL", str(tmp_path / "model.json"))
    return with_options


def refit(model):
    return json.loads(model.read_text())["ledger"]["refit"]


def sorting(model):
    return json.loads(model.read_text())["sorting"]


def chance(model, raw, name):
    with api.open(model) as opened:
        return opened.classify(raw).probabilities[name]


@pytest.mark.parametrize("options", [*(["--kind", kind] for kind in KINDS), ["--classic"]])
def test_a_move_takes_a_step_that_undo_and_repair_repeat_exactly(spamnb, train, options):
    model, raw = train(*options), letter("ham", 0)
    spamnb("update", "--class", "소식지", "-", input=letter("소식지", 99))
    before, unlikely = model.read_bytes(), chance(model, raw, "Receipts")
    spamnb("update", "--class", "Receipts", "-", input=raw)
    assert refit(model) == 1
    assert sorting(model)["messages"] == {"ham": 29, "Receipts": 31, "소식지": 31, "spam": 30}
    if options[-1] in (*STEPPING, "--classic"):
        assert chance(model, raw, "Receipts") > unlikely
    after = model.read_bytes()
    model.unlink()
    spamnb("repair")
    assert model.read_bytes() == after
    spamnb("undo")
    assert model.read_bytes() == before


@pytest.mark.parametrize("kind", ["multinomial", "bernoulli"])
def test_classic_steps_give_the_counts_of_a_refit(spamnb, train, folders, kind):
    model = train("--classic", "--kind", kind)
    file = min((folders["ham"] / "cur").iterdir())
    spamnb("update", "--class", "Receipts", "-", input=file.read_bytes())
    spamnb("update", "--class", "소식지", "-", input=letter("소식지", 99))
    assert refit(model) == 1
    stepped = sorting(model)
    file.rename(folders["Receipts"] / "cur" / file.name)
    (folders["소식지"] / "cur" / "more:2,S").write_bytes(letter("소식지", 99))
    assert sorting(train("--classic", "--kind", kind)) == stepped


def test_a_message_that_leaves_a_class_takes_its_very_counts_along(spamnb, train):
    model, raw = train(), letter("Receipts", 99)
    before = sorting(model)
    spamnb("update", "--class", "Receipts", "-", input=raw)
    assert sorting(model)["table"] != before["table"]
    spamnb("update", "--spam", "-", input=raw)
    assert (refit(model), sorting(model)["table"]) == (1, before["table"])
    # One that was fitted, and not learned in a step.
    spamnb("update", "--spam", "-", input=letter("ham", 0))
    totals = (each["parameters"]["token_totals"]["ham"] for each in (sorting(model), before))
    assert next(totals) < next(totals)


def test_a_new_class_is_fitted_at_once(spamnb, train):
    model = train()
    spamnb("update", "--class", "Friends", "-", input=letter("ham", 99))
    assert refit(model) == 2
    assert set(sorting(model)["parameters"]["token_totals"]) == {*WORDS, "Friends"} - {"spam"}


@pytest.mark.parametrize(
    ("now", "is_due"),
    [({"a": 19}, False), ({"a": 20}, True), ({"a": 5}, True), ({}, True), ({"a": 9, "b": 1}, True)],
)
def test_when_a_class_makes_a_refit_due(now, is_due):
    assert sorter_is_due({"a": 10, "gone": 0}, now) == is_due


def test_a_damaged_row_of_the_classes_leaves_the_verdict(spamnb, train):
    model = train()
    verdict, _, classes = model.read_text().partition('"sorting"')
    model.write_text(verdict + '"sorting"' + classes.replace('{"Receipts":0', '{"Recei_ts":0'))
    line = json.loads(spamnb("classify", "--json", "-", input=letter("Receipts", 99)).stdout)
    assert (line["verdict"], "damaged" in line["reason"], "class" in line) == ("ham", True, False)
