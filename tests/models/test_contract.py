"""What holds for every kind."""

import json
import math
from functools import cache

import pytest

from spamnb.features.cases import to_case
from spamnb.mail.mime import parse
from spamnb.models.base import Case, Grounds, Settings
from spamnb.models.fitting import fit
from spamnb.models.kinds import KINDS
from spamnb.store.rendering import render
from spamnb.store.table import Provenance, Table
from tests.samples import BOTH, NEW, json_lines, mixed, without_history

every_kind = pytest.mark.parametrize("kind", KINDS)
both_ways = pytest.mark.parametrize("classic", [False, True])


@cache
def examples():
    return [(to_case(parse(raw), Settings("gaussian")), label) for label, raw in mixed()]


def fitted(kind, classic=False, count=240):
    cases, labels = (
        [case for case, _ in examples()[:count]],
        [label for _, label in examples()[:count]],
    )
    return fit(cases, labels, Settings(kind, classic))[0]


@every_kind
def test_it_beats_guessing(kind):
    classifier = fitted(kind)
    right = [
        (classifier.judge(c).log_odds > 0) == (label == "spam") for c, label in examples()[240:]
    ]
    assert sum(right) / len(right) > 0.65


@every_kind
@both_ways
def test_evidence_adds_up_and_the_stored_model_scores_the_same(kind, classic, tmp_path):
    classifier = fitted(kind, classic)
    path = tmp_path / "model.json"
    path.write_bytes(b"".join(render(classifier, Provenance("", 1, "", 1))))
    assert json.loads(path.read_bytes())["kind"] == kind
    with Table(str(path)) as table:
        for case in [Case(b"", {}), *(case for case, _ in examples()[240:260])]:
            verdict = classifier.judge(case)
            assert math.isfinite(verdict.log_odds)
            assert table.classifier_for(case).judge(case) == verdict
            scores = classifier.model.scores(case)
            assert scores["spam"] - scores["ham"] == pytest.approx(classifier.model.score(case))
            weights = [term.weight for term in classifier.explain(case)]
            assert sum(weights) == pytest.approx(verdict.log_odds, abs=1e-6)


@every_kind
@both_ways
def test_a_step_can_be_taken_back_or_else_waits_for_the_refit(kind, classic):
    classifier = fitted(kind, classic)
    case = examples()[-1][0]
    before, messages = classifier.judge(case).log_odds, dict(classifier.messages)
    # Against the verdict, so that the step has weight.
    label, toward = ("ham", -1) if before > 0 else ("spam", 1)
    standing = classifier.learn(case, label, Grounds(is_vouched=True))
    moved = toward * (classifier.judge(case).log_odds - before)
    assert classifier.messages == {**messages, label: messages[label] + 1}
    if kind in ("multinomial", "bernoulli", "gaussian"):
        assert standing.weight > 0
        assert moved > 1e-3
    else:
        assert (standing.weight, moved) == (0, 0)
    classifier.unlearn(case, label, standing)
    assert classifier.messages == messages
    assert classifier.judge(case).log_odds == pytest.approx(before, rel=1e-6)


def test_no_look_up_or_lesson_changes_a_classifier_that_a_table_gave(sample_model):
    (case, _), (other, _) = examples()[:2]
    with Table(str(sample_model)) as table:
        given = [table.classifier_for(case)]
        before = given[0].judge(case)
        table.classifier_for(other).judge(other)
        given.append(table.load())
        table.resume().learn(
            case, "ham" if before.log_odds > 0 else "spam", Grounds(is_vouched=True)
        )
        assert [each.judge(case) for each in given] == [before, before]
        assert given[1].messages == table.messages


@every_kind
@both_ways
@pytest.mark.parametrize("count", [0, 1])
def test_without_both_classes_it_is_unsure(kind, classic, count):
    assert fitted(kind, classic, count).judge(examples()[-1][0])[:2] == ("unsure", 0)


@every_kind
def test_through_the_commands(kind, spamnb, tmp_path, monkeypatch):
    table = tmp_path / "model.json"
    monkeypatch.setenv("SPAMNB_MODEL", str(table))
    spamnb("train", "--kind", kind, *BOTH)
    trained = without_history(table)
    message = NEW / "korean-spam.eml"
    [line] = json_lines(spamnb("classify", "--json", "--explain", message))
    assert line["evidence"]
    stamped = spamnb("classify", "--filter", input=message.read_bytes()).stdout
    assert stamped.startswith(f"X-Spamnb-Status: {line['verdict']} probability".encode())
    spamnb("update", "--spam", message)
    assert without_history(table)["messages"]["spam"] == trained["messages"]["spam"] + 1
    spamnb("update", "--forget", message)
    assert without_history(table) == trained
