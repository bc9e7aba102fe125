import math
import random

import pytest

from spamnb.models.base import Case, Settings
from spamnb.models.clauses import token_set
from spamnb.models.induced.rules import Rules


def noisy():
    """Spam has "free" and many links, but one label in twenty is wrong."""
    chance = random.Random(1)
    cases = [
        Case(
            b"\n".join(chance.sample([b"free", b"the", b"and", b"you"], 2)),
            {"links": float(chance.randrange(10))},
        )
        for _ in range(600)
    ]
    truth = [b"free" in case.tokens and case.attributes["links"] > 4 for case in cases]
    return cases, [each ^ (chance.random() < 0.05) for each in truth], truth


@pytest.mark.parametrize("classic", [False, True])
def test_it_finds_the_concept_behind_noisy_labels(classic):
    cases, is_spam, truth = noisy()
    model = Rules.fit(cases, is_spam, Settings(classic=classic))
    assert [model.score(case) > 0 for case in cases] == truth


def test_the_first_rule_that_fires_decides():
    cases, is_spam, _ = noisy()
    model = Rules.fit(cases, is_spam, Settings())
    for case in cases:
        tokens = token_set(case.tokens)
        first = next(rule for rule in model.rules if rule.fires(case.attributes, tokens))
        ((name, weight),) = model.evidence(case)
        assert (name, weight > 0) == (str(first), first.label == "spam")


def test_no_rule_repeats_a_bound_or_contains_an_earlier_rule():
    cases, is_spam, _ = noisy()
    rules = Rules.fit(cases, is_spam, Settings()).rules
    assert len(rules) > 2
    for index, rule in enumerate(rules):
        bounds = [each[:2] for each in rule.conditions if each.subject != "token"]
        assert len(bounds) == len(set(bounds))
        assert not any(set(each.conditions) <= set(rule.conditions) for each in rules[:index])


@pytest.mark.parametrize("classic", [False, True])
def test_the_default_is_the_class_of_what_no_rule_covers(classic):
    cases = [Case(b"agenda", {})] * 30 + [Case(b"", {})] * 10
    model = Rules.fit(cases, [False] * 30 + [True] * 10, Settings(classic=classic))
    assert [(str(rule), *rule[2:]) for rule in model.rules] == [('ham if token "agenda"', 0.75, 1)]
    assert model.score(cases[0]) == pytest.approx(-math.log(31))
    assert model.default == "spam"
    assert model.evidence(cases[-1])[0].name == "spam by default"
