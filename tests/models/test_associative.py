import random

import pytest

from spamnb.models.base import Case, Settings
from spamnb.models.clauses import token_set
from spamnb.models.induced.associative import Associative
from spamnb.models.induced.mining import MAX_CONDITIONS


def baskets(words, size):
    """Spam is whatever has both w0 and w1, and a little more."""
    chance = random.Random(1)
    sets = [{f"w{n}" for n in range(words) if chance.random() < 0.5} for _ in range(size)]
    cases = [Case("\n".join(sorted(each)).encode(), {}) for each in sets]
    return cases, [each >= {"w0", "w1"} or chance.random() < 0.05 for each in sets]


@pytest.mark.parametrize("classic", [False, True])
@pytest.mark.parametrize(("support", "confidence"), [(0.01, 0.6), (0.1, 0.95), (0.2, 1.0)])
def test_rules_meet_the_bounds_and_report_true_figures(classic, support, confidence):
    cases, is_spam = baskets(8, 400)
    settings = Settings(classic=classic, min_support=support, min_confidence=confidence)
    model = Associative.fit(cases, is_spam, settings)
    assert {each.value for each in model.rules[0].conditions} == {"w0", "w1"}
    covered = set()
    for rule in model.rules:
        met = [at for at, case in enumerate(cases) if rule.fires({}, token_set(case.tokens))]
        right = sum(is_spam[at] == (rule.label == "spam") for at in met)
        assert rule.support == right / len(cases) >= support
        assert rule.confidence == right / len(met) >= confidence
        covered.update(met)
    assert model.uncovered == pytest.approx(1 - len(covered) / len(cases))


def test_without_rules_everything_is_uncovered_and_gets_the_default():
    cases, is_spam = baskets(8, 100)
    model = Associative.fit(cases, is_spam, Settings(min_support=1.0))
    assert (model.rules, model.uncovered, model.default) == ([], 1, "ham")
    assert [term.name for term in model.evidence(cases[0])] == ["ham by default"]


def test_classic_keeps_one_rule_a_case_and_otherwise_all_vote():
    cases = [Case(b"pill\ncheap", {}), Case(b"agenda", {})] * 20
    classic, voting = (
        Associative.fit(cases, [True, False] * 20, Settings(classic=each)) for each in (True, False)
    )
    assert [rule.label for rule in classic.rules] == ["ham", "spam"]
    assert {term.name for term in voting.evidence(cases[0]) if term.weight > 0} == {
        'spam if token "pill"',
        'spam if token "cheap"',
    }


def test_no_rule_bounds_one_side_of_an_attribute_twice():
    chance = random.Random(1)
    cases = [Case(b"", {"a": chance.random(), "b": chance.random()}) for _ in range(2000)]
    is_spam = [sum(case.attributes.values()) > 1 for case in cases]
    rules = Associative.fit(cases, is_spam, Settings()).rules
    assert {len(rule.conditions) for rule in rules} >= {1, 2}
    for rule in rules:
        assert len({each[:2] for each in rule.conditions}) == len(rule.conditions)


def test_mining_ends_when_every_itemset_is_frequent():
    cases, is_spam = baskets(300, 300)
    model = Associative.fit(cases, is_spam, Settings(min_support=0.0, min_confidence=0.0))
    assert max(len(rule.conditions) for rule in model.rules) == MAX_CONDITIONS
    assert model.score(Case(b"w0\nw1", {})) > 0
