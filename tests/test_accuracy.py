"""A floor under the figures of docs/accuracy.md: about a tenth more error than is measured."""

import json

import pytest


def evaluate(spamnb, source, *options):
    return json.loads(spamnb("eval", "--json", "--labelled", source, *options).stdout)


@pytest.mark.parametrize(
    ("name", "source", "target"),
    [
        ("spamassassin", "index", 0.037),
        ("enron2", "index", 0.029),
        ("sms", "SMSSpamCollection", 0.57),
    ],
)
def test_online_ranking(name, source, target, spamnb, corpus):
    found = evaluate(spamnb, corpus(name) / source, "--protocol", "online")
    assert found["one_minus_auc_percent"] <= target


def test_verdicts_on_the_second_half(spamnb, corpus):
    index = corpus("spamassassin") / "index"
    found = evaluate(spamnb, index, "--protocol=holdout", "--kind=multinomial", "--kind=bernoulli")
    assert found["ham_lost"] <= 0.0015
    assert found["recall"] >= 0.93
    assert found["kinds"]["bernoulli"]["one_minus_auc_percent"] <= 0.052
