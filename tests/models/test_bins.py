import random

from hypothesis import given
from hypothesis import strategies as st

from spamnb.models.tabular.bins import MAX_CUTS, cuts

FINITE = st.floats(allow_nan=False, allow_infinity=False)


def test_cuts_fall_where_the_class_changes():
    values = range(300)
    assert cuts(values, [100 <= value < 200 for value in values]) == [99.5, 199.5]


def test_each_of_three_classes_gets_its_bin():
    assert cuts(range(300), [value // 100 for value in range(300)]) == [99.5, 199.5]


def test_noise_is_not_cut():
    chance = random.Random(1)
    values = [chance.random() for _ in range(500)]
    assert cuts(values, [chance.random() < 0.5 for _ in values]) == []


def test_a_cut_has_few_digits():
    assert cuts([0.11, 0.1234, 0.2891, 0.3] * 5, [False, False, True, True] * 5) == [0.2]


def test_the_number_of_cuts_is_bounded():
    values = [value for value in range(40) for _ in range(500)]
    assert len(cuts(values, [value % 2 == 1 for value in values])) == MAX_CUTS


@given(st.sets(FINITE, min_size=2, max_size=2))
def test_a_cut_separates_any_two_numbers(pair):
    low, high = sorted(pair)
    (cut,) = cuts([low, high], [False, True])
    assert low <= cut < high
