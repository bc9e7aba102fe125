"""A floor under the figures of docs/accuracy.md: about a tenth more error than is measured."""

import json
from importlib import import_module

import pytest

from tests.conftest import ROOT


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


@pytest.fixture
def benchmark(corpus, program, monkeypatch, tmp_path):
    """A module of the benchmarks, and the corpora for it."""
    program("bogofilter")
    monkeypatch.syspath_prepend(ROOT / "benchmarks")

    def with_corpus(name, wanted):
        return import_module(name), import_module("data").Corpora(corpus(wanted).parent, tmp_path)

    return with_corpus


@pytest.mark.parametrize(("owner", "least"), [("newcomer", 75), ("deleter", 75)])
def test_owners_at_a_provider(owner, least, benchmark):
    owners, corpora = benchmark("at_a_provider", "enron3")
    weeks = owners.live(owners.account_of(owner, corpora, "enron3", 0), owners.Watch, 0)
    (lost, caught), gap = owners.measured(weeks[4:], is_tidy=False)
    assert lost <= 0.3 and caught >= least and abs(gap) <= 10


def test_the_first_mail_from_a_company(benchmark):
    strangers, corpora = benchmark("strangers", "modern")
    found = strangers.trials(strangers.company_splits(corpora, 20, 0))
    lost, scams, offers = strangers.junked([pair for each in found for pair in each.ours])
    assert lost <= 1.5 and scams >= 90 and offers >= 15
