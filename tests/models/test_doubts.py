import random

import pytest

from spamnb.models.base import Case, Grounds, Settings
from spamnb.models.doubts import Doubts, find_doubts
from spamnb.models.fitting import fit


def folders(seed, spam_astray=0, ham_astray=0):
    """Scores and labels of 2,000 ham and 800 spam, and the places of the strays."""
    generator = random.Random(seed)
    truth = [False] * 2000 + [True] * 800
    scores = [generator.gauss(5 if is_spam else -6, 2) for is_spam in truth]
    strays = {*range(ham_astray), *range(2000, 2000 + spam_astray)}
    return scores, [is_spam != (place in strays) for place, is_spam in enumerate(truth)], strays


@pytest.mark.parametrize("seed", range(5))
def test_clean_folders_are_believed(seed):
    scores, labels, _ = folders(seed)
    assert find_doubts(scores, labels, [False] * 2800, Doubts()) == Doubts()


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("astray", [(40, 0), (0, 60), (40, 60), (400, 0)])
def test_the_strays_are_doubted_and_few_others(seed, astray):
    scores, labels, strays = folders(seed, *astray)
    found = find_doubts(scores, labels, [False] * 2800, Doubts())
    assert len(strays & found.doubted) >= 0.95 * len(strays)
    assert len(found.doubted - strays) <= 0.015 * 2800
    assert found.strays <= found.doubted


def test_the_owners_word_is_never_doubted():
    scores, labels, strays = folders(0, 80)
    vouched = [place % 2 == 0 for place in range(2800)]
    doubted = find_doubts(scores, labels, vouched, Doubts()).doubted
    assert doubted & strays
    assert not any(vouched[place] for place in doubted)


def test_good_looking_mail_that_the_owner_calls_spam_casts_no_doubt():
    scores, labels, strays = folders(0, ham_astray=15)
    vouched = [place in strays for place in range(2800)]
    assert find_doubts(scores, labels, vouched, Doubts()) == Doubts()


def texts(seed, count):
    generator = random.Random(seed)
    labels = ["spam" if place % 3 == 0 else "ham" for place in range(count)]
    words = (
        {f"{generator.choice([label, 'any'])}{generator.randrange(300)}" for _ in range(60)}
        for label in labels
    )
    return [Case("\n".join(sorted(each)).encode(), {}) for each in words], labels


@pytest.mark.parametrize("kind", ["multinomial", "bernoulli", "categorical"])
def test_a_refit_counts_no_stray_unless_it_is_classic(kind):
    cases, labels = texts(0, 900)
    strays = range(0, 120, 3)
    given = ["ham" if place in strays else label for place, label in enumerate(labels)]
    classifier, standings = fit(cases, given, Settings(kind))
    assert all(standings[place][::2] == (0, True) for place in strays)
    assert classifier.messages == {"ham": 640, "spam": 260}
    _, standings = fit(cases, given, Settings(kind, classic=True))
    assert all(standing[::2] == (1, False) for standing in standings)


def test_between_refits_a_plainly_wrong_label_needs_the_owners_word():
    cases, labels = texts(1, 603)
    classifier, _ = fit(cases[:600], labels[:600], Settings())
    spam = cases[600]
    before = classifier.judge(spam)
    assert classifier.learn(spam, "ham").is_doubted
    assert classifier.judge(spam) == before
    assert not classifier.learn(spam, "ham", Grounds(is_vouched=True)).is_doubted
    assert classifier.judge(spam).log_odds < before.log_odds
