import numpy as np

from spamnb.models.base import Case
from spamnb.models.tabular.token_selection import SAMPLE, complementary, informative, sample


def test_tokens_are_ranked_by_information_gain():
    texts = [b"the\npill\nfree", b"the\npill\nfree", b"the\npill", b"the\nfree", b"the", b"the"]
    cases, is_spam = [Case(text, {}) for text in texts], [True] * 3 + [False] * 3
    assert informative(cases, is_spam, 1, 10) == ["pill", "free"]
    assert informative(cases, is_spam, 1, 1) == ["pill"]
    assert informative(cases, is_spam, 4, 10) == []


def test_a_small_class_gets_its_token_before_a_large_one_gets_a_second():
    texts = [b"a\naa"] * 20 + [b"b\nbb"] * 20 + [b"small"] * 2
    labels = [0] * 20 + [1] * 20 + [2] * 2
    assert informative([Case(text, {}) for text in texts], labels, 1, 3) == ["a", "b", "small"]


def test_a_weak_token_is_chosen_before_a_copy_of_a_strong_one():
    strong, weak = [1, 1, 1, 0, 0, 0, 0, 0], [0, 0, 0, 1, 0, 0, 0, 0]
    present = np.array([strong, strong, weak], np.int8)
    assert complementary(present, [True] * 4 + [False] * 4, 2) == [0, 2]


def test_the_sample_is_bounded_and_keeps_all_of_a_rare_class():
    is_spam = [False] * (4 * SAMPLE) + [True] * 2
    assert sample(is_spam, False) == list(range(0, 4 * SAMPLE, 4))
    assert sample(is_spam, True) == [4 * SAMPLE, 4 * SAMPLE + 1]
