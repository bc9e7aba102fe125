import math
import random
from array import array
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

from spamnb.features.cases import to_case
from spamnb.mail.mime import parse
from spamnb.models.base import Case, Grounds, Settings
from spamnb.models.counting._counts import Counts
from spamnb.models.counting._vocabulary import Vocabulary
from spamnb.models.counting._weighted import distinct
from spamnb.models.fitting import fit
from tests.models.rows import counts_by_number
from tests.samples import mixed, sample

ORACLES = {"multinomial": MultinomialNB, "bernoulli": BernoulliNB}


def sample_cases(settings):
    return [to_case(parse(raw), settings) for _, raw in mixed()], [label for label, _ in mixed()]


@pytest.mark.parametrize("kind", ORACLES)
@pytest.mark.parametrize(("alpha", "style"), [(None, "words"), (0.01, "mail")])
def test_classic_equals_scikit_learn_at_once_and_in_steps(kind, alpha, style):
    settings = Settings(kind, classic=True, alpha=alpha, tokens=style)
    cases, labels = sample_cases(settings)
    counter = CountVectorizer(analyzer=lambda case: list(filter(None, case.tokens.split(b"\n"))))
    oracle = ORACLES[kind](alpha=alpha or 1).fit(counter.fit_transform(cases[:200]), labels[:200])
    expected = np.diff(oracle.predict_joint_log_proba(counter.transform(cases[200:]))).ravel()

    at_once, _ = fit(cases[:200], labels[:200], settings)
    in_steps, _ = fit(cases[:3], labels[:3], settings)
    for case, label in zip(cases[3:200], labels[3:200], strict=True):
        in_steps.learn(case, label)
    for classifier in (at_once, in_steps):
        scores = [classifier.judge(case).log_odds for case in cases[200:]]
        assert scores == pytest.approx(expected, abs=1e-9, rel=0)


def test_token_selection_keeps_the_informative():
    cases = [Case(text, {}) for text in (b"the\nwin\nonce\n", b"the\nwin\n", b"the\n", b"the\n")]
    settings = Settings(classic=True, min_messages=2, top_tokens=1)
    classifier, _ = fit(cases, ["spam", "spam", "ham", "ham"], settings)
    assert {term.name for term in classifier.explain(cases[0])} == {"(prior)", "win"}


def test_a_mistake_weighs_more_than_what_was_known():
    cases, labels = sample_cases(Settings())
    classifier, _ = fit(cases, labels, Settings())
    other = "ham" if labels[0] == "spam" else "spam"
    assert (
        classifier.learn(cases[0], labels[0], Grounds(is_vouched=True)).weight * 10
        < classifier.learn(cases[0], other, Grounds(is_vouched=True)).weight
    )


def test_innocent_text_before_a_pitch_earns_less():
    cases, labels = sample_cases(Settings())
    classifier, _ = fit(cases, labels, Settings())
    innocent, pitch = (" ".join(parse(raw).text for raw in sample(c)[:6]) for c in ("ham", "spam"))

    def discount(text):
        case = to_case(parse(text.encode()), Settings())
        return dict(classifier.explain(case)).get("(suspected padding)", 0)

    assert discount(f"{innocent} {pitch}") > 1
    assert discount(innocent) == discount(pitch) == 0


@given(st.lists(st.binary(max_size=40).filter(lambda token: b"\n" not in token), max_size=200))
def test_the_vocabulary_numbers_tokens_as_a_dict_would(tokens):
    vocabulary, seen = Vocabulary(1), {}
    text = b"".join(token + b"\n" for token in tokens)
    assert list(vocabulary.numbers(text, False)) == [-2 if token else -1 for token in tokens]
    expected = [seen.setdefault(token, len(seen)) if token else -1 for token in tokens]
    assert list(vocabulary.numbers(text, True)) == list(vocabulary.numbers(text, False)) == expected
    assert [vocabulary.token(number) for number in range(vocabulary.size)] == list(seen)


def test_many_tokens_that_are_alike_keep_their_own_numbers():
    tokens = [bytes(token) for length in range(1, 18) for token in product(b"ab", repeat=length)]
    assert list(Vocabulary(1).numbers(b"\n".join(tokens), True)) == list(range(len(tokens)))


@given(st.lists(st.integers(0, 700), min_size=1, max_size=3), st.randoms())
def test_the_sums_of_each_section(sizes, generator):
    seeded = random.Random(generator.random())
    counts = Counts(Vocabulary())
    for number in counts.vocabulary.numbers(b"\n".join(b"%d" % n for n in range(50)), True)[5:]:
        counts.add(array("i", [number]), seeded.random() < 0.5, seeded.choice([1, 70, 2**32]))
    sections = [seeded.choices([-2, *range(50)], k=size) for size in sizes]
    numbers = array("i", [number for section in sections for number in (-1, *section)][1:])
    for section, sums in zip(sections, counts.sum_ratios(numbers, 7, 0.5), strict=True):
        rows = counts_by_number(counts)
        known = [rows[number] for number in section if number >= 5]
        total = sum(math.log((spam + 7) / (ham + 7)) + 0.5 for ham, spam in known)
        assert sums == (pytest.approx(total, abs=1e-9), len(known), len(section))


@given(st.lists(st.integers(-2, 40) | st.integers(-2, 2**31 - 1)))
def test_distinct_numbers_keep_their_order(numbers):
    assert list(distinct(array("i", numbers))) == list(dict.fromkeys(numbers))
